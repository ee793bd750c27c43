//! The metadata document, and tokens for a service principal.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value as Json, json};

use super::{Azure, Reply, error, origin};
use crate::sim::{Cloud, Request, Response};

/// What `ARM_METADATA_HOSTNAME` serves: where to log in, and where Resource Manager is.
pub(super) fn endpoints(request: &Request) -> Response {
    let origin = origin(request);
    let base = format!("{origin}/");
    let cloud = json!({
        "name": "AzureCloud",
        "resourceManager": base,
        "microsoftGraphResourceId": base,
        "authentication": {
            "loginEndpoint": origin,
            "audiences": [base],
            "tenant": "common",
            "identityProvider": "AAD",
        },
        "suffixes": {"keyVaultDns": "vault.invalid", "storage": "storage.invalid"},
    });
    let lists_clouds = request.param("api-version") == Some("2020-06-01");
    Response::json(200, if lists_clouds { json!([cloud]) } else { cloud })
}

impl Azure {
    pub(super) fn issue_token(&mut self, tenant: &str, request: &Request) -> Reply {
        let field = |name| request.form(name).unwrap_or_default();
        if tenant != Self::TENANT {
            return Err(refusal(400, "invalid_request", "AADSTS90002: Tenant not found."));
        }
        if field("grant_type") != "client_credentials" || !field("scope").ends_with("/.default") {
            return Err(refusal(400, "invalid_request", "AADSTS900144: A parameter is missing."));
        }
        if ["client_id", "client_secret"].map(field) != [Self::CLIENT_ID, Self::CLIENT_SECRET] {
            return Err(refusal(401, "invalid_client", "AADSTS7000215: Invalid client secret."));
        }
        let lifetime = self.tokens.lifetime.as_secs();
        // Without `oid`, the provider would ask Microsoft Graph for it.
        let claims = json!({
            "oid": "00000000-0000-0000-0000-000000000004",
            "tid": Self::TENANT,
            "appid": Self::CLIENT_ID,
            "aud": field("scope").trim_end_matches("/.default"),
            "exp": self.seconds().saturating_add(lifetime),
        });
        let [header, claims] = [json!({"alg": "RS256", "typ": "JWT"}), claims]
            .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
        let signature = self.tokens.issue(self.timeline.now());
        let token = format!("{header}.{claims}.{signature}");
        let body = json!({"access_token": token, "token_type": "Bearer", "expires_in": lifetime});
        Ok(Response::json(200, body))
    }

    /// An issued token is known by its last part.
    pub(super) fn check_token(&self, request: &Request) -> Result<(), Response> {
        let token = request.token().unwrap_or_default();
        if self.tokens.allows(token.rsplit('.').next(), self.timeline.now()) {
            Ok(())
        } else if expiry(token).is_some_and(|expiry| expiry <= self.seconds()) {
            Err(error(401, "ExpiredAuthenticationToken", "The access token has expired."))
        } else {
            Err(self.failure(401))
        }
    }

    fn seconds(&self) -> u64 {
        self.timeline.millis() / 1000
    }
}

fn expiry(token: &str) -> Option<u64> {
    claims(token)?["exp"].as_u64()
}

pub(super) fn claims(token: &str) -> Option<Json> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    serde_json::from_slice(&claims).ok()
}

/// The login service's errors differ from Resource Manager's.
fn refusal(status: u16, code: &str, description: &str) -> Response {
    Response::json(status, json!({"error": code, "error_description": description}))
}
