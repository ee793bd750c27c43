//! Writes Terraform state, version 4, for simulated objects.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::json::{set, text};
use super::{Databricks, Server};

/// The instances that Terraform has recorded.
#[derive(Clone, Default)]
pub struct State {
    /// Each resource's instances, by module and by address within it.
    resources: BTreeMap<(String, String), Vec<Json>>,
}

impl State {
    /// Records the instance at an address such as `module.m["a"].data.type.name[0]`.
    pub fn add(&mut self, address: &str, attributes: Json) -> &mut Self {
        let steps = steps(address);
        let calls = steps.chunks(2).take_while(|pair| pair.first() == Some(&"module")).count();
        let (module, resource) = steps.split_at((2 * calls).min(steps.len()));
        let resource = resource.join(".");
        let (resource, key) = resource.split_once('[').unwrap_or((&resource, ""));

        let mut instance = json!({"schema_version": 0, "attributes": attributes});
        let key = key.strip_suffix(']').and_then(|key| key.parse::<Json>().ok());
        set(&mut instance, "index_key", key);
        self.resources.entry((module.join("."), resource.to_owned())).or_default().push(instance);
        self
    }

    /// The contents of `terraform.tfstate`.
    pub fn document(&self) -> Json {
        let resources = self.resources.iter().map(|((module, address), instances)| {
            let (mode, address) =
                address.strip_prefix("data.").map_or(("managed", &**address), |it| ("data", it));
            let (r#type, name) = address.split_once('.').unwrap_or_default();
            let mut resource = json!({
                "mode": mode,
                "type": r#type,
                "name": name,
                "provider": provider(r#type),
                "instances": instances,
            });
            set(&mut resource, "module", (!module.is_empty()).then_some(module.as_str()));
            resource
        });
        json!({
            "version": 4,
            "terraform_version": "1.9.8",
            "serial": 1,
            "lineage": "5d1f0c1e-7a44-4b6e-9d53-0c8f6a2b9e17",
            "outputs": {},
            "resources": resources.collect::<Json>(),
        })
    }

    /// The attributes that identify a Compute object, given as the API reports it.
    pub fn google_attributes(object: &Json) -> Json {
        let link = text(object, "selfLink");
        let path = link.find("projects/").and_then(|start| link.get(start..)).unwrap_or(link);
        let step = |index| path.split('/').nth(index).unwrap_or_default();
        let mut attributes =
            json!({"id": path, "self_link": link, "project": step(1), "name": object["name"]});
        set(&mut attributes, step(2).trim_end_matches('s'), step(3));
        match step(4) {
            "instances" => set(&mut attributes, "instance_id", text(object, "id")),
            // The provider keeps this id as a number.
            _ => {
                let id = text(object, "id").parse::<u64>().ok();
                set(&mut attributes, "instance_group_manager_id", id);
            }
        }
        attributes
    }
}

impl Server<Databricks> {
    /// The attributes that identify a cluster in state.
    pub fn cluster_attributes(&self, id: &str) -> Json {
        json!({
            "id": id,
            "cluster_id": id,
            "cluster_name": self.cluster(id)["cluster_name"],
            "url": format!("{}/#setting/clusters/{id}/configuration", self.url()),
        })
    }

    /// The attributes that identify a job in state.
    pub fn job_attributes(&self, id: u64) -> Json {
        let settings = &self.job(id)["settings"];
        json!({
            "id": id.to_string(),
            "name": settings["name"],
            "format": settings["format"],
            "new_cluster": Vec::from_iter(settings.get("new_cluster")),
            "url": format!("{}/#job/{id}", self.url()),
        })
    }
}

/// Splits at the dots that are outside quotes.
fn steps(address: &str) -> Vec<&str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_separator = |c| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == '.' && !is_quoted
    };
    address.split(is_separator).collect()
}

fn provider(resource_type: &str) -> String {
    let name = resource_type.split('_').next().unwrap_or_default();
    let owner = if name == "databricks" { name } else { "hashicorp" };
    format!("provider[\"registry.terraform.io/{owner}/{name}\"]")
}
