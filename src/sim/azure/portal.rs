//! The parts of a service that azurerm touches on every run. They stay at their defaults.

use serde_json::json;

use super::{Reply, not_found};
use crate::sim::{Request, Response};

/// Answers for a path, in lower case, within a service.
pub(super) fn answer(path: &[&str], request: &Request) -> Reply {
    let body = match (request.verb.as_str(), path) {
        ("GET", ["apis" | "products"]) => json!({"value": []}),
        ("GET", ["portalsettings", "signin" | "signup" | "delegation"]) => {
            let off = json!({"enabled": false});
            json!({"properties": {"enabled": false, "subscriptions": off, "userRegistration": off}})
        }
        ("PUT", ["portalsettings", "signin" | "signup" | "delegation"]) => request.body.clone(),
        ("POST", ["portalsettings", "delegation", "listsecrets"]) => json!({"validationKey": ""}),
        ("POST", ["tenant", "access", "listsecrets"]) => json!({
            "id": "access",
            "enabled": false,
            "primaryKey": "fake-primary",
            "secondaryKey": "fake-secondary",
        }),
        _ => return Err(not_found(&request.path)),
    };
    Ok(Response::json(200, body))
}
