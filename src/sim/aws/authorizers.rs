//! The authorizers of API Gateway's REST APIs.

use std::time::Duration;

use serde_json::{Value as Json, json};

use super::Aws;
use super::protocol::{Call, Refusal, Reply};
use crate::sim::json::{items, merged, set, text};

pub const SERVICE: &str = "apigateway";

impl Aws {
    pub(super) fn api_gateway(&mut self, call: &Call) -> Reply {
        let request = call.request;
        let ["", "restapis", api, "authorizers", id] =
            request.path.split('/').collect::<Vec<_>>()[..]
        else {
            return Err(call.unknown());
        };
        let key = format!("{api}/{id}");
        let authorizer = self.find(call, &key).cloned().ok_or_else(|| {
            Refusal::new(404, "NotFoundException", "Invalid Authorizer identifier specified")
        })?;
        let mut result = match request.verb.as_str() {
            "GET" => authorizer,
            "PATCH" => {
                let patch = requested(&request.body)?;
                self.change(call, &key, patch.clone(), Duration::ZERO);
                merged(authorizer, &patch)
            }
            _ => return Err(call.unknown()),
        };
        // Unless asked for plain JSON, the service answers in HAL.
        if request.header("accept") != Some("application/json") {
            set(&mut result, "_links.self.href", request.path.as_str());
        }
        Ok(result)
    }
}

/// A body's operations as a merge patch. Every value is sent as a string.
fn requested(body: &Json) -> Reply {
    let invalid = || Refusal::new(400, "BadRequestException", "Invalid patch operation");
    let mut patch = json!({});
    for operation in items(body, "patchOperations") {
        let value = operation["value"].as_str().ok_or_else(invalid)?;
        match (text(operation, "op"), text(operation, "path")) {
            ("replace", "/authorizerResultTtlInSeconds") => {
                let seconds = value.parse::<u16>().ok().filter(|seconds| *seconds <= 3600);
                set(&mut patch, "authorizerResultTtlInSeconds", seconds.ok_or_else(invalid)?);
            }
            ("replace", "/name") => set(&mut patch, "name", value),
            _ => return Err(invalid()),
        }
    }
    Ok(patch)
}
