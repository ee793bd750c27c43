//! Terraform's `azurerm` backend.

use std::time::Duration;

use async_trait::async_trait;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value as Json;

use super::credentials::{Credentials, Identity};
use super::environment::Environment;
use super::storage_lock::Lease;
use super::storage_login::{Proof, StorageLogin};
use super::{API_VERSION, Azure, errors, settings};
use crate::cloud::block::{self, Value};
use crate::cloud::clouds::Clouds;
use crate::cloud::contract::Cloud;
use crate::cloud::endpoint::{self, Endpoint};
use crate::cloud::exchange::{Call, Request, Verb};
use crate::cloud::login::Context;
use crate::cloud::rest::{self, text_at};
use crate::cloud::session::SIGN_IN_TIMEOUT;
use crate::cloud::state_lock::Latch;
use crate::cloud::storage::{self, DEFAULT_WORKSPACE, Object, Route, Store};
use crate::problem::Problem;
use crate::program::Program;
use crate::provider::Provider;

const MANAGER_VERSION: &str = "2023-01-01";
const BLOB_VERSION: (HeaderName, HeaderValue) =
    (HeaderName::from_static("x-ms-version"), HeaderValue::from_static("2023-11-03"));
const CLI_TIMEOUT: Duration = Duration::from_secs(60);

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
        clouds: &Clouds,
        backend: &Provider,
        object: &Object,
    ) -> Result<Vec<Box<dyn Latch>>, Problem> {
        let (reader, path) =
            self.connect(&clouds.context, backend, object).await?.open(self, clouds);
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

fn subscription(backend: &Provider) -> Result<Option<String>, Problem> {
    Ok(block::either(backend, "subscription_id", &["ARM_SUBSCRIPTION_ID"])?.map(|id| id.text))
}

fn credentials(backend: &Provider, environment: Environment) -> Result<Credentials, Problem> {
    settings::credentials(backend, environment, subscription(backend)?.as_deref())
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
    let url = endpoint::parse(&host).map_err(|fault| Problem::new(format!("{host} {fault}")))?;
    Ok(Endpoint::root_of(&url))
}

/// Resource Manager, signed in to, and asked about one storage account.
struct Manager<'a> {
    context: &'a Context,
    endpoint: Endpoint,
    path: String,
    authorization: HeaderMap,
}

impl<'a> Manager<'a> {
    async fn sign_in(
        context: &'a Context,
        backend: &Provider,
        environment: Environment,
        account: &str,
    ) -> Result<Self, Problem> {
        let group = storage::required(backend, "resource_group_name")
            .map_err(|why| block::or_else(why, "set ARM_ACCESS_KEY or ARM_USE_AZUREAD"))?;
        let endpoint = environment.manager.clone().with_parameter(API_VERSION, MANAGER_VERSION);
        let credentials = credentials(backend, environment)?;
        let token =
            tokio::time::timeout(SIGN_IN_TIMEOUT, credentials.token(context, endpoint.origin()));
        let token =
            token.await.unwrap_or_else(|_| Err(Problem::new("no answer"))).map_err(|why| {
                Problem::new(format!("Cannot sign in with {}: {}", credentials.label, why.message))
                    .hint(why.hint.unwrap_or_else(|| credentials.advice().into()))
            })?;
        let subscription = match (subscription(backend)?, &credentials.identity) {
            (None, Identity::Cli(_)) => subscription_of_cli(backend).await,
            (given, _) => given,
        };
        let subscription = subscription.ok_or_else(|| {
            Problem::new(format!("No subscription_id is set for {}", backend.title()))
                .hint("Set ARM_SUBSCRIPTION_ID.")
        })?;
        let path = format!(
            "/subscriptions/{}/resourceGroups/{}/providers/Microsoft.Storage/storageAccounts/{account}",
            storage::segment(&subscription),
            storage::segment(&group.text),
        );
        Ok(Self { context, endpoint, path, authorization: context.bearer(&token.text)? })
    }

    /// The POST only lists: it is a way of signing in.
    async fn key(&self) -> Result<Value, Problem> {
        let reply = self.ask(Verb::Post, "/listKeys", "key").await?;
        let key = text_at(&reply, "/keys/0/value")
            .and_then(|key| Value::new(key, "the storage account's key"));
        key.ok_or_else(|| {
            Problem::new("The storage account has no key").hint("Set use_azuread_auth.")
        })
    }

    /// The answer decides who is sent the credentials, so it must name a host of this account.
    async fn blob_endpoint(&self, account: &str) -> Result<Endpoint, Problem> {
        let reply = self.ask(Verb::Get, "", "endpoint").await?;
        let url = text_at(&reply, "/properties/primaryEndpoints/blob")
            .and_then(|url| endpoint::parse(url).ok());
        let is_own = |url: &url::Url| {
            url.domain().is_some_and(|host| host.starts_with(&format!("{account}.")))
                || Endpoint::root_of(url).origin() == self.endpoint.origin()
        };
        url.filter(is_own).as_ref().map(Endpoint::new).ok_or_else(|| {
            Problem::new(format!("The storage account {account} has no blob endpoint of its own"))
                .hint("Check storage_account_name.")
        })
    }

    async fn ask(&self, verb: Verb, action: &str, what: &str) -> Result<Json, Problem> {
        let call = Call::Path(verb, format!("{}{action}", self.path));
        let mut request = rest::encode(&self.endpoint, &Request { call, ..rest::get("/") })?;
        request.headers_mut().extend(self.authorization.clone());
        let response = self.context.call(request).await?;
        if response.status().is_success() {
            return rest::decode(&response);
        }
        let said = errors::refusal(&response).describe(response.status());
        Err(Problem::new(format!("Cannot look up the storage account's {what}: {said}")).hint(
            "Check the subscription, the resource group and your role, or set use_azuread_auth.",
        ))
    }
}

/// The one that `az account set` chose.
async fn subscription_of_cli(backend: &Provider) -> Option<String> {
    let az = Program::find("az", &backend.env)?;
    let asked = az.output(&["account", "show", "--query", "id", "--output", "tsv"]);
    let id = tokio::time::timeout(CLI_TIMEOUT, asked).await.ok()?.ok()?;
    Some(Value::new(&String::from_utf8_lossy(&id), "the az CLI")?.text)
}
