//! Finds what a write did beyond its diff.

use serde_json::Value as Json;

use super::stale::show;
use crate::plan::Change;
use crate::playbook::{Kind, Path, Selector, Step};

#[derive(Debug, Default, PartialEq)]
pub struct SideEffects {
    /// Guarded values that changed or went, each described.
    pub altered: Vec<String>,
    /// Guarded paths that held nothing before. APIs do fill in defaults.
    pub added: Vec<String>,
}

/// What a write must leave alone.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub kind: &'a Kind,
    pub changes: &'a [Change],
}

pub fn side_effects(scope: Scope<'_>, before: &Json, after: &Json) -> SideEffects {
    let mut guard = Guard { scope, found: SideEffects::default() };
    guard.compare(&Path::default(), &scope.kind.writable(before), &scope.kind.writable(after));
    guard.found
}

struct Guard<'a> {
    scope: Scope<'a>,
    found: SideEffects,
}

impl Guard<'_> {
    fn compare(&mut self, path: &Path, old: &Json, new: &Json) {
        if old == new || self.scope.is_changed(path) {
            return;
        }
        let holds_change = self.scope.changes.iter().any(|change| change.path.overlaps(path));
        if is_blank(old) && !holds_change {
            if !is_blank(new) && self.scope.is_guarded(path) {
                self.found.added.push(path.to_string());
            }
        } else if let Some(by) = self.scope.selector_at(path) {
            self.compare_entries(path, &by, old, new);
        } else if [old, new].iter().all(|json| json.is_object() || json.is_null()) {
            let keys = |json: &'_ Json| {
                json.as_object().into_iter().flat_map(|map| map.keys().cloned()).collect::<Vec<_>>()
            };
            let new_keys = keys(new).into_iter().filter(|key| old.get(key).is_none());
            for key in keys(old).into_iter().chain(new_keys) {
                self.compare(&path.key(&key), &old[&key], &new[&key]);
            }
        } else if !survives(old, new) && self.scope.is_guarded(path) {
            let description = self.describe(path, old, new);
            self.found.altered.push(description);
        }
    }

    fn compare_entries(&mut self, list: &Path, by: &Selector, old: &Json, new: &Json) {
        let new = new.as_array().map_or(&[][..], Vec::as_slice);
        for entry in old.as_array().into_iter().flatten() {
            if new.contains(entry) {
                continue;
            }
            let key = by.key_of(entry).ok().flatten().unwrap_or_default();
            let now = by.find(new, &key).ok().flatten().and_then(|at| new.get(at));
            let path = list.entry(by, &key);
            match now {
                Some(now) => self.compare(&path, entry, now),
                None if self.scope.is_guarded(&path) && !self.scope.is_changed(&path) => {
                    self.found.altered.push(format!("{path} is gone"))
                }
                None => {}
            }
        }
    }

    fn describe(&self, path: &Path, old: &Json, new: &Json) -> String {
        if is_plain(old) && is_plain(new) && !self.scope.is_secret(path) {
            format!("{path} went from {old} to {}", show(Some(new).filter(|new| !new.is_null())))
        } else {
            format!("{path} changed")
        }
    }
}

impl Scope<'_> {
    /// How the changes tell the entries of this list apart, if any goes through it.
    pub fn selector_at(&self, list: &Path) -> Option<Selector> {
        self.changes.iter().find_map(|change| match change.path.below(list)?.steps().first()? {
            Step::Entry(by, _) => Some(by.clone()),
            Step::Key(_) => None,
        })
    }

    pub fn is_guarded(&self, path: &Path) -> bool {
        match &self.kind.guard {
            Some(patterns) => patterns.iter().any(|pattern| pattern.overlaps(path)),
            None => self.changes.iter().any(|change| {
                let holder = if change.only_reorders() {
                    Some(change.path.clone())
                } else {
                    change.path.parent()
                };
                holder.is_some_and(|holder| {
                    !holder.steps().is_empty() && path.below(&holder).is_some()
                })
            }),
        }
    }

    pub fn is_changed(&self, path: &Path) -> bool {
        self.changes.iter().any(|change| change.path == *path && !change.only_reorders())
    }

    pub fn is_secret(&self, path: &Path) -> bool {
        self.kind.secret.iter().any(|secret| secret.covers(path))
    }
}

/// Numbers, flags and constants such as `RUNNING`. Other text may come from a sensitive variable.
fn is_plain(json: &Json) -> bool {
    match json {
        Json::String(text) => text.bytes().all(|b| b.is_ascii_uppercase() || b == b'_'),
        other => !other.is_object() && !other.is_array(),
    }
}

/// APIs spell "nothing" in all these ways, and switch between them.
pub fn is_blank(json: &Json) -> bool {
    match json {
        Json::Null => true,
        Json::Array(items) => items.is_empty(),
        Json::Object(map) => map.values().all(is_blank),
        _ => false,
    }
}

/// Whether all of `old` is still in `new`, list order aside.
fn survives(old: &Json, new: &Json) -> bool {
    match (old, new) {
        _ if old == new || is_blank(old) => true,
        (Json::Object(old), _) => old.iter().all(|(key, value)| survives(value, &new[key])),
        (Json::Array(old), Json::Array(new)) => {
            let mut unmatched: Vec<&Json> = new.iter().collect();
            old.len() == new.len()
                && old.iter().all(|item| {
                    let equal = unmatched.iter().position(|other| item == *other);
                    let at =
                        equal.or_else(|| unmatched.iter().position(|other| survives(item, other)));
                    at.map(|at| unmatched.swap_remove(at)).is_some()
                })
        }
        _ => false,
    }
}
