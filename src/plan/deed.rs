//! What a write did to an object: enough to check it, or take it back, in another process.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Hazard;
use super::change::Change;
use crate::playbook::{Path, stored_path};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deed {
    pub changes: Vec<Done>,
    /// The objects that did not exist above a changed path, innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) made: Vec<Made>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) carried: Vec<Kept>,
    /// What showed that it was the object in state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) identity: Vec<Kept>,
    /// The hazards that taking it back has too.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) hazards: BTreeSet<Hazard>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Done {
    pub playbook: String,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Made(#[serde(with = "stored_path")] pub Path);

/// A path with its value, unless that is sensitive.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Kept {
    #[serde(with = "stored_path")]
    pub path: Path,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
}

impl Deed {
    /// Adds a later write to the same object. A path keeps the value that it had before the first.
    pub fn absorb(&mut self, later: &Self) {
        for done in &later.changes {
            let is_same = |known: &Done| {
                known.change.path == done.change.path
                    && known.change.only_reorders() == done.change.only_reorders()
            };
            if !self.changes.iter().any(is_same) {
                self.changes.push(done.clone());
            }
        }
        self.made.extend(later.made.iter().cloned());
        self.carried.extend(later.carried.iter().cloned());
        self.hazards.extend(later.hazards.iter().cloned());
    }

    pub fn changes(&self) -> Vec<Change> {
        self.changes.iter().map(|done| done.change.clone()).collect()
    }
}
