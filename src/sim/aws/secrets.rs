//! What Secrets Manager knows about a secret, which never includes its value.

use std::time::Duration;

use serde_json::{Value as Json, json};

use super::Aws;
use super::protocol::{Call, JSON_TYPE, Refusal, Reply};
use crate::sim::json::{set, take, text};

pub const SERVICE: &str = "secretsmanager";

impl Aws {
    pub(super) fn secrets_manager(&mut self, call: &Call) -> Reply {
        let is_json = call.request.header("content-type") == Some(JSON_TYPE);
        match call.request.header("x-amz-target").filter(|_| is_json) {
            Some("secretsmanager.DescribeSecret") => self.secret(call).cloned(),
            Some("secretsmanager.ListSecrets") => self.list_secrets(call),
            Some("secretsmanager.UpdateSecret") => self.update_secret(call),
            _ => Err(call.unknown()),
        }
    }

    fn secret(&self, call: &Call) -> Result<&Json, Refusal> {
        let id = text(&call.request.body, "SecretId");
        let by_name = || self.visible(call).map(|(_, it)| it).find(|it| it["Name"] == id);
        let message = "Secrets Manager can't find the specified secret.";
        (self.find(call, id).or_else(by_name))
            .ok_or_else(|| Refusal::new(400, "ResourceNotFoundException", message))
    }

    fn list_secrets(&self, call: &Call) -> Reply {
        let body = &call.request.body;
        let size = body.get("MaxResults").map_or(Some(100), Json::as_u64);
        let size = size.and_then(|size| usize::try_from(size).ok());
        let size = (size.filter(|size| (1..=100).contains(size)))
            .ok_or_else(|| invalid("MaxResults must be a number from 1 to 100."))?;
        let listed = self.visible(call).filter(|(_, secret)| secret["DeletedDate"].is_null());
        let entries = listed.map(|(_, secret)| {
            let mut entry = secret.clone();
            let versions = take(&mut entry, "VersionIdsToStages");
            set(&mut entry, "SecretVersionsToStages", versions);
            entry
        });
        let (entries, next) = (self.page(entries.collect(), body["NextToken"].as_str(), size))
            .ok_or_else(|| Refusal::new(400, "InvalidNextTokenException", "Invalid NextToken."))?;
        let mut result = json!({"SecretList": entries});
        set(&mut result, "NextToken", next);
        Ok(result)
    }

    fn update_secret(&mut self, call: &Call) -> Reply {
        let (secret, body) = (self.secret(call)?, &call.request.body);
        if !(32..=64).contains(&text(body, "ClientRequestToken").len()) {
            return Err(invalid("You must provide a ClientRequestToken value."));
        }
        if !secret["DeletedDate"].is_null() || !secret["OwningService"].is_null() {
            let message = "The secret is marked for deletion, or managed by another service.";
            return Err(Refusal::new(400, "InvalidRequestException", message));
        }
        let mut patch = json!({"LastChangedDate": self.timeline.millis() / 1000});
        for name in ["KmsKeyId", "Description"] {
            // An empty key selects the one that AWS manages, which is reported as none.
            if let Some(value) = body[name].as_str() {
                patch[name] = (!value.is_empty()).then_some(value).into();
            }
        }
        let result = json!({"ARN": secret["ARN"], "Name": secret["Name"]});
        self.change(call, text(&result, "ARN"), patch, Duration::ZERO);
        Ok(result)
    }
}

fn invalid(message: &str) -> Refusal {
    Refusal::new(400, "InvalidParameterException", message)
}
