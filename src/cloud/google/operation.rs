//! Compute's operations, which report failure inside a 200.

use google_cloud_compute_v1::model::{self, operation::Status};
use serde_json::Value as Json;

use super::from_projects;
use crate::cloud::contract::Progress;
use crate::cloud::endpoint::check_path;
use crate::cloud::exchange::{Call, Operation, Request, Verb};
use crate::cloud::rest::{self, text_at};
use crate::problem::Problem;

pub(super) fn progress(body: Json) -> Result<Progress, Problem> {
    if text_at(&body, "/kind") != Some("compute#operation") && body.get("operationType").is_none() {
        return Ok(Progress::Untracked);
    }
    // serde's message would quote the value that it could not read.
    let operation: model::Operation = serde_json::from_value(body)
        .map_err(|_| Problem::new("its operation cannot be decoded"))?;
    if operation.status != Some(Status::Done) {
        return Ok(Progress::Running(handle(&operation)?));
    }
    match failure(&operation) {
        Some(why) => Ok(Progress::Failed(handle(&operation)?, why)),
        None => Ok(Progress::Done),
    }
}

/// It is a POST, and the link may come from a journal, so it goes to nothing but an operation.
pub(super) fn wait(Operation { link }: &Operation) -> Option<Request> {
    let call = Call::Path(Verb::Post, format!("{link}/wait"));
    is_operation(link).then(|| Request { call, ..rest::get(link) })
}

fn is_operation(link: &str) -> bool {
    link.rsplit('/').nth(1) == Some("operations") && check_path(link).is_ok()
}

/// Links name www.googleapis.com whichever host was called, so only their path is kept.
fn handle(operation: &model::Operation) -> Result<Operation, Problem> {
    let path = operation.self_link.as_deref().and_then(from_projects);
    path.map(|path| format!("/{path}"))
        .filter(|link| is_operation(link))
        .map(|link| Operation { link })
        .ok_or_else(|| Problem::new("its operation has no link that can be polled"))
}

/// `400 UNSUPPORTED_OPERATION: ...`. Warnings are not failure.
fn failure(operation: &model::Operation) -> Option<String> {
    let status = operation.http_error_status_code.filter(|status| *status >= 400);
    if operation.error.is_none() && status.is_none() {
        return None;
    }
    let errors = operation.error.iter().flat_map(|error| &error.errors).map(|error| {
        let parts = [error.code.as_deref(), error.message.as_deref()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    });
    let mut said = errors.collect::<Vec<_>>().join("; ");
    if said.is_empty() {
        said = operation.http_error_message.clone().unwrap_or_else(|| "no reason given".into());
    }
    Some(match status {
        Some(status) => format!("{status} {said}"),
        None => said,
    })
}
