//! Who is calling, and the roles that they assume.

use serde_json::json;

use super::Aws;
use super::protocol::{Call, Protocol, Refusal, Reply, Scope};
use crate::sim::Request;
use crate::sim::timeline::timestamp;

pub const SERVICE: &str = "sts";

/// What an access key from `AssumeRole` stands for.
pub struct Session {
    account: String,
    arn: String,
    token: String,
}

impl Aws {
    /// The caller's account.
    pub(super) fn authenticate(&self, request: &Request, scope: &Scope) -> Result<String, Refusal> {
        let session = self.sessions.get(scope.access_key);
        let is_valid = self.tokens.allows(Some(scope.access_key), self.timeline.now());
        let token = request.header("x-amz-security-token");
        if !is_valid || token != session.map(|session| session.token.as_str()) {
            return Err(rejection(Protocol::of(request), session.is_some() && !is_valid));
        }
        Ok(match session {
            Some(session) => session.account.clone(),
            None if scope.access_key == Self::OTHER_ACCESS_KEY => Self::OTHER_ACCOUNT.to_owned(),
            None => Self::ACCOUNT.to_owned(),
        })
    }

    pub(super) fn sts(&mut self, call: &Call) -> Reply {
        match call.form_action("2011-06-15")?.as_str() {
            "GetCallerIdentity" => {
                let account = &call.place.account;
                let arn = match self.sessions.get(call.scope.access_key) {
                    Some(session) => session.arn.clone(),
                    None => format!("arn:aws:iam::{account}:user/terraform"),
                };
                Ok(json!({"Account": account, "Arn": arn, "UserId": "AIDAEXAMPLE"}))
            }
            "AssumeRole" => self.assume_role(call),
            _ => Err(call.unknown()),
        }
    }

    fn assume_role(&mut self, call: &Call) -> Reply {
        let (role, name) = (call.required("RoleArn")?, call.required("RoleSessionName")?);
        let parts = role.strip_prefix("arn:aws:iam::").and_then(|rest| rest.split_once(":role/"));
        let (account, role) =
            parts.ok_or_else(|| Refusal::new(400, "ValidationError", "RoleArn is invalid"))?;

        let now = self.timeline.now();
        let key = self.tokens.issue(now);
        let session = Session {
            account: account.to_owned(),
            arn: format!("arn:aws:sts::{account}:assumed-role/{role}/{name}"),
            token: format!("session-of-{key}"),
        };
        let result = json!({
            "AssumedRoleUser": {"Arn": session.arn, "AssumedRoleId": format!("AROAEXAMPLE:{name}")},
            "Credentials": {
                "AccessKeyId": key,
                "SecretAccessKey": format!("secret-of-{key}"),
                "SessionToken": session.token,
                "Expiration": now.checked_add(self.tokens.lifetime).map(timestamp),
            },
        });
        self.sessions.insert(key, session);
        Ok(result)
    }
}

fn rejection(protocol: Protocol, is_expired: bool) -> Refusal {
    let (status, code) = match (protocol, is_expired) {
        (Protocol::Ec2, false) => (401, "AuthFailure"),
        (Protocol::Ec2, true) => (400, "RequestExpired"),
        (Protocol::Query, false) => (403, "InvalidClientTokenId"),
        (Protocol::Query, true) => (403, "ExpiredToken"),
        (Protocol::Json, false) => (400, "UnrecognizedClientException"),
        (Protocol::Json, true) => (400, "ExpiredTokenException"),
        (Protocol::Rest, false) => (403, "UnrecognizedClientException"),
        (Protocol::Rest, true) => (403, "ExpiredTokenException"),
    };
    let fault = if is_expired { "expired" } else { "invalid" };
    Refusal::new(status, code, &format!("The security token included in the request is {fault}."))
}
