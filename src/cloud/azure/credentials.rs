//! An identity in Microsoft Entra, which gives a token for any resource.

use std::time::Duration;

use serde_json::Value as Json;

use super::cli::Cli;
use super::entra::Application;
use super::environment::Environment;
use super::managed::ManagedIdentity;
use crate::cloud::login::Context;
use crate::problem::Problem;

/// For a token that gives no expiry.
const ASK_AGAIN: Duration = Duration::from_secs(600);

#[derive(Hash)]
pub(in crate::cloud) struct Credentials {
    pub environment: Environment,
    pub identity: Identity,
    pub label: String,
}

#[derive(Hash)]
pub(in crate::cloud) enum Identity {
    Application(Application),
    Managed(ManagedIdentity),
    Cli(Cli),
}

pub(in crate::cloud) struct Token {
    pub text: String,
    pub lifetime: Duration,
}

impl Credentials {
    /// Signs in afresh. `resource` is a URL or an application's id, without `/.default`.
    pub(in crate::cloud) async fn token(
        &self,
        context: &Context,
        resource: &str,
    ) -> Result<Token, Problem> {
        let token = match &self.identity {
            Identity::Application(application) => {
                let authority = self.environment.authority(context).await?;
                application.token(context, authority, resource).await?
            }
            Identity::Managed(identity) => identity.token(context, resource).await?,
            Identity::Cli(cli) => cli.token(resource).await?,
        };
        context.secrets.add(&token.text);
        Ok(token)
    }

    pub(in crate::cloud) fn advice(&self) -> &'static str {
        match &self.identity {
            Identity::Application(application) => application.advice(),
            Identity::Managed(_) => "Check that this machine has the identity, and the client id.",
            Identity::Cli(_) => "Run `az login`, for the right tenant and cloud.",
        }
    }
}

impl Token {
    /// `expires_on` is in seconds since 1970.
    pub(super) fn until(text: &str, expires_on: Option<i64>) -> Self {
        let left = expires_on.map(|at| at.saturating_sub(jiff::Timestamp::now().as_second()));
        let lifetime = left.map(|left| Duration::from_secs(left.try_into().unwrap_or_default()));
        Self { text: text.into(), lifetime: lifetime.unwrap_or(ASK_AGAIN) }
    }
}

/// A reply's `expires_on`, which is a number or a string of digits.
pub(super) fn expires_on(reply: &Json) -> Option<i64> {
    let at = reply.get("expires_on")?;
    at.as_i64().or_else(|| at.as_str()?.parse().ok())
}
