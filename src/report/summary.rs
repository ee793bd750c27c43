//! The counts and notes that close a plan or a run.

use std::collections::BTreeMap;

use super::page::{Line, Page, Tone};
use super::subject::{Exit, Fate, Subject, has_blocked};
use super::words;
use crate::plan::{Status, Verdict};
use crate::run::Outcome;

/// Such as `52 to repair` and `28 held`.
pub fn counts(subject: Subject) -> Vec<Line> {
    let counts = subject.tally().map(|(fate, count)| {
        let phrase = match fate {
            Fate::Found(Status::Repair) if subject.run.is_some() => "undecided",
            Fate::Found(Status::Repair) => "to repair",
            Fate::Ended(Outcome::Repaired) => "repaired and read back",
            _ => fate.word(),
        };
        Line::new(fate.tone(), format!("{count} {phrase}"))
    });
    counts.collect()
}

/// What the counts alone would hide.
pub fn caveats(page: &mut Page, subject: Subject) {
    let partly: Vec<_> = (subject.findings.iter())
        .filter(|finding| finding.status() != Status::Blocked && has_blocked(finding))
        .collect();
    if !partly.is_empty() {
        let text = format!("Blocked in part, so a difference stays: {}.", words::counted(&partly));
        page.paragraph(Line::new(Tone::Bad, text));
    }
    let unread = words::distinct(subject.problems.iter().map(|error| &error.name));
    if !unread.is_empty() {
        let roots = words::count(unread.len(), "root");
        page.paragraph(Line::new(Tone::Bad, format!("{roots} could not be read in full.")));
    }
}

pub fn skips(page: &mut Page, subject: Subject) {
    let mut skips = BTreeMap::new();
    for finding in subject.findings {
        if let Verdict::Skipped(skip) = finding.verdict {
            *skips.entry(skip).or_insert(0_usize) += 1;
        }
    }
    let counts = skips.iter().map(|(skip, count)| format!("{count} {}", words::skip(*skip).0));
    if !skips.is_empty() {
        page.list(Line::plain("Skipped:"), counts.map(Line::plain).collect(), Line::plain("."));
    }
}

/// The notes that the diff has no row for, and what would take a repair back.
pub fn plan_notes(page: &mut Page, subject: Subject) {
    let (listed, others): (Vec<_>, Vec<_>) = (subject.findings.iter())
        .partition(|finding| matches!(finding.status(), Status::Repair | Status::Held));
    let notes = others.into_iter().flat_map(|it| it.notes.iter().map(move |note| (note, it)));
    for (text, findings) in words::grouped(notes) {
        note(page, &format!("{}: {text}", words::counted(&findings)));
    }
    let gaps = listed.into_iter().flat_map(|finding| {
        let changes = |id: &str| finding.changes.iter().any(|change| change.playbook == id);
        finding.playbooks.iter().filter(move |gap| changes(&gap.id))
    });
    let undone = gaps.filter_map(|gap| Some((&gap.id, gap.undone_by.as_ref()?)));
    for (id, undone_by) in words::distinct(undone) {
        note(page, &format!("The repair of {id} is undone by {undone_by}"));
    }
}

/// What the run noticed, beyond the notes that the plan has shown.
pub fn run_notes(page: &mut Page, subject: Subject) {
    let notes = subject.endings().flat_map(|(finding, ending)| {
        let notes = ending.into_iter().flat_map(|ending| &ending.notes);
        notes.filter(|note| !finding.notes.contains(note)).map(move |note| (note, finding))
    });
    for (text, findings) in words::grouped(notes) {
        let names: Vec<_> = findings.into_iter().map(words::name).collect();
        note(page, &format!("{}: {text}", words::some_of(&names, page.width() / 2)));
    }
}

fn note(page: &mut Page, text: &str) {
    page.wrap(Line::new(Tone::Strong, "Note:").text(" "), Line::plain(words::sentence(text)));
}

/// Why a run's exit code is not 0.
pub fn exit(subject: Subject) -> Line {
    match subject.exit() {
        Exit::Clean => Line::default(),
        Exit::Differences => {
            let remaining = words::count(subject.differences(), "difference");
            Line::new(Tone::Caution, format!("Exit 2: {remaining} left."))
        }
        Exit::Error => {
            let errors = subject.tally().filter(|(fate, _)| fate.is_error());
            let mut causes: Vec<_> = errors.map(|(it, n)| format!("{n} {}", it.word())).collect();
            if !subject.problems.is_empty() {
                causes.push(words::count(subject.problems.len(), "read error"));
            }
            if subject.run.is_some_and(|run| run.report.stopped.is_some()) {
                causes.push("stopped early".to_owned());
            }
            Line::new(Tone::Bad, format!("Exit 1: {}.", causes.join(", ")))
        }
    }
}
