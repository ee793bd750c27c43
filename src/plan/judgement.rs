//! What should happen to an object, and what writing that would do.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value as Json;

use super::compare::Expectation;
use super::deed::{Deed, Done, Kept, Made};
use super::object::Subject;
use super::snapshot::Snapshot;
use super::{Change, Edit, Gap, Hazard, Skip};
use crate::playbook::{Path, Risk};
use crate::problem::Problem;

/// What should happen to an object, going by one reading of it.
#[derive(Debug, Default)]
pub struct Judgement {
    /// The changes that may be written.
    pub edit: Edit,
    /// Which of the kind's write steps run.
    pub steps: Vec<usize>,
    pub hazards: BTreeSet<Hazard>,
    /// Why the write must wait for the resource.
    pub hold: Option<String>,
    /// The hazards that an undo would have too: the playbooks', which it cannot judge anew.
    pub(super) lasting: BTreeSet<Hazard>,
    /// In an undo, what has changed since the write.
    pub(super) moved: Option<String>,
    /// In an undo, why the old values may not be the last word.
    pub(super) doubt: Option<String>,
    /// Why finding no difference would prove nothing.
    pub(super) dispute: Option<Box<Problem>>,
    pub(super) notes: Vec<String>,
    pub(super) lines: Vec<Line>,
    /// By claim, why nothing of it was compared.
    pub(super) skips: Vec<Skip>,
    /// Whether the document held every stated field.
    pub(super) complete: bool,
}

/// One claim's expectation, and what became of it.
#[derive(Debug)]
pub(super) struct Line {
    pub claim: usize,
    pub selected: bool,
    pub gap: Arc<Gap>,
    pub expectation: Expectation,
    pub blocked: Option<String>,
}

impl Judgement {
    pub fn risks(&self) -> BTreeSet<Risk> {
        self.hazards.iter().map(|hazard| hazard.risk).collect()
    }

    /// Why this change was withdrawn, if it was.
    pub fn blocked(&self, change: &Change) -> Option<&str> {
        let lines = self.lines.iter().filter(|line| line.expectation.change.path == change.path);
        lines.filter_map(|line| line.blocked.as_deref()).next()
    }
}

impl Line {
    pub fn differs(&self) -> bool {
        self.selected && !self.expectation.met
    }

    pub fn is_written(&self) -> bool {
        self.differs() && self.blocked.is_none()
    }
}

impl Deed {
    /// What only these of the kind's steps do, so that an undo is not held to the risks of one
    /// that was never sent.
    pub fn of_steps(&self, steps: &[usize], subject: &Subject, before: &Snapshot) -> Self {
        let is_sent = |path: &Path| steps.iter().any(|&it| subject.kind.write[it].can_write(path));
        let mut part = self.clone();
        part.changes.retain(|done| is_sent(&done.change.path));
        if part.changes.len() < self.changes.len()
            && let Ok(judged) = subject.judge_part(before, &is_sent)
            && judged.edit.changes.len() == part.changes.len()
        {
            part.hazards = judged.lasting;
        }
        part
    }

    /// What writing this judgement's edit to `document` would do.
    pub fn of(subject: &Subject, judgement: &Judgement, document: &Json) -> Result<Self, Problem> {
        let (mut changes, mut made) = (Vec::<Done>::new(), Vec::new());
        for line in judgement.lines.iter().filter(|line| line.is_written()) {
            let change = &line.expectation.change;
            if changes.iter().any(|done| done.change == *change) {
                continue;
            }
            changes.push(Done { playbook: line.gap.id.clone(), change: change.clone() });
            for parent in std::iter::successors(change.path.parent(), Path::parent) {
                if parent.get(document)?.is_none_or(Json::is_null) {
                    made.push(Made(parent));
                }
            }
        }
        let carried = judgement.edit.carried.iter().map(|carried| Kept {
            path: carried.path.clone(),
            value: (!carried.sensitive).then(|| carried.value.clone()),
        });
        let selected = subject.claims.iter().filter(|claim| claim.selected);
        let identity = selected.flat_map(|claim| &claim.identity).map(|(path, text)| Kept {
            path: path.clone(),
            value: Some(subject.secret_names.storable(text).into()),
        });
        Ok(Self {
            changes,
            made,
            carried: carried.collect(),
            identity: identity.collect(),
            hazards: judgement.lasting.clone(),
        })
    }
}
