//! What an undo is to take back, as a journal keeps it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Claimant, Deed, Key};

/// A run, and all that it may have written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Undoing {
    pub run: String,
    pub written: Vec<Written>,
    /// By id, the root of each state lock that it left behind. They become the undo's to release.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub locks: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    pub key: Key,
    pub claims: Vec<Claimant>,
    #[serde(flatten)]
    pub deed: Deed,
    /// Whether a write had not been followed to its end, and could still show.
    pub may_yet_land: bool,
}
