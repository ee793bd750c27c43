//! An identity in Microsoft Entra, which gives a token for any resource.

use super::cli::Cli;
use super::entra::Application;
use super::environment::Environment;
use super::managed::ManagedIdentity;
use super::token::Token;
use crate::cloud::login::Context;
use crate::problem::Problem;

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
