//! One cluster: what was asked for, and how the API reports it.

use serde_json::{Value as Json, json};

use super::{Databricks, ZoneReadBack};
use crate::sim::json::{at, entries, fill, merged, set, take, text};

/// What only the server sets, and `is_pinned`, which no response shows.
const STATUS_FIELDS: &[&str] = &[
    "cluster_cores",
    "cluster_id",
    "cluster_log_status",
    "cluster_memory_mb",
    "cluster_source",
    "creator_user_name",
    "default_tags",
    "driver",
    "executors",
    "is_pinned",
    "jdbc_port",
    "last_restarted_time",
    "last_state_loss_time",
    "spark_context_id",
    "spec",
    "start_time",
    "state",
    "state_message",
    "terminated_time",
    "termination_reason",
];

pub(super) const DEFAULT_NODE_TYPE: &str = "m5.xlarge";

#[derive(Default)]
pub(super) struct Cluster {
    /// What the last create or edit asked for.
    pub settings: Json,
    pub status: Json,
    /// Old clusters report no `spec` until they are edited.
    pub lacks_spec: bool,
    pub restarts: usize,
}

impl Cluster {
    /// Applies a merge patch shaped like a get response.
    pub fn patch(&mut self, patch: &Json) {
        for (key, value) in entries(patch) {
            let is_status = STATUS_FIELDS.contains(&key.as_str());
            let half = if is_status { &mut self.status } else { &mut self.settings };
            json_patch::merge(half, &json!({key: value}));
        }
        if let Some(spec) = patch.get("spec") {
            self.lacks_spec = spec.is_null();
        }
    }

    pub fn state(&self) -> &str {
        text(&self.status, "state")
    }

    pub fn is_pinned(&self) -> bool {
        self.status["is_pinned"] == true
    }

    /// The effective values at the top level, and the requested ones under `spec`.
    pub fn document(&self, zone: ZoneReadBack) -> Json {
        let mut document = merged(self.effective(zone), &self.status);
        take(&mut document, "is_pinned");
        if !self.lacks_spec {
            fill(&mut document, "spec", self.settings.clone());
        }
        document
    }

    fn effective(&self, zone: ZoneReadBack) -> Json {
        let mut values = self.settings.clone();
        take(&mut values, "apply_policy_default_values");
        // A pool-backed cluster reports its pool's node type.
        fill(&mut values, "node_type_id", DEFAULT_NODE_TYPE);
        let node_type = values["node_type_id"].clone();
        fill(&mut values, "driver_node_type_id", node_type);
        if values["gcp_attributes"].is_object() {
            fill(&mut values, "gcp_attributes.first_on_demand", 1);
            fill(&mut values, "gcp_attributes.use_preemptible_executors", false);
        }
        if zone == ZoneReadBack::Chosen && at(&values, "aws_attributes.zone_id") == "auto" {
            set(&mut values, "aws_attributes.zone_id", Databricks::CHOSEN_ZONE);
        }
        match text(&self.settings, "data_security_mode") {
            "DATA_SECURITY_MODE_DEDICATED" => set(&mut values, "data_security_mode", "SINGLE_USER"),
            "DATA_SECURITY_MODE_STANDARD" | "DATA_SECURITY_MODE_AUTO" => {
                set(&mut values, "data_security_mode", "USER_ISOLATION");
            }
            _ => {}
        }
        values
    }
}
