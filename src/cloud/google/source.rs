//! Where Google credentials are found, in the provider's order.

use std::path::{Path, PathBuf};

use google_cloud_auth::credentials::{
    AccessTokenCredentials, external_account, external_account_authorized_user, impersonated, mds,
    service_account, user_account,
};
use serde_json::Value as Json;

use crate::cloud::block::{self, Value};
use crate::cloud::rest::text_at;
use crate::cloud::secrets::Secrets;
use crate::problem::{Place, Problem};
use crate::provider::Provider;
use crate::text;

const KEY_VARIABLES: [&str; 3] =
    ["GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"];
const SECRET_KEYS: [&str; 3] = ["private_key", "client_secret", "refresh_token"];

#[derive(Clone, Hash)]
pub(super) enum Source {
    Token(String),
    /// A credentials file's contents, given in place of its path.
    Inline(String),
    File(PathBuf),
    /// The metadata server, at `GCE_METADATA_HOST` if that is set.
    Metadata(Option<String>),
}

pub(super) struct Found {
    pub source: Source,
    pub label: String,
    /// A token that an earlier Terraform run recorded.
    pub from_state: bool,
}

impl Found {
    pub(super) fn new(source: Source, label: impl Into<String>) -> Self {
        Self { source, label: label.into(), from_state: false }
    }

    pub(super) fn token(value: Value) -> Self {
        let (label, from_state) = (value.token_label(), value.from_state);
        Self { source: Source::Token(value.text), label, from_state }
    }

    /// The setting is JSON or a path. Damaged JSON must not be shown as a path that is missing.
    pub(super) fn key(provider: &Provider, value: Value) -> Self {
        let path = block::path(provider, &value.text);
        let source = if path.is_file() { Source::File(path) } else { Source::Inline(value.text) };
        Self::new(source, value.source)
    }

    /// The block's credentials. An error means that they cannot be evaluated.
    pub(super) fn in_block(provider: &Provider) -> Result<Option<Self>, Problem> {
        match block::stated(provider, "access_token")? {
            Some(token) => Ok(Some(Self::token(token))),
            None => Ok(block::stated(provider, "credentials")?.map(|key| Self::key(provider, key))),
        }
    }

    /// The user's own: the provider's variables, then application default credentials.
    pub(super) fn of_user(provider: &Provider) -> Option<Self> {
        let exported = |names: &[&str]| block::exported(provider, names);
        if let Some(token) = exported(&["GOOGLE_OAUTH_ACCESS_TOKEN"]) {
            return Some(Self::token(token));
        }
        if let Some(key) = exported(&KEY_VARIABLES) {
            return Some(Self::key(provider, key));
        }
        Self::of_application(provider)
    }

    /// Application default credentials, short of the machine's.
    pub(super) fn of_application(provider: &Provider) -> Option<Self> {
        if let Some(key) = block::exported(provider, &["GOOGLE_APPLICATION_CREDENTIALS"]) {
            return Some(Self::key(provider, key));
        }
        let env = &provider.env;
        let gcloud = (env.get("CLOUDSDK_CONFIG").map(PathBuf::from))
            .or_else(|| Some(Path::new(env.get("APPDATA")?).join("gcloud")))
            .or_else(|| Some(env.home()?.join(".config/gcloud")))?;
        let path = gcloud.join("application_default_credentials.json");
        path.exists().then(|| Self::new(Source::File(path), "application default credentials"))
    }

    pub(super) fn of_machine(provider: &Provider) -> Self {
        let host = provider.env.get("GCE_METADATA_HOST").map(Into::into);
        Self::new(Source::Metadata(host), "the metadata server")
    }
}

/// Credentials that google-cloud-auth keeps fresh.
#[derive(Clone)]
pub(super) struct Loaded {
    pub credentials: AccessTokenCredentials,
    pub quota_project: Option<String>,
}

impl Loaded {
    pub(super) fn metadata(host: Option<&str>) -> Result<Self, Problem> {
        let builder = match host {
            Some(host) => mds::Builder::default().with_endpoint(format!("http://{host}")),
            None => mds::Builder::default(),
        };
        let credentials = builder
            .build_access_token_credentials()
            .map_err(|error| Problem::new(error.to_string()))?;
        Ok(Self { credentials, quota_project: None })
    }

    pub(super) fn file(path: &Path, secrets: &Secrets) -> Result<Self, Problem> {
        Self::json(&text::read(path, text::MIB)?, secrets)
            .map_err(|problem| problem.at(Place::file(path.display())))
    }

    pub(super) fn inline(text: &str, secrets: &Secrets) -> Result<Self, Problem> {
        let text = text.trim_start_matches('\u{feff}');
        if !text.starts_with('{') {
            return Err(Problem::new("it is neither the path of a file nor JSON")
                .hint("Check the path, which starts at the root's directory."));
        }
        Self::json(text, secrets)
    }

    /// The library's own entry point reads only the process's environment, which a root's may
    /// differ from. Its errors may quote the key, so they are not passed on.
    fn json(text: &str, secrets: &Secrets) -> Result<Self, Problem> {
        let again = "Download or create the credentials again.";
        let key: Json = serde_json::from_str(text).map_err(|error| {
            Problem::new(format!("the credentials are not JSON ({error})")).hint(again)
        })?;
        for prefix in ["", "/source_credentials"] {
            let found = SECRET_KEYS.map(|name| text_at(&key, &format!("{prefix}/{name}")));
            found.into_iter().flatten().for_each(|secret| secrets.add(secret));
        }
        let quota_project = text_at(&key, "/quota_project_id").map(Into::into);
        let kind = text_at(&key, "/type").unwrap_or_default().to_owned();
        let built = match kind.as_str() {
            "service_account" => {
                service_account::Builder::new(key).build_access_token_credentials()
            }
            "authorized_user" => user_account::Builder::new(key).build_access_token_credentials(),
            "impersonated_service_account" => {
                impersonated::Builder::new(key).build_access_token_credentials()
            }
            "external_account" => {
                external_account::Builder::new(key).build_access_token_credentials()
            }
            "external_account_authorized_user" => {
                external_account_authorized_user::Builder::new(key).build_access_token_credentials()
            }
            _ => return Err(Problem::new("the credentials have no supported type").hint(again)),
        };
        let credentials = built.map_err(|_| {
            Problem::new(format!("the {kind} credentials lack a field, or have a wrong one"))
                .hint(again)
        })?;
        Ok(Self { credentials, quota_project })
    }
}
