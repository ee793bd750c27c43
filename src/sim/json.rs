//! Reading and editing JSON by dotted paths, without panics on the wrong shape.

use serde_json::{Map, Value as Json};

/// The value at `path`, or null.
pub fn at<'a>(document: &'a Json, path: &str) -> &'a Json {
    path.split('.').fold(document, |value, key| &value[key])
}

/// The string at `path`, or an empty one.
pub fn text<'a>(document: &'a Json, path: &str) -> &'a str {
    at(document, path).as_str().unwrap_or_default()
}

/// The list at `path`, or an empty one.
pub fn items<'a>(document: &'a Json, path: &str) -> &'a [Json] {
    at(document, path).as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The entries of the list at `path`, for editing.
pub fn items_mut<'a>(document: &'a mut Json, path: &str) -> &'a mut [Json] {
    let list = path.split('.').try_fold(document, |value, key| value.get_mut(key));
    list.and_then(Json::as_array_mut).map(Vec::as_mut_slice).unwrap_or_default()
}

/// The keys and values of an object.
pub fn entries(document: &Json) -> impl Iterator<Item = (&String, &Json)> {
    document.as_object().into_iter().flatten()
}

/// Replaces the value at `path`, creating its parents. Null removes it.
pub fn set(document: &mut Json, path: &str, value: impl Into<Json>) {
    let value = value.into();
    if value.is_null() {
        take(document, path);
        return;
    }
    let slot = path.split('.').fold(document, |parent, key| {
        if !parent.is_object() {
            *parent = Map::new().into();
        }
        &mut parent[key]
    });
    *slot = value;
}

/// Sets `path` unless it has a value.
pub fn fill(document: &mut Json, path: &str, value: impl Into<Json>) {
    if at(document, path).is_null() {
        set(document, path, value);
    }
}

/// Removes and returns the value at `path`, or null.
pub fn take(document: &mut Json, path: &str) -> Json {
    let mut keys = path.split('.');
    let last = keys.next_back().unwrap_or_default();
    let parent = keys.try_fold(document, |value, key| value.get_mut(key));
    parent.and_then(|parent| parent.as_object_mut()?.remove(last)).unwrap_or_default()
}

/// `base` with a merge patch applied.
pub fn merged(mut base: Json, patch: &Json) -> Json {
    json_patch::merge(&mut base, patch);
    base
}

/// Removes the value at `path` under every object in the document.
pub fn take_everywhere(document: &mut Json, path: &str) {
    take(document, path);
    match document {
        Json::Object(map) => map.values_mut().for_each(|value| take_everywhere(value, path)),
        Json::Array(list) => list.iter_mut().for_each(|value| take_everywhere(value, path)),
        _ => {}
    }
}
