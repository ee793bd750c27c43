//! OAuth tokens, service accounts' JWTs and impersonation.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::{Value as Json, json};

use super::{Google, error, invalid};
use crate::sim::json::items;
use crate::sim::message::Answer;
use crate::sim::timeline::timestamp;
use crate::sim::{Request, Response};

const JWT_GRANT: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";

impl Google {
    /// A service account may skip the token endpoint and send a JWT that it signed itself.
    pub(super) fn is_logged_in(&self, request: &Request) -> bool {
        self.tokens.allows(request.token(), self.timeline.now())
            || request.token().is_some_and(|token| self.accepts_jwt(token))
    }

    /// Takes its parameters as a form or as JSON.
    pub(super) fn issue_token(&mut self, request: &Request) -> Answer {
        let field = |name: &str| {
            let from_json = request.body[name].as_str().map(str::to_owned);
            from_json.or_else(|| request.form(name)).unwrap_or_default()
        };
        let granted = match field("grant_type").as_str() {
            "refresh_token" => {
                ["client_id", "client_secret", "refresh_token"].map(field)
                    == [Self::CLIENT_ID, Self::CLIENT_SECRET, Self::REFRESH_TOKEN]
            }
            JWT_GRANT => self.accepts_jwt(&field("assertion")),
            _ => false,
        };
        if !granted {
            let body = json!({"error": "invalid_grant", "error_description": "Bad Request"});
            return Err(Response::json(400, body));
        }
        Ok(json!({
            "access_token": self.tokens.issue(self.timeline.now()),
            "token_type": "Bearer",
            "expires_in": self.tokens.lifetime.as_secs(),
        }))
    }

    pub(super) fn impersonate(&mut self, account: &str, body: &Json) -> Answer {
        if account != Self::SERVICE_ACCOUNT {
            let message = "Permission 'iam.serviceAccounts.getAccessToken' denied on resource.";
            return Err(error(403, "forbidden", message));
        }
        if items(body, "scope").is_empty() {
            return Err(invalid("Scope required."));
        }
        let now = self.timeline.now();
        Ok(json!({
            "accessToken": self.tokens.issue(now),
            "expireTime": timestamp(now + self.tokens.lifetime),
        }))
    }

    fn accepts_jwt(&self, token: &str) -> bool {
        jwt_claims(token).is_some_and(|claims| {
            claims["iss"] == Self::SERVICE_ACCOUNT
                && claims["exp"].as_u64() > Some(self.timeline.millis() / 1000)
        })
    }
}

/// The account that a `generateAccessToken` call names.
pub(super) fn impersonated_account(request: &Request) -> Option<String> {
    let path = percent_decode_str(&request.path).decode_utf8().ok()?;
    let account = path.strip_prefix("/v1/projects/-/serviceAccounts/")?;
    account.strip_suffix(":generateAccessToken").map(str::to_owned)
}

fn jwt_claims(token: &str) -> Option<Json> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    serde_json::from_slice(&claims).ok()
}
