//! Signs in to a workspace on Google Cloud with a service account.

use super::layer::{Layer, find, need};
use crate::cloud::endpoint::Endpoint;
use crate::cloud::google::ServiceAccount;
use crate::cloud::login::{Context, Grant};
use crate::problem::Problem;
use crate::provider::Provider;

const KEY: &str = "google_credentials";
const ACCOUNT: &str = "google_service_account";

/// No other host is sent these tokens, as one of them is good throughout Google Cloud.
pub(super) fn hosts(workspace: &Endpoint) -> bool {
    workspace.origin().ends_with(".gcp.databricks.com")
}

/// The setting that an `auth_type` signs in with.
pub(super) fn named(auth_type: &str) -> Option<&'static str> {
    match auth_type {
        "google-credentials" => Some(KEY),
        "google-id" => Some(ACCOUNT),
        _ => None,
    }
}

/// As in the provider, a key comes first.
pub(super) fn implied(layers: &[&Layer]) -> Option<&'static str> {
    [KEY, ACCOUNT].into_iter().find(|key| find(layers, key).is_some())
}

/// With its label.
pub(super) fn account(
    provider: &Provider,
    layers: &[&Layer],
    setting: &str,
) -> Result<(ServiceAccount, String), Problem> {
    let value = need(layers, setting)?;
    let account = match setting {
        KEY => ServiceAccount::with_key(provider, value),
        _ => ServiceAccount::impersonated(provider, value)?,
    };
    Ok((account, value.source.clone()))
}

pub(super) async fn grant(
    account: &ServiceAccount,
    context: &Context,
    workspace: &Endpoint,
) -> Result<Grant, Problem> {
    let tokens = account.tokens(context, workspace.origin()).await?;
    let mut headers = context.bearer(&tokens.id)?;
    if let Some(access) = &tokens.access {
        headers.insert("x-databricks-gcp-sa-access-token", context.secret_header(access)?);
    }
    Ok(Grant { signer: Box::new(headers), lifetime: Some(tokens.lifetime) })
}
