//! OAuth for a service principal.

use serde_json::{Value as Json, json};

use super::Databricks;
use crate::sim::message::Answer;
use crate::sim::{Request, Response};

/// Recent SDKs ask this first, to learn where `discovery` is.
pub(super) fn host_metadata(request: &Request) -> Json {
    json!({"oidc_endpoint": format!("{}/oidc", request.origin())})
}

pub(super) fn discovery(request: &Request) -> Json {
    let origin = request.origin();
    json!({
        "issuer": format!("{origin}/oidc"),
        "authorization_endpoint": format!("{origin}/oidc/v1/authorize"),
        "token_endpoint": format!("{origin}/oidc/v1/token"),
    })
}

impl Databricks {
    pub(super) fn issue_token(&mut self, request: &Request) -> Answer {
        if request.basic() != Some(format!("{}:{}", Self::CLIENT_ID, Self::CLIENT_SECRET)) {
            return Err(refusal(401, "invalid_client", "Client authentication failed"));
        }
        if request.form("grant_type").as_deref() != Some("client_credentials") {
            return Err(refusal(400, "unsupported_grant_type", "Unsupported grant type"));
        }
        if request.form("scope").as_deref() != Some("all-apis") {
            return Err(refusal(400, "invalid_scope", "The scope must be all-apis"));
        }
        Ok(json!({
            "access_token": self.tokens.issue(self.timeline.now()),
            "token_type": "Bearer",
            "scope": "all-apis",
            "expires_in": self.tokens.lifetime.as_secs(),
        }))
    }
}

fn refusal(status: u16, error: &str, description: &str) -> Response {
    Response::json(status, json!({"error": error, "error_description": description}))
}
