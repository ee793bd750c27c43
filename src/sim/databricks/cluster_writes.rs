//! `clusters/update` and `clusters/edit`, the restart that follows them, and `clusters/resize`.

use serde_json::{Value as Json, json};

use super::{Cluster, Databricks, Event, error, invalid};
use crate::sim::json::{at, entries, fill, merged, set, take, text};
use crate::sim::message::Answer;
use crate::sim::{Response, Twist};

/// Settings that a mask may reach into.
const BLOCKS: &[&str] = &[
    "autoscale",
    "aws_attributes",
    "azure_attributes",
    "cluster_log_conf",
    "docker_image",
    "driver_node_type_flexibility",
    "gcp_attributes",
    "worker_node_type_flexibility",
    "workload_type",
];

/// Scalars, lists and maps, which a mask can only name whole.
const LEAVES: &[&str] = &[
    "autotermination_minutes",
    "cluster_name",
    "custom_tags",
    "data_security_mode",
    "dependency_mode",
    "driver_instance_pool_id",
    "driver_node_type_id",
    "enable_elastic_disk",
    "enable_local_disk_encryption",
    "init_scripts",
    "instance_pool_id",
    "is_single_node",
    "kind",
    "node_type_id",
    "num_workers",
    "policy_id",
    "remote_disk_throughput",
    "runtime_engine",
    "single_user_name",
    "spark_conf",
    "spark_env_vars",
    "spark_version",
    "ssh_public_keys",
    "total_initial_remote_disk_size",
    "use_ml_runtime",
];

/// What a pool decides for its clusters.
const POOL_OWNED: [&str; 3] =
    ["aws_attributes.zone_id", "gcp_attributes.zone_id", "gcp_attributes.local_ssd_count"];

impl Databricks {
    /// Changes the masked fields. One that is masked but not sent is deleted.
    pub(super) fn update_cluster(&mut self, body: &Json, twist: &Twist) -> Answer {
        let id = text(body, "cluster_id");
        let mut settings = self.editable(id)?.settings.clone();
        match text(body, "update_mask") {
            "" => return Err(invalid("Missing required field: update_mask")),
            "*" => settings = writable_part(&body["cluster"]),
            mask => {
                for path in mask.split(',') {
                    if !is_maskable(path) {
                        return Err(invalid(&format!("Invalid path in update_mask: '{path}'")));
                    }
                    set(&mut settings, path, at(&body["cluster"], path).clone());
                }
            }
        }
        self.accept_edit(id, settings, twist)
    }

    /// Replaces every setting. One that is not sent is lost.
    pub(super) fn replace_cluster(&mut self, body: &Json, twist: &Twist) -> Answer {
        let id = text(body, "cluster_id");
        self.editable(id)?;
        size_in(body)?;
        let mut settings = writable_part(body);
        let use_defaults = body["apply_policy_default_values"].clone();
        set(&mut settings, "apply_policy_default_values", use_defaults);
        self.accept_edit(id, settings, twist)
    }

    /// Changes the size of a running cluster, with no restart.
    pub(super) fn resize_cluster(&mut self, body: &Json, twist: &Twist) -> Answer {
        let id = text(body, "cluster_id");
        let state = self.editable(id)?.state();
        if state != "RUNNING" {
            return Err(unexpected_state(id, state));
        }
        let size = twist.also.iter().fold(size_in(body)?, merged);
        if !twist.ignore {
            self.timeline.schedule(twist.delay, Event::ResizeBegins { id: id.to_owned(), size });
        }
        Ok(json!({}))
    }

    pub(super) fn begin_resize(&mut self, id: String, size: &Json) {
        let Some(cluster) = self.cluster_mut(&id) else { return };
        cluster.patch(&json!({"state": "RESIZING", "autoscale": null, "num_workers": null}));
        cluster.patch(size);
        self.timeline.schedule(self.restart_time, Event::ResizeEnds { id });
    }

    pub(super) fn end_resize(&mut self, id: &str) {
        if let Some(cluster) = self.cluster_mut(id).filter(|it| it.state() == "RESIZING") {
            cluster.patch(&json!({"state": "RUNNING"}));
        }
    }

    fn editable(&self, id: &str) -> Result<&Cluster, Response> {
        let cluster = self.find_cluster(id)?;
        if cluster.status["cluster_source"] == "JOB" {
            return Err(invalid(&format!("Cannot edit cluster {id} created by JobLauncher")));
        }
        match cluster.state() {
            "RUNNING" | "TERMINATED" => Ok(cluster),
            state => Err(unexpected_state(id, state)),
        }
    }

    fn accept_edit(&mut self, id: &str, mut settings: Json, twist: &Twist) -> Answer {
        validate(&settings)?;
        self.enforce_policy(&mut settings)?;
        // The real reaction is undocumented. This is the one that is hardest to notice.
        if !settings["instance_pool_id"].is_null() {
            let current = &self.find_cluster(id)?.settings;
            for path in POOL_OWNED {
                set(&mut settings, path, at(current, path).clone());
            }
        }
        if !twist.ignore {
            let settings = twist.also.iter().fold(settings, merged);
            let (id, fail_restart) = (id.to_owned(), twist.fail_restart);
            self.timeline
                .schedule(twist.delay, Event::ClusterEdited { id, settings, fail_restart });
        }
        Ok(json!({}))
    }

    /// Fixed values fill what is omitted, and refuse what differs.
    fn enforce_policy(&self, settings: &mut Json) -> Result<(), Response> {
        let Some(policy) = self.policies.get(text(settings, "policy_id")) else { return Ok(()) };
        let mut violations = Vec::new();
        for (path, rule) in entries(policy).filter(|(_, rule)| rule["type"] == "fixed") {
            fill(settings, path, rule["value"].clone());
            let (fixed, sent) = (&rule["value"], at(settings, path));
            if fixed != sent {
                let (fixed, sent) = (unquoted(fixed), unquoted(sent));
                violations.push(format!(
                    "Validation failed for {path}, the value must be {fixed} (is \"{sent}\")"
                ));
            }
        }
        if violations.is_empty() { Ok(()) } else { Err(invalid(&violations.join("; "))) }
    }

    pub(super) fn land_cluster_edit(&mut self, id: String, settings: Json, fails: bool) {
        let Some(cluster) = self.cluster_mut(&id) else { return };
        cluster.settings = json!({});
        cluster.patch(&settings);
        cluster.lacks_spec = false;
        take(&mut cluster.status, "spec");
        if cluster.state() == "RUNNING" {
            cluster.restarts += 1;
            self.timeline.schedule(self.restart_lag, Event::RestartBegins { id, fails });
        }
    }

    pub(super) fn begin_restart(&mut self, id: String, fails: bool) {
        let Some(cluster) = self.cluster_mut(&id) else { return };
        if cluster.state() == "RUNNING" {
            cluster.patch(&json!({"state": "RESTARTING", "state_message": "Starting Spark"}));
            self.timeline.schedule(self.restart_time, Event::RestartEnds { id, fails });
        }
    }

    pub(super) fn end_restart(&mut self, id: &str, fails: bool) {
        let now = self.timeline.millis();
        let outcome = if fails {
            json!({
                "state": "TERMINATED",
                "state_message": "The cloud provider has no capacity for this node type.",
                "terminated_time": now,
                "termination_reason": {"code": "CLOUD_PROVIDER_LAUNCH_FAILURE", "type": "CLOUD_FAILURE"},
            })
        } else {
            json!({
                "state": "RUNNING",
                "state_message": "",
                "last_restarted_time": now,
                "spark_context_id": now,
            })
        };
        if let Some(cluster) = self.cluster_mut(id).filter(|it| it.state() == "RESTARTING") {
            cluster.patch(&outcome);
        }
    }
}

fn unexpected_state(id: &str, state: &str) -> Response {
    error(400, "INVALID_STATE", &format!("Cluster {id} is in unexpected state {state}."))
}

/// The count or the range, of which a request must give one.
fn size_in(body: &Json) -> Answer {
    match (&body["num_workers"], &body["autoscale"]) {
        (count, Json::Null) if !count.is_null() => Ok(json!({"num_workers": count})),
        (Json::Null, range) if !range.is_null() => Ok(json!({"autoscale": range})),
        _ => Err(invalid("Exactly 1 of num_workers or autoscale must be specified")),
    }
}

fn is_maskable(path: &str) -> bool {
    match path.split_once('.') {
        Some((block, field)) => {
            BLOCKS.contains(&block) && !field.is_empty() && !field.contains(' ')
        }
        None => BLOCKS.contains(&path) || LEAVES.contains(&path),
    }
}

fn writable_part(body: &Json) -> Json {
    let writable = entries(body).filter(|(key, _)| is_maskable(key));
    writable.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn validate(settings: &Json) -> Result<(), Response> {
    if text(settings, "spark_version").is_empty() {
        return Err(invalid("Missing required field: spark_version"));
    }
    if !settings["instance_pool_id"].is_null() && !settings["node_type_id"].is_null() {
        return Err(invalid("The field 'node_type_id' cannot be supplied with an instance pool."));
    }
    if at(settings, "aws_attributes.ebs_volume_iops") == 0 {
        return Err(invalid("ebs_volume_iops is out of range"));
    }
    Ok(())
}

fn unquoted(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
