//! The settings found in one place: the block, the environment or a profile.

use std::collections::BTreeMap;

use crate::cloud::block::{self, Value};
use crate::cloud::endpoint::Endpoint;
use crate::problem::Problem;
use crate::provider::Provider;

pub(super) const CREDENTIAL_KEYS: [&str; 4] = ["token", "client_id", "client_secret", "auth_type"];
const PLACE_KEYS: [&str; 2] = ["host", "workspace_id"];

#[derive(Clone, Default)]
pub(super) struct Layer {
    values: BTreeMap<&'static str, Value>,
    /// The profile that these come from.
    pub profile: Option<String>,
}

impl Layer {
    pub(super) fn new(profile: Option<String>, find: impl Fn(&str) -> Option<Value>) -> Self {
        let keys = PLACE_KEYS.into_iter().chain(CREDENTIAL_KEYS);
        Self { values: keys.filter_map(|key| Some((key, find(key)?))).collect(), profile }
    }

    /// Those of the block's settings that are beyond doubt.
    pub(super) fn of_block(provider: &Provider) -> Self {
        Self::new(None, |key| block::stated(provider, key).ok()?)
    }

    pub(super) fn of_environment(provider: &Provider) -> Self {
        let variable = |key: &str| format!("DATABRICKS_{}", key.to_uppercase());
        Self::new(None, |key| block::exported(provider, &[&variable(key)]))
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    pub(super) fn has_credentials(&self) -> bool {
        ["token", "client_id", "client_secret"].into_iter().any(|key| self.get(key).is_some())
    }

    pub(super) fn endpoint(&self) -> Result<Option<Endpoint>, Problem> {
        self.get("host").map(|host| Ok(Endpoint::root_of(&host.url()?))).transpose()
    }

    /// Whether this layer names that host.
    pub(super) fn is_for(&self, endpoint: &Endpoint) -> bool {
        self.endpoint().is_ok_and(|own| own.as_ref() == Some(endpoint))
    }

    /// Whether this layer names that host, or none.
    pub(super) fn suits(&self, endpoint: &Endpoint) -> bool {
        self.get("host").is_none() || self.is_for(endpoint)
    }

    pub(super) fn workspace_id(&self) -> Option<Value> {
        self.get("workspace_id").cloned().or_else(|| workspace_id_in(self.get("host")?))
    }
}

/// The `?o=` of a workspace's address.
pub(super) fn workspace_id_in(host: &Value) -> Option<Value> {
    let url = host.url().ok()?;
    let (_, id) = url.query_pairs().find(|(name, _)| name == "o")?;
    Value::new(&id, &host.source)
}
