//! Finds what a write did beyond its diff, from salted hashes of what it must leave alone. The
//! journal keeps them, so a resumed run finds the same.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::guard::{Scope, is_blank};
use crate::digest;
use crate::plan::Snapshot;
use crate::playbook::Path;

const HASH_LENGTH: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    salt: String,
    /// By path. All that lies in a list or under a secret shares one.
    hashes: BTreeMap<String, BTreeSet<String>>,
}

pub struct SideEffects {
    /// The guarded paths whose values changed or went.
    pub altered: Vec<String>,
    /// Guarded paths that held nothing before. APIs do fill in defaults.
    pub added: Vec<String>,
}

impl Fingerprint {
    pub fn take(scope: Scope<'_>, document: &Json, salt: String) -> Self {
        let mut fingerprint = Self { salt, hashes: BTreeMap::new() };
        fingerprint.walk(scope, &Path::default(), &scope.kind.writable(document));
        fingerprint
    }

    pub fn side_effects(&self, scope: Scope<'_>, snapshot: &Snapshot) -> SideEffects {
        let now = Self::take(scope, &snapshot.document, self.salt.clone()).hashes;
        let excused = scope.kind.excused(&snapshot.vars);
        let is_excused = |path: &str| excused.iter().any(|it| it.to_string() == path);
        let is_altered = |(path, old): &(&String, &BTreeSet<String>)| {
            !is_excused(path) && !now.get(*path).is_some_and(|new| old.is_subset(new))
        };
        let altered = self.hashes.iter().filter(is_altered);
        SideEffects {
            altered: altered.map(|(path, _)| path.clone()).collect(),
            added: now.keys().filter(|path| !self.hashes.contains_key(*path)).cloned().collect(),
        }
    }

    fn walk(&mut self, scope: Scope<'_>, path: &Path, value: &Json) {
        if is_blank(value) || scope.is_changed(path) {
            return;
        }
        match (value, scope.selector_at(path)) {
            (Json::Array(entries), Some(by)) => {
                for entry in entries {
                    let key = by.key_of(entry).ok().flatten().unwrap_or_default();
                    self.walk(scope, &path.entry(&by, &key), entry);
                }
            }
            (Json::Object(map), _) if !scope.is_secret(path) => {
                map.iter().for_each(|(key, value)| self.walk(scope, &path.key(key), value));
            }
            _ if scope.is_guarded(path) => self.add(&path.to_string(), "", value),
            _ => {}
        }
    }

    /// One hash for each part, so that a new key or a new order is no alteration.
    fn add(&mut self, path: &str, within: &str, value: &Json) {
        let part = match value {
            _ if is_blank(value) => return,
            Json::Object(map) => {
                return map
                    .iter()
                    .for_each(|(key, it)| self.add(path, &format!("{within}.{key}"), it));
            }
            Json::Array(items) => {
                items.iter().for_each(|item| self.add(path, &format!("{within}[]"), item));
                format!("{} items", items.len())
            }
            scalar => scalar.to_string(),
        };
        let mut hash = digest::of(format!("{}\n{path}{within}\n{part}", self.salt));
        hash.truncate(HASH_LENGTH);
        self.hashes.entry(path.to_owned()).or_default().insert(hash);
    }
}
