//! Instances: `insert` and `setScheduling`, and the look-ups that Terraform makes around them.

use serde_json::{Value as Json, json};

use super::operations::Change;
use super::{Google, SchedulingMode, error, invalid, last_segment, link, parent};
use crate::sim::Response;
use crate::sim::json::{entries, fill, items, items_mut, merged, set, take, text};

/// What cannot change on a VM that is not stopped, and how refusals name it.
const NEEDS_STOP: [(&str, &str); 6] = [
    ("preemptible", "Preemptibility"),
    ("provisioningModel", "Provisioning model"),
    ("nodeAffinities", "Node affinities"),
    ("minNodeCpus", "minNodeCpus"),
    ("maxRunDuration", "Max run duration"),
    ("terminationTime", "Termination time"),
];

const EMPTY_FINGERPRINT: &str = "42WmSpB8rSM=";

impl Google {
    pub(super) fn insert_instance(
        &mut self,
        collection: &str,
        body: &Json,
    ) -> Result<Change, Response> {
        let target = self.vacant_path(collection, body)?;
        let mut fields = self.new_instance(&target, body);
        check_combination(&fields["scheduling"], &fields)?;
        take(&mut fields, "params");
        for (index, disk) in items_mut(&mut fields, "disks").iter_mut().enumerate() {
            self.attach_disk(&target, index, disk);
        }
        for (index, interface) in items_mut(&mut fields, "networkInterfaces").iter_mut().enumerate()
        {
            fill(interface, "name", format!("nic{index}"));
            set(interface, "network", interface["network"].as_str().map(link));
        }
        Ok(Change { method: "insert", target, fields })
    }

    /// `fields`, with what the server adds to an instance.
    pub(super) fn new_instance(&mut self, path: &str, fields: &Json) -> Json {
        let defaults = json!({
            "status": "RUNNING",
            "machineType": format!("{}/machineTypes/n2-standard-8", parent(parent(path))),
            "cpuPlatform": "Intel Cascade Lake",
            "labelFingerprint": EMPTY_FINGERPRINT,
            "metadata": {"fingerprint": EMPTY_FINGERPRINT},
            "tags": {"fingerprint": EMPTY_FINGERPRINT},
        });
        let mut instance = merged(merged(self.identity(path, "instance"), &defaults), fields);
        let machine_type = link(text(&instance, "machineType"));
        set(&mut instance, "machineType", machine_type);
        set(&mut instance, "scheduling", tidy(&fields["scheduling"]));
        instance
    }

    fn attach_disk(&mut self, instance: &str, index: usize, disk: &mut Json) {
        fill(disk, "deviceName", format!("persistent-disk-{index}"));
        fill(disk, "type", "PERSISTENT");
        let wanted = take(disk, "initializeParams");
        if wanted.is_null() {
            return;
        }
        let zone = parent(parent(instance));
        let suffix = if index == 0 { String::new() } else { format!("-{index}") };
        let path = format!("{zone}/disks/{}{suffix}", last_segment(instance));
        let details = json!({
            "sizeGb": wanted["diskSizeGb"].as_str().unwrap_or("10"),
            "type": link(&format!("{zone}/diskTypes/pd-standard")),
            "sourceImage": wanted["sourceImage"].as_str().map(link),
        });
        let created = merged(self.identity(&path, "disk"), &details);
        set(disk, "source", link(&path));
        self.objects.insert(path, created);
    }

    pub(super) fn set_scheduling(&self, path: &str, body: &Json) -> Result<Change, Response> {
        let instance = self.find(path)?;
        let current = &instance["scheduling"];
        let mut scheduling = match self.scheduling_mode {
            SchedulingMode::Merge => current.clone(),
            SchedulingMode::Replace => json!({}),
        };
        for (field, value) in entries(body).filter(|(_, value)| *value != "") {
            set(&mut scheduling, field, value.clone());
        }
        let scheduling = tidy(&scheduling);
        if instance["status"] != "TERMINATED" {
            check_live_change(current, &scheduling)?;
        }
        check_combination(&scheduling, instance)?;
        let fields = json!({"scheduling": scheduling});
        Ok(Change { method: "setScheduling", target: path.to_owned(), fields })
    }
}

/// Every zone exists.
pub(super) fn zone(project: &str, name: &str) -> Json {
    let region = name.rsplit_once('-').map_or(name, |(region, _)| region);
    json!({
        "kind": "compute#zone",
        "name": name,
        "status": "UP",
        "region": link(&format!("projects/{project}/regions/{region}")),
        "selfLink": link(&format!("projects/{project}/zones/{name}")),
    })
}

/// Every image exists.
pub(super) fn image(path: &str, name: &str) -> Json {
    json!({"kind": "compute#image", "name": name, "status": "READY", "selfLink": link(path)})
}

/// Drops the `""` and `[null]` that Terraform sends for unset fields, and fills in defaults.
fn tidy(scheduling: &Json) -> Json {
    let is_unset = |value: &Json| {
        value.is_null()
            || value == ""
            || value.as_array().is_some_and(|list| list.iter().all(Json::is_null))
    };
    let stated = entries(scheduling).filter(|(_, value)| !is_unset(value));
    let mut tidy: Json = stated.map(|(key, value)| (key.clone(), value.clone())).collect();
    // Terraform also puts a null before the real affinities.
    if let Some(affinities) = tidy.get_mut("nodeAffinities").and_then(Json::as_array_mut) {
        affinities.retain(|affinity| !affinity.is_null());
    }
    let is_spot = tidy["provisioningModel"] == "SPOT";
    fill(&mut tidy, "preemptible", is_spot);
    let preemptible = tidy["preemptible"] == true;
    fill(&mut tidy, "automaticRestart", !preemptible);
    fill(&mut tidy, "onHostMaintenance", if preemptible { "TERMINATE" } else { "MIGRATE" });
    if !preemptible {
        fill(&mut tidy, "provisioningModel", "STANDARD");
    }
    tidy
}

fn check_live_change(current: &Json, wanted: &Json) -> Result<(), Response> {
    let changed = NEEDS_STOP.iter().find(|(field, _)| current[field] != wanted[field]);
    // A running VM with a run limit refuses even its own unchanged scheduling.
    let limited = (!current["maxRunDuration"].is_null()).then_some("Termination time");
    match changed.map(|(_, name)| *name).or(limited) {
        Some(name) => {
            let message = format!("{name} cannot be changed while the instance is running.");
            Err(error(400, "badRequest", &message))
        }
        None => Ok(()),
    }
}

fn check_combination(scheduling: &Json, instance: &Json) -> Result<(), Response> {
    let preemptible = scheduling["preemptible"] == true;
    let migrates = scheduling["onHostMaintenance"] == "MIGRATE";
    let is_e2 = last_segment(text(instance, "machineType")).starts_with("e2-");
    let refusal = if preemptible && scheduling["automaticRestart"] == true {
        "Scheduling must have preemptible be false when AutomaticRestart is true."
    } else if preemptible && scheduling["provisioningModel"] == "STANDARD" {
        "For preemptible, only allowed provisioning_model value is SPOT."
    } else if preemptible && migrates {
        "Scheduling must have preemptible be false when OnHostMaintenance isn't TERMINATE."
    } else if migrates && !items(instance, "guestAccelerators").is_empty() {
        "Instances with guest accelerators do not support live migration."
    } else if is_e2 && !preemptible && !migrates {
        "e2 instances do not support onHostMaintenance=TERMINATE unless they are preemptible."
    } else {
        return Ok(());
    };
    Err(invalid(refusal))
}
