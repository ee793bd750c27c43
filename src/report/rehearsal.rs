//! What `playbook test` found.

use serde::Serialize;

use super::page::{Layout, Line, Page, Tone};
use super::{json, words};
use crate::rehearsal::{Failure, Played, Rehearsal};

pub fn text(rehearsal: &Rehearsal, layout: Layout) -> String {
    let mut page = Page::new(layout);
    for case in &rehearsal.cases {
        let label = match case.failure {
            Some(_) => Line::new(Tone::Bad, "failed"),
            None => Line::new(Tone::Good, "ok"),
        };
        page.wrap(label.pad(INDENT), Line::plain(format!("{}: {}", case.playbook, case.test)));
        case.failure.iter().for_each(|failure| explain(&mut page, case, failure));
    }
    if !rehearsal.untried.is_empty() {
        page.blank();
        page.line(Line::new(
            Tone::Caution,
            "No case made these true. Add one, or look for a typo:",
        ));
    }
    for untried in &rehearsal.untried {
        page.wrap(Line::indent(2), Line::plain(format!("{}: {}", untried.of, untried.what)));
    }
    page.blank();
    let (all, failed) = (rehearsal.cases.len(), rehearsal.failures());
    let total = Line::new(Tone::Strong, format!("{}:", words::count(all, "case")));
    page.line(total.text(format!(" {} passed, {failed} failed.", all - failed)));
    page.finish()
}

const INDENT: usize = 8;

/// Values are never wrapped, so that they can be pasted into the case.
fn explain(page: &mut Page, case: &Played, failure: &Failure) {
    page.line(Line::indent(INDENT).toned(Tone::Faint, &case.place));
    page.wrap(Line::indent(INDENT), Line::plain(&failure.message));
    for (label, value) in [("expected  ", &failure.expected), ("got       ", &failure.got)] {
        value
            .iter()
            .for_each(|it| page.line(Line::indent(INDENT).toned(Tone::Faint, label).text(it)));
    }
}

pub fn json(rehearsal: &Rehearsal) -> String {
    #[derive(Serialize)]
    struct Document<'a> {
        passed: usize,
        failed: usize,
        #[serde(flatten)]
        rehearsal: &'a Rehearsal,
    }
    let failed = rehearsal.failures();
    json::versioned(Document { passed: rehearsal.cases.len() - failed, failed, rehearsal })
}
