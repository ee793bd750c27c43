//! What `--wait` will wait for, and what it will not.

use std::time::Duration;

use humantime::format_duration;

use super::page::{GAP, Layout, Line, Page, Tone};
use super::words;
use crate::plan::{Finding, Verdict};

/// Shown before consent. `lasting` are held for a risk that waiting does not remove.
pub fn outlook(
    awaited: &[&Finding],
    lasting: &[&Finding],
    limit: Duration,
    layout: Layout,
) -> String {
    let mut page = Page::new(layout);
    if !awaited.is_empty() {
        let limit = format_duration(limit);
        let heading = format!("--wait repairs each of these once it is ready, for up to {limit}:");
        page.paragraph(Line::new(Tone::Strong, heading));
    }
    for (cause, findings) in words::grouped(awaited.iter().map(|&it| (cause(it), it))) {
        page.wrap(
            Line::indent(GAP),
            Line::plain(format!("{}, {cause}", words::counted(&findings))),
        );
    }
    for (risks, findings) in words::grouped(lasting.iter().map(|&it| (risks(it), it))) {
        let counted = words::counted(&findings);
        let text = format!("Not waiting for {counted}: time does not remove the risk ({risks}).");
        page.paragraph(Line::new(Tone::Caution, text));
    }
    page.finish()
}

/// The one question of a plain `apply --wait`. `ready` may be empty.
pub fn question(
    ready: &[&Finding],
    awaited: &[&Finding],
    limit: Duration,
    layout: Layout,
) -> String {
    let wait = format!("up to {} to repair {}?", format_duration(limit), words::counted(awaited));
    let question = match ready {
        [] => Line::new(Tone::Strong, format!("Wait {wait}")),
        _ => super::prompt::repair(ready).toned(Tone::Strong, format!(", and wait {wait}")),
    };
    question.text("  [y]es  [N]o > ").render(layout.color)
}

/// What the answer `key` does at the prompt of one held write.
pub fn choice(key: &str, finding: &Finding, limit: Duration, layout: Layout) -> String {
    let mut page = Page::new(layout);
    let text =
        format!("{key} waits up to {} to repair it, {}", format_duration(limit), cause(finding));
    page.wrap(Line::indent(GAP), Line::new(Tone::Caution, text));
    page.finish()
}

fn cause(finding: &Finding) -> String {
    match &finding.verdict {
        Verdict::HeldForResource(reason) => {
            format!("until this passes: {}", words::sentence(reason))
        }
        _ => "until the write would cause no restart.".to_owned(),
    }
}

fn risks(finding: &Finding) -> String {
    finding.risks().iter().map(|risk| risk.name()).collect::<Vec<_>>().join(", ")
}
