//! Terraform's `azurerm` backend.

use async_trait::async_trait;
use http::{HeaderMap, HeaderName, HeaderValue};

use super::Azure;
use super::environment::Environment;
use super::storage_account::{Manager, credentials};
use super::storage_lock::Lease;
use super::storage_login::{Proof, StorageLogin};
use crate::cloud::block;
use crate::cloud::connections::Connections;
use crate::cloud::contract::Cloud;
use crate::cloud::endpoint::{self, Endpoint};
use crate::cloud::latch::Latch;
use crate::cloud::login::Context;
use crate::cloud::storage::{self, DEFAULT_WORKSPACE, Object, Route, Store};
use crate::problem::Problem;
use crate::provider::Provider;

const BLOB_VERSION: (HeaderName, HeaderValue) =
    (HeaderName::from_static("x-ms-version"), HeaderValue::from_static("2023-11-03"));

#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "storage_account_name", "container_name", "key", "resource_group_name", "subscription_id",
    "environment", "metadata_host", "lookup_blob_endpoint",
    // Signing in.
    "access_key", "sas_token", "use_azuread_auth", "tenant_id", "client_id", "client_id_file_path",
    "client_certificate", "client_certificate_path", "client_certificate_password", "client_secret",
    "client_secret_file_path", "use_oidc", "oidc_token", "oidc_token_file_path", "oidc_request_url",
    "oidc_request_token", "ado_pipeline_service_connection_id", "use_aks_workload_identity",
    "use_msi", "msi_endpoint", "use_cli",
    // Writing, and what no longer has an effect.
    "snapshot", "encryption_scope", "timeout_seconds", "use_microsoft_graph",
];

pub(in crate::cloud) struct Blobs;

#[async_trait]
impl Store for Blobs {
    fn cloud(&self) -> (&'static str, &'static dyn Cloud) {
        ("azure", &Azure)
    }

    fn settings(&self) -> &'static [&'static str] {
        SETTINGS
    }

    fn unsupported_variables(&self) -> &'static [&'static str] {
        &["ARM_CUSTOMER_PROVIDED_KEY", "ARM_ENDPOINT"]
    }

    fn locate(&self, backend: &Provider, workspace: &str) -> Result<Object, Problem> {
        let account = account_name(backend)?;
        let bucket = storage::required(backend, "container_name")?.text;
        let key = storage::required(backend, "key")?.text;
        let name = match workspace {
            DEFAULT_WORKSPACE => key,
            other => format!("{key}env:{other}"),
        };
        Ok(Object { url: format!("azurerm://{account}/{bucket}/{name}"), bucket, name })
    }

    async fn connect(
        &self,
        context: &Context,
        backend: &Provider,
        object: &Object,
    ) -> Result<Route, Problem> {
        let backend =
            &storage::with_aliases(backend, &[("ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST")]);
        let (account, environment) = (account_name(backend)?, Environment::configured(backend)?);
        let given = given_proof(backend, &environment)?;
        let looks_up = flag(backend, "lookup_blob_endpoint", "ARM_USE_DNS_ZONE_ENDPOINT")?;
        let (endpoint, proof) = match given {
            Some(proof) if !looks_up => {
                (usual_endpoint(context, &environment, &account).await?, proof)
            }
            given => {
                let manager = Manager::sign_in(context, backend, environment, &account).await?;
                let proof = match given {
                    Some(proof) => proof,
                    None => Proof::Key(manager.key().await?),
                };
                (manager.blob_endpoint(&account).await?, proof)
            }
        };
        Ok(Route {
            endpoint,
            path: format!(
                "/{}/{}",
                storage::segment(&object.bucket),
                storage::segments(&object.name)
            ),
            headers: HeaderMap::from_iter([BLOB_VERSION]),
            login: Box::new(StorageLogin { account, proof }),
        })
    }

    async fn latches(
        &self,
        connections: &Connections,
        backend: &Provider,
        object: &Object,
    ) -> Result<Vec<Box<dyn Latch>>, Problem> {
        let (reader, path) =
            self.connect(&connections.context, backend, object).await?.open(self, connections);
        let scope = block::either(backend, "encryption_scope", &["ARM_ENCRYPTION_SCOPE"])?;
        Ok(vec![Box::new(Lease {
            channel: reader.channel,
            path,
            state: format!("{}/{}", object.bucket, object.name),
            encryption_scope: scope.map(|scope| scope.text),
        })])
    }
}

/// It becomes part of the host that is sent the credentials.
fn account_name(backend: &Provider) -> Result<String, Problem> {
    let name = storage::required(backend, "storage_account_name")?;
    if name.text.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()) {
        Ok(name.text)
    } else {
        Err(name.problem("may hold only lower-case letters and digits"))
    }
}

fn flag(backend: &Provider, name: &str, variable: &str) -> Result<bool, Problem> {
    block::either(backend, name, &[variable])?.map_or(Ok(false), |flag| flag.is_true())
}

/// In Terraform's order. With none of these, Resource Manager is asked for the account's key.
fn given_proof(backend: &Provider, environment: &Environment) -> Result<Option<Proof>, Problem> {
    Ok(if let Some(key) = block::either(backend, "access_key", &["ARM_ACCESS_KEY"])? {
        Some(Proof::Key(key))
    } else if let Some(token) = block::either(backend, "sas_token", &["ARM_SAS_TOKEN"])? {
        Some(Proof::Sas(token))
    } else if flag(backend, "use_azuread_auth", "ARM_USE_AZUREAD")? {
        Some(Proof::Entra(Box::new(credentials(backend, environment.clone())?)))
    } else {
        None
    })
}

async fn usual_endpoint(
    context: &Context,
    environment: &Environment,
    account: &str,
) -> Result<Endpoint, Problem> {
    let host = format!("{account}.blob.{}", environment.storage_domain(context).await?);
    let url = endpoint::parse(&host).map_err(|fault| {
        Problem::new(format!("{host} {fault}"))
            .hint("Check storage_account_name and metadata_host.")
    })?;
    Ok(Endpoint::root_of(&url))
}
