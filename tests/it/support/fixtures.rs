//! Resources that are in the config, in state and in a simulated cloud, and need a repair.

use serde_json::{Value as Json, json};
use tfmend::sim::{Databricks, Google, Server};

use super::{Project, State};

/// A provider block for this workspace, with no rate limit to wait for.
pub fn databricks_provider(workspace: &Server<Databricks>) -> String {
    format!(
        r#"provider "databricks" {{
  host       = "{}"
  token      = "{}"
  rate_limit = 10000
}}
"#,
        workspace.url(),
        Databricks::TOKEN,
    )
}

/// A provider block for `demo-project`.
pub fn google_provider(google: &Server<Google>) -> String {
    format!(
        r#"provider "google" {{
  project                 = "demo-project"
  access_token            = "{}"
  compute_custom_endpoint = "{}"
}}
"#,
        Google::TOKEN,
        google.compute_endpoint(),
    )
}

/// Clusters `c-0`, `c-1` and so on, in a fixed zone, whose `main.tf` says "auto".
/// The provider block is in `provider.tf`.
pub struct Clusters {
    pub project: Project,
    pub workspace: Server<Databricks>,
    pub ids: Vec<String>,
    pub state: State,
}

impl Clusters {
    pub const STUCK_ZONE: &str = "us-east-1a";

    /// One cluster in each of these states, such as `RUNNING`.
    pub fn new(states: &[&str]) -> Self {
        let workspace = Server::start(Databricks::default()).unwrap();
        let mut state = State::default();
        let add = |(index, cluster_state)| {
            let id = workspace.add_cluster(json!({
                "cluster_name": format!("c-{index}"),
                "state": cluster_state,
                "aws_attributes": {"zone_id": Self::STUCK_ZONE, "availability": "SPOT"},
            }));
            state.add(&Self::address(index), workspace.cluster_attributes(&id));
            id
        };
        let ids = states.iter().enumerate().map(add).collect();
        let project = Project::new(&format!(
            r#"resource "databricks_cluster" "c" {{
  count        = {}
  cluster_name = "c-${{count.index}}"

  aws_attributes {{
    zone_id = "auto"
  }}
}}
"#,
            states.len()
        ));
        project.write("provider.tf", databricks_provider(&workspace)).write_state(&state);
        Self { project, workspace, ids, state }
    }

    pub fn stopped(count: usize) -> Self {
        Self::new(&vec!["TERMINATED"; count])
    }

    pub fn running(count: usize) -> Self {
        Self::new(&vec!["RUNNING"; count])
    }

    /// One stopped cluster whose zone is `var.zone`, which is declared with this body.
    pub fn with_variable(body: &str) -> Self {
        let fleet = Self::stopped(1);
        fleet.project.replace("main.tf", r#""auto""#, "var.zone");
        fleet.project.write("variables.tf", format!("variable \"zone\" {{\n{body}\n}}\n"));
        fleet
    }

    pub fn address(index: usize) -> String {
        format!("databricks_cluster.c[{index}]")
    }

    /// Asserts that `apply --yes` holds every cluster as unconfirmed, and says each of `words`.
    #[track_caller]
    pub fn is_unconfirmed(&self, flags: &str, words: &[&str]) -> &Self {
        let run = self.project.json(&format!("apply --yes {flags}")).exits(2);
        let run = run.counts(&[("held", self.ids.len())]);
        let finding = &run.findings()[0];
        assert_eq!(finding["risks"], json!(["unconfirmed"]), "{run}");
        for word in words {
            assert!(finding["reason"].as_str().unwrap().contains(word), "no {word:?} in {run}");
        }
        assert!(self.workspace.writes().is_empty());
        self
    }

    /// Asserts that every cluster would be repaired with no consent to a risk.
    #[track_caller]
    pub fn is_confirmed(&self, flags: &str) -> &Self {
        let plan = self.project.json(&format!("plan {flags}")).exits(0);
        plan.counts(&[("repair", self.ids.len())]);
        self
    }

    /// Each cluster's live zone.
    pub fn zones(&self) -> Vec<Json> {
        let zone = |id: &String| self.workspace.cluster(id)["aws_attributes"]["zone_id"].clone();
        self.ids.iter().map(zone).collect()
    }

    /// How often each cluster has been restarted.
    pub fn restarts(&self) -> Vec<usize> {
        self.ids.iter().map(|id| self.workspace.restarts(id)).collect()
    }
}

/// Running VMs `vm-0`, `vm-1` and so on, which restart automatically against their `main.tf`.
/// The provider block is in `provider.tf`.
pub struct Vms {
    pub project: Project,
    pub google: Server<Google>,
    pub paths: Vec<String>,
    pub state: State,
}

impl Vms {
    pub fn new(count: usize) -> Self {
        let google = Server::start(Google::default()).unwrap();
        let mut state = State::default();
        let add = |index| {
            let path = format!("projects/demo-project/zones/us-east1-b/instances/vm-{index}");
            let vm = google.add(&path, json!({}));
            state.add(&Self::address(index), State::google_attributes(&vm));
            path
        };
        let paths = (0..count).map(add).collect();
        let project = Project::new(&format!(
            r#"resource "google_compute_instance" "vm" {{
  count = {count}
  name  = "vm-${{count.index}}"
  zone  = "us-east1-b"

  scheduling {{
    automatic_restart = false
  }}
}}
"#
        ));
        project.write("provider.tf", google_provider(&google)).write_state(&state);
        Self { project, google, paths, state }
    }

    pub fn address(index: usize) -> String {
        format!("google_compute_instance.vm[{index}]")
    }

    /// Each VM's live `scheduling.automaticRestart`.
    pub fn automatic_restarts(&self) -> Vec<Json> {
        let value =
            |path: &String| self.google.object(path)["scheduling"]["automaticRestart"].clone();
        self.paths.iter().map(value).collect()
    }
}
