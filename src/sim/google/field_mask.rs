//! The `fields` parameter, such as `items/*/instances(id,name),nextPageToken`.

use serde_json::Value as Json;

use super::invalid;
use crate::sim::message::Answer;

/// The part of `body` that `mask` names.
pub(super) fn select(body: &Json, mask: &str) -> Answer {
    let paths = expand(mask).ok_or_else(|| invalid("Invalid field selection."))?;
    Ok(keep(body, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>()))
}

/// Turns `a/b(c,d)` into `a/b/c` and `a/b/d`. None if the brackets do not match.
fn expand(mask: &str) -> Option<Vec<Vec<&str>>> {
    let mut paths = Vec::new();
    let mut path = Vec::new();
    // The length of the path at each open bracket.
    let mut open = Vec::new();
    for piece in mask.split_inclusive(['/', '(', ')', ',']) {
        let name = piece.trim_end_matches(['/', '(', ')', ',']).trim();
        if !name.is_empty() {
            path.push(name);
            if !piece.ends_with(['/', '(']) {
                paths.push(path.clone());
            }
        }
        match piece.chars().last() {
            Some('(') => open.push(path.len()),
            Some(')') => path.truncate(open.pop()?),
            Some(',') => path.truncate(open.last().copied().unwrap_or(0)),
            _ => {}
        }
    }
    open.is_empty().then_some(paths)
}

fn keep(value: &Json, paths: &[&[&str]]) -> Json {
    match value {
        _ if paths.iter().any(|path| path.is_empty()) => value.clone(),
        Json::Array(list) => list.iter().map(|item| keep(item, paths)).collect(),
        Json::Object(map) => map
            .iter()
            .filter_map(|(key, child)| {
                let below: Vec<&[&str]> = (paths.iter().filter_map(|path| path.split_first()))
                    .filter(|(first, _)| **first == "*" || **first == key)
                    .map(|(_, rest)| rest)
                    .collect();
                (!below.is_empty()).then(|| (key.clone(), keep(child, &below)))
            })
            .collect(),
        _ => value.clone(),
    }
}
