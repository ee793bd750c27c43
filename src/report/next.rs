//! The commands to run next, ready to paste.

use std::collections::BTreeSet;

use super::page::{GAP, Line, Page, Table, Tone};
use super::subject::{Fate, Subject};
use super::words;
use crate::plan::{Finding, Status, Verdict};
use crate::playbook::Risk;
use crate::run::Outcome;

/// The user's own roots and flags, quoted for a shell.
#[derive(Clone, Debug, Default)]
pub struct CommandLine {
    words: Vec<String>,
    /// The shell variables that stand in for the values of `--var`.
    stand_ins: Vec<String>,
    allowed: BTreeSet<Risk>,
}

impl CommandLine {
    pub fn word(&mut self, word: &str) {
        self.words.push(quote(word));
    }

    pub fn flag(&mut self, flag: &str, value: impl ToString) {
        let value = value.to_string();
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        self.words.push(format!("{flag}{joint}{}", quote(&value)));
    }

    /// A `--var` without its value, which may be a secret. A placeholder would be taken for the
    /// value when pasted, so this names a shell variable, and the shell refuses while it is unset.
    pub fn variable(&mut self, name: &str) {
        let stand_in =
            format!("TF_VAR_{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        self.words.push(format!("--var {}=\"${{{stand_in}:?}}\"", quote(name)));
        self.stand_ins.push(stand_in);
    }

    /// A `--backend-config` without its value, in the same way.
    pub fn backend_secret(&mut self, name: &str) {
        let stand_in =
            format!("BACKEND_{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        self.words.push(format!("--backend-config {}=\"${{{stand_in}:?}}\"", quote(name)));
        self.stand_ins.push(stand_in);
    }

    pub fn allow(&mut self, risks: impl IntoIterator<Item = Risk>) {
        self.allowed.extend(risks);
    }

    fn command(&self, verb: &str, risks: &BTreeSet<Risk>, last: Option<&str>) -> String {
        let risks: Vec<_> = self.allowed.union(risks).map(|risk| risk.name()).collect();
        let allow = (!risks.is_empty()).then(|| format!("--allow {}", risks.join(",")));
        let own = self.words.iter().chain(&allow).map(String::as_str);
        ["tfmend", verb].into_iter().chain(own).chain(last).collect::<Vec<_>>().join(" ")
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
    let cells = |(command, purpose): &(String, String)| {
        vec![Line::new(Tone::Command, command), Line::plain(purpose)]
    };
    let table = Table::new(steps.iter().map(cells).collect(), 2);
    if GAP + table.width() <= page.width() {
        table.into_lines().for_each(|line| page.line(Line::indent(GAP).then(line)));
    } else {
        for (command, purpose) in steps {
            page.line(Line::indent(GAP).toned(Tone::Faint, format!("# {purpose}")));
            page.line(Line::indent(GAP).toned(Tone::Command, command));
        }
    }
    if !own.stand_ins.is_empty() {
        let names = words::distinct(own.stand_ins.iter().map(String::as_str)).join(", ");
        let are_variables = own.stand_ins.iter().all(|name| name.starts_with("TF_VAR_"));
        let what = if are_variables { "Values of --var" } else { "Values that may be secret" };
        let text = format!("{what} are never printed. Set {names} first.");
        page.wrap(Line::indent(GAP), Line::plain(text));
    }
}

/// Each command, and what it is for.
fn steps(subject: Subject, own: &CommandLine, full: bool) -> Vec<(String, String)> {
    let is_open = |fate| match fate {
        Fate::Ended(outcome) => !matches!(outcome, Outcome::Repaired | Outcome::Pending),
        Fate::Found(status) => matches!(status, Status::Repair | Status::Held),
    };
    let open = |verdict: Verdict| -> Vec<&Finding> {
        let open = subject.fates().filter(|(it, fate)| it.verdict == verdict && is_open(*fate));
        open.map(|(finding, _)| finding).collect()
    };
    let (ready, risky) = (open(Verdict::Repair), open(Verdict::HeldForRisk));
    let none = BTreeSet::new();
    let mut steps = Vec::new();
    if !ready.is_empty() {
        let verb = if subject.run.is_some() { "plan again, and repair" } else { "repair" };
        let is_safe = ready.iter().all(|finding| finding.hazards.is_empty());
        let safety = if is_safe && subject.run.is_none() { ", with no risk" } else { "" };
        let purpose = format!("{verb} {}{safety}", words::counted(&ready));
        steps.push((own.command("apply", &none, None), purpose));
    }
    if !risky.is_empty() {
        let risks = risky.iter().flat_map(|finding| finding.risks()).collect();
        let too = if ready.is_empty() { "" } else { " too" };
        let purpose = format!("repair the {} held for a risk{too}", risky.len());
        steps.push((own.command("apply", &risks, None), purpose));
        let purpose = "decide one by one".to_owned();
        steps.push((own.command("apply", &none, Some("--confirm-each")), purpose));
    }
    if !subject.with_fate(Fate::Ended(Outcome::Pending)).is_empty() {
        let purpose = "see whether the pending writes have landed".to_owned();
        steps.push((own.command("plan", &none, None), purpose));
    }
    if subject.run.is_none() && !full && !steps.is_empty() && subject.findings.len() > 1 {
        let purpose = format!("list every {}", words::noun(subject.findings));
        steps.push((own.command("plan", &none, Some("--full")), purpose));
    }
    steps
}
