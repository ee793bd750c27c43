//! `aggregatedList`: one kind of object across a project's zones and regions.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json, json};

use super::{Google, invalid, link};
use crate::sim::json::set;
use crate::sim::message::Answer;
use crate::sim::{Cloud, Request, Response};

/// Real lists name every scope, and most of them are empty.
const EMPTY_SCOPE: &str = "zones/africa-south1-a";

impl Google {
    pub(super) fn aggregated_list(&self, project: &str, kind: &str, request: &Request) -> Answer {
        if request.param("filter").is_some() {
            return Err(invalid("The simulator does not evaluate filters."));
        }
        if !self.unreachable.is_empty() && !allows_partial_success(request) {
            return Err(self.failure(503));
        }
        let size = page_size(request)?.min(self.page_limit);
        let prefix = format!("projects/{project}/");
        let start = page_start(request)?.unwrap_or_else(|| prefix.clone());
        let mut matching = (self.objects.range(start..))
            .map_while(|(path, object)| Some((path, path.strip_prefix(&prefix)?, object)))
            .filter_map(|(path, rest, object)| Some((path, scope_of(rest, kind)?, object)))
            .filter(|(_, scope, _)| !self.unreachable.iter().any(|lost| lost == scope));

        let mut scopes = Map::new();
        for (_, scope, object) in matching.by_ref().take(size) {
            let entry = scopes.entry(scope).or_insert_with(|| json!({kind: []}));
            if let Some(list) = entry[kind].as_array_mut() {
                list.push(self.report(object));
            }
        }
        scopes.entry(EMPTY_SCOPE).or_insert_with(|| warning("NO_RESULTS_ON_PAGE", EMPTY_SCOPE));
        scopes.extend(self.unreachable.iter().map(|it| (it.clone(), warning("UNREACHABLE", it))));

        let path = format!("{prefix}aggregated/{kind}");
        let mut body = json!({
            "kind": format!("compute#{}AggregatedList", kind.trim_end_matches('s')),
            "id": path,
            "selfLink": link(&path),
            "items": scopes,
        });
        let next = matching.next().map(|(path, ..)| BASE64_STANDARD.encode(path));
        set(&mut body, "nextPageToken", next);
        let unreachables = (!self.unreachable.is_empty()).then(|| self.unreachable.clone());
        set(&mut body, "unreachables", unreachables);
        Ok(body)
    }
}

/// The `zones/Z` of `zones/Z/KIND/NAME`, if the kind is this one.
fn scope_of<'a>(path: &'a str, kind: &str) -> Option<&'a str> {
    super::parent(path).strip_suffix(kind)?.strip_suffix('/')
}

/// Dated versions of the API always do.
fn allows_partial_success(request: &Request) -> bool {
    request.param("returnPartialSuccess").is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
        || request.header("x-goog-api-version").or(request.param("$apiVersion")).is_some()
}

fn page_size(request: &Request) -> Result<usize, Response> {
    match request.param("maxResults").map(str::parse) {
        None | Some(Ok(0)) => Ok(500),
        Some(Ok(size @ ..=500)) => Ok(size),
        Some(_) => Err(invalid("Invalid value for field 'maxResults'. Must be at most 500.")),
    }
}

/// The path of the page's first object.
fn page_start(request: &Request) -> Result<Option<String>, Response> {
    let Some(token) = request.param("pageToken").filter(|token| !token.is_empty()) else {
        return Ok(None);
    };
    let path = BASE64_STANDARD.decode(token).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    path.map(Some).ok_or_else(|| invalid("Invalid value for field 'pageToken'."))
}

fn warning(code: &str, scope: &str) -> Json {
    json!({"warning": {
        "code": code,
        "message": format!("There are no results for scope '{scope}' on this page."),
        "data": [{"key": "scope", "value": scope}],
    }})
}
