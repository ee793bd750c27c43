//! What the examples share while they are set up: servers, variables, module calls and state.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use serde_json::Value as Json;

use super::Example;
use crate::sim::{Aws, Databricks, Google, Server, State};

pub struct Stage {
    /// The Google examples share an endpoint, since it comes from the environment.
    google: Server<Google>,
    /// Any other server, kept so that it goes on serving.
    servers: Vec<Arc<dyn Send + Sync>>,
    env: BTreeMap<&'static str, String>,
    /// The last is that of the example being seeded.
    calls: Vec<ModuleCall>,
    state: State,
}

struct ModuleCall {
    name: &'static str,
    arguments: Vec<(&'static str, String)>,
}

impl Stage {
    pub const GOOGLE_PROJECT: &str = "demo-project";

    pub fn new() -> io::Result<Self> {
        let mut stage = Self {
            google: Server::start(Google::default())?,
            servers: Vec::new(),
            env: BTreeMap::new(),
            calls: Vec::new(),
            state: State::default(),
        };
        stage.export("GOOGLE_COMPUTE_CUSTOM_ENDPOINT", stage.google.compute_endpoint());
        stage.export("GOOGLE_OAUTH_ACCESS_TOKEN", Google::TOKEN);
        // One left over in the user's shell would send the token to the real Google.
        stage.export("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", "");
        stage.export("DATABRICKS_RATE_LIMIT", 1000);
        Ok(stage)
    }

    /// Starts the module that later inputs and records belong to.
    pub(super) fn enter(&mut self, example: &Example) {
        self.calls.push(ModuleCall { name: example.module, arguments: Vec::new() });
        self.input("source", &format!("./{}", example.dir));
    }

    /// Sets one of the example's variables.
    pub fn input(&mut self, name: &'static str, value: &str) {
        if let Some(call) = self.calls.last_mut() {
            call.arguments.push((name, value.to_owned()));
        }
    }

    pub fn export(&mut self, name: &'static str, value: impl ToString) {
        self.env.insert(name, value.to_string());
    }

    /// Adds to state the instance that has this address within the example.
    pub fn record(&mut self, address: &str, attributes: Json) {
        if let Some(call) = self.calls.last() {
            self.state.add(&format!("module.{}.{address}", call.name), attributes);
        }
    }

    /// Holds a server or a temporary file until the demo ends.
    pub fn keep(&mut self, resource: impl Send + Sync + 'static) {
        self.servers.push(Arc::new(resource));
    }

    /// Starts a workspace for the example alone, and passes it its URL and token.
    pub fn workspace(&mut self) -> io::Result<Arc<Server<Databricks>>> {
        let workspace = Arc::new(Server::start(Databricks::default())?);
        self.input("workspace_url", workspace.url());
        self.input("workspace_token", Databricks::TOKEN);
        self.servers.push(workspace.clone());
        Ok(workspace)
    }

    /// Starts AWS, and points the environment at it. Only one example can.
    pub fn aws_account(&mut self) -> io::Result<Arc<Server<Aws>>> {
        let aws = Arc::new(Server::start(Aws::default())?);
        // A service's own endpoint, left over in the user's shell, would beat the general one.
        self.export("AWS_ENDPOINT_URL_EC2", aws.url());
        self.export("AWS_ENDPOINT_URL_STS", aws.url());
        self.export("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", false);
        self.export("AWS_ACCESS_KEY_ID", Aws::ACCESS_KEY);
        self.export("AWS_SECRET_ACCESS_KEY", Aws::SECRET_KEY);
        self.export("AWS_SESSION_TOKEN", "");
        self.servers.push(aws.clone());
        Ok(aws)
    }

    /// Creates and records the object at a path within [`Self::GOOGLE_PROJECT`].
    pub fn add_to_google(&mut self, address: &str, path: &str, fields: Json) {
        let object = self.google.add(&format!("projects/{}/{path}", Self::GOOGLE_PROJECT), fields);
        self.record(address, State::google_attributes(&object));
    }

    pub fn env(&self) -> &BTreeMap<&'static str, String> {
        &self.env
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The root's `main.tf`.
    pub fn config(&self) -> String {
        self.calls.iter().map(ModuleCall::block).collect::<Vec<_>>().join("\n")
    }
}

impl ModuleCall {
    fn block(&self) -> String {
        let width = self.arguments.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
        let line = |(name, value): &(&str, String)| format!("  {name:width$} = {value:?}\n");
        let body: String = self.arguments.iter().map(line).collect();
        format!("module {:?} {{\n{body}}}\n", self.name)
    }
}
