//! The commands to run next, ready to paste.

use std::collections::BTreeSet;
use std::path::Path;

use super::page::{GAP, Line, Page, Table, Tone};
use super::subject::{Fate, Subject};
use super::words;
use crate::plan::{Finding, Status, Verdict};
use crate::playbook::Risk;
use crate::run::{Ending, Outcome, Setback};

/// The user's own roots and flags, quoted for a shell.
#[derive(Clone, Debug, Default)]
pub struct CommandLine {
    words: Vec<String>,
    /// The flags among `words` whose values no journal holds.
    unrecorded: Vec<String>,
    /// The shell variables that stand in for those values.
    stand_ins: Vec<String>,
    allowed: BTreeSet<Risk>,
    /// The run that the command is about, as a later command must name it.
    run: Option<(String, String)>,
    /// Where these words name a saved plan, those that would plan without it.
    afresh: Option<Box<Self>>,
}

/// A command, and what it is for.
pub(super) struct Step {
    pub command: String,
    pub purpose: String,
}

/// The command that takes up what is left.
#[derive(Clone, Copy)]
enum Sequel<'a> {
    Apply,
    Resume(&'a str),
    Undo(&'a str),
}

impl CommandLine {
    pub fn word(&mut self, word: &str) {
        self.words.push(quote(word));
    }

    /// A path that must not pass for a flag.
    pub fn path(&mut self, path: &Path) {
        let path = path.display().to_string();
        self.word(&if path.starts_with('-') && path != "-" { format!("./{path}") } else { path });
    }

    pub fn or_afresh(self, afresh: Self) -> Self {
        Self { afresh: Some(Box::new(afresh)), ..self }
    }

    pub fn flag(&mut self, flag: &str, value: impl ToString) {
        let value = value.to_string();
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        self.words.push(format!("{flag}{joint}{}", quote(&value)));
    }

    /// A flag that no journal supplies, so that a command on a run needs it again.
    pub fn lasting(&mut self, flag: &str, value: impl ToString) {
        self.flag(flag, value);
        self.unrecorded.extend(self.words.last().cloned());
    }

    /// These flags were given beside a run, so a command on that run needs them all again.
    pub fn beside_run(self, given: Self) -> Self {
        Self { unrecorded: given.words, ..self }
    }

    /// A `--var` without its value, which may be a secret. A placeholder would be taken for the
    /// value when pasted, so this names a shell variable, and the shell refuses while it is unset.
    pub fn variable(&mut self, name: &str) {
        self.secret("--var", "TF_VAR", name);
    }

    /// A `--backend-config` without its value, in the same way.
    pub fn backend_secret(&mut self, name: &str) {
        self.secret("--backend-config", "BACKEND", name);
    }

    fn secret(&mut self, flag: &str, prefix: &str, name: &str) {
        let stand_in =
            format!("{prefix}_{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        let words = format!("{flag} {}=\"${{{stand_in}:?}}\"", quote(name));
        self.words.push(words.clone());
        self.unrecorded.push(words);
        self.stand_ins.push(stand_in);
    }

    pub fn allow(&mut self, risks: impl IntoIterator<Item = Risk>) {
        self.allowed.extend(risks);
    }

    /// Calls a run by the path that it was given as, since its id would not find it.
    pub fn name_run(&mut self, id: &str, path: &str) {
        self.run = Some((id.to_owned(), path.to_owned()));
    }

    /// The command that goes on with a run.
    pub fn resume(&self, id: &str) -> String {
        self.command(self.sequel(Some(id), None), &BTreeSet::new(), None)
    }

    /// What must be done before a suggested command can be pasted.
    pub(super) fn reminder(&self) -> Option<String> {
        let names = words::distinct(self.stand_ins.iter().map(String::as_str)).join(", ");
        let are_variables = self.stand_ins.iter().all(|name| name.starts_with("TF_VAR_"));
        let what = if are_variables { "Values of --var" } else { "Values that may be secret" };
        (!names.is_empty()).then(|| format!("{what} are never printed. Set {names} first."))
    }

    fn sequel<'a>(&'a self, run: Option<&'a str>, undoes: Option<&'a str>) -> Sequel<'a> {
        let name = |id: &'a str| self.run.as_ref().filter(|it| it.0 == id).map_or(id, |it| &it.1);
        // An undo that has begun is resumed too. A second one would not know what the first has sent.
        match (run, undoes) {
            (Some(run), _) => Sequel::Resume(name(run)),
            (None, Some(undone)) => Sequel::Undo(name(undone)),
            (None, None) => Sequel::Apply,
        }
    }

    fn command(&self, sequel: Sequel, risks: &BTreeSet<Risk>, last: Option<&str>) -> String {
        let start = match sequel {
            Sequel::Apply => self.in_full("apply"),
            Sequel::Resume(run) => self.on_run("resume", run),
            Sequel::Undo(run) => self.on_run("undo", run),
        };
        self.acting(start, risks, last)
    }

    pub(super) fn plan(&self, last: Option<&str>) -> String {
        self.acting(self.in_full("plan"), &BTreeSet::new(), last)
    }

    pub fn arguments(&self) -> String {
        self.words.join(" ")
    }

    pub fn in_full(&self, verb: &str) -> String {
        [&["tfmend".to_owned(), verb.to_owned()][..], &self.words].concat().join(" ")
    }

    /// The journal has every other flag.
    fn on_run(&self, verb: &str, run: &str) -> String {
        [&["tfmend".to_owned(), verb.to_owned(), quote(run)][..], &self.unrecorded]
            .concat()
            .join(" ")
    }

    fn acting(&self, start: String, risks: &BTreeSet<Risk>, last: Option<&str>) -> String {
        let risks: Vec<_> = self.allowed.union(risks).map(|risk| risk.name()).collect();
        let allow = (!risks.is_empty()).then(|| format!("--allow {}", risks.join(",")));
        [Some(start.as_str()), allow.as_deref(), last]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

fn quote(word: &str) -> String {
    // Quoting fails only on a NUL, which no argument can hold.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

pub fn write(page: &mut Page, subject: Subject, own: &CommandLine, full: bool) {
    let steps = steps(subject, own, full);
    if steps.is_empty() {
        return;
    }
    page.blank();
    page.line(Line::new(Tone::Strong, "Next:"));
    let cells = |it: &Step| vec![Line::new(Tone::Command, &it.command), Line::plain(&it.purpose)];
    let table = Table::new(steps.iter().map(cells).collect(), 2);
    if GAP + table.width() <= page.width() {
        table.into_lines().for_each(|line| page.line(Line::indent(GAP).then(line)));
    } else {
        for Step { command, purpose } in steps {
            page.line(Line::indent(GAP).toned(Tone::Faint, format!("# {purpose}")));
            page.line(Line::indent(GAP).toned(Tone::Command, command));
        }
    }
    if let Some(reminder) = own.reminder() {
        page.wrap(Line::indent(GAP), Line::plain(reminder));
    }
}

/// The findings that a later command can do something about.
#[derive(Default)]
struct Left<'a> {
    /// Nothing stands in their way.
    ready: Vec<&'a Finding>,
    /// They have a risk that `--allow` does not name.
    risky: Vec<&'a Finding>,
    /// Their hold ends when the resource stops or settles.
    waiting: Vec<&'a Finding>,
    /// Written to, and not seen to the end.
    pending: usize,
    /// No longer what was consented to.
    changed: usize,
    /// No part of what was reviewed.
    new: usize,
}

impl<'a> Left<'a> {
    fn of(subject: Subject<'a>) -> Self {
        let mut left = Self::default();
        for ((finding, ending), (_, fate)) in subject.endings().zip(subject.fates()) {
            let is_unready = ending.is_some_and(|it| it.setback == Some(Setback::Unready));
            match fate {
                Fate::Ended(Outcome::Pending) => left.pending += 1,
                Fate::Ended(Outcome::Stale) if is_unready => left.waiting.push(finding),
                Fate::Ended(Outcome::Stale) => left.changed += 1,
                _ if finding.verdict == Verdict::Unreviewed => left.new += 1,
                Fate::Ended(Outcome::Failed | Outcome::NotStarted)
                | Fate::Found(Status::Repair | Status::Held) => left.add(finding),
                _ => {}
            }
        }
        left
    }

    fn add(&mut self, finding: &'a Finding) {
        match finding.verdict {
            Verdict::HeldForRisk => {
                self.risky.push(finding);
                if finding.risks() == BTreeSet::from([Risk::Restart]) {
                    self.waiting.push(finding);
                }
            }
            Verdict::HeldForRun(_) => {}
            Verdict::HeldForResource(_) => self.waiting.push(finding),
            _ => self.ready.push(finding),
        }
    }
}

pub(super) fn steps(subject: Subject, own: &CommandLine, full: bool) -> Vec<Step> {
    let run = subject.run.map(|run| run.report.id.as_str());
    let sequel = own.sequel(run, subject.undoes);
    let verb = if subject.undoes.is_some() { "put back" } else { "repair" };
    let (left, none) = (Left::of(subject), BTreeSet::new());
    let mut steps = Vec::new();
    let mut step = |command, purpose| steps.push(Step { command, purpose });

    if let Some(purpose) = going_on(subject, &left, verb) {
        step(own.command(sequel, &none, None), purpose);
    }
    if !left.waiting.is_empty() && !matches!(sequel, Sequel::Apply) {
        let purpose = format!("{verb} {} when stopped or idle", words::counted(&left.waiting));
        step(own.command(sequel, &none, Some("--wait 12h")), purpose);
    }
    if !left.risky.is_empty() {
        let risks = left.risky.iter().flat_map(|finding| finding.risks()).collect();
        let too = if left.ready.is_empty() { "" } else { " too" };
        let purpose = format!("{verb} the {} held for a risk{too}", left.risky.len());
        step(own.command(sequel, &risks, None), purpose);
        step(own.command(sequel, &none, Some("--confirm-each")), "decide one by one".to_owned());
    }
    let afresh = own.afresh.as_deref().unwrap_or(own);
    if left.changed > 0 && subject.undoes.is_none() {
        step(afresh.plan(None), format!("see how the {} stale differ now", left.changed));
    } else if left.new > 0 {
        step(afresh.plan(None), format!("see the {} that nobody has reviewed", left.new));
    }
    let has_written = subject.endings().filter_map(|(_, ending)| ending).any(may_have_written);
    if let (Sequel::Resume(run), true, None) = (sequel, has_written, subject.undoes) {
        step(own.on_run("undo", run), "put back what this run changed".to_owned());
    }
    let is_plan = matches!(sequel, Sequel::Apply) && subject.findings.len() > 1;
    if is_plan && !full && !steps.is_empty() {
        let purpose = format!("list every {}", words::noun(subject.findings));
        steps.push(Step { command: own.plan(Some("--full")), purpose });
    }
    steps
}

fn may_have_written(ending: &Ending) -> bool {
    match ending.outcome {
        Outcome::Repaired => true,
        Outcome::Failed => matches!(ending.setback, None | Some(Setback::SideEffect)),
        _ => false,
    }
}

/// What the next command would do with no further flag, if anything.
fn going_on(subject: Subject, left: &Left, verb: &str) -> Option<String> {
    let ready = (!left.ready.is_empty()).then(|| {
        let is_safe = left.ready.iter().all(|finding| finding.hazards.is_empty());
        let safety = if is_safe && subject.run.is_none() { ", with no risk" } else { "" };
        format!("{verb} {}{safety}", words::counted(&left.ready))
    });
    let pending = (left.pending > 0)
        .then(|| format!("follow {}", words::count(left.pending, "pending write")));
    [pending, ready].into_iter().flatten().reduce(|first, second| format!("{first}, and {second}"))
}
