//! Playbooks and fleet files in format 1. The files are frozen: they stand for those that users
//! already have. The saved plan and the journal beside them are opened in `saved.rs` and `runs.rs`.

use serde_json::json;
use tfmend::sim::Databricks;

use crate::support::{Bundle, Clusters, Project, State};

/// The flags that use the frozen playbook alone, so that no built-in one affects the result.
pub const FROZEN: &str = "--playbook-dir own --playbook frozen-zone";

pub fn add_frozen_playbook(project: &Project) {
    project.write("own/zone.yaml", include_str!("../data/formats/playbook-1.yaml"));
    project.write("own/zone.test.yaml", include_str!("../data/formats/playbook-1.test.yaml"));
}

#[test]
fn a_playbook_of_format_1_passes_its_case_repairs_and_keeps_its_digest() {
    let fleet = Clusters::new(&["TERMINATED", "RUNNING"]);
    add_frozen_playbook(&fleet.project);
    fleet.project.run("playbook check own").exits(0);
    fleet.project.run("playbook test own").exits(0).says("1 passed");
    let run = fleet.project.json(&format!("apply --yes --allow restart {FROZEN}")).exits(0);
    assert_eq!((fleet.zones(), fleet.restarts()), (vec![json!("auto"); 2], vec![0, 1]));
    // Another digest would make every saved plan of a user's own playbook stale.
    assert_eq!(
        run.json()["playbooks"][0]["digest"],
        "7918a8d52231bd2a8475c6cce959b0c8e0f7d03db683d962af20b204a77ca30e"
    );
}

#[test]
fn a_fleet_file_of_format_1_gives_each_root_its_inputs() {
    const CONFIG: &str = r#"
variable "zone" {}
resource "databricks_cluster" "c" {
  aws_attributes { zone_id = var.zone }
}
"#;
    let (Bundle { workspace, summary, .. }, mut project) = (Bundle::default(), Project::default());
    project.write("tfmend.yaml", include_str!("../data/formats/fleet-1.yaml"));
    add_frozen_playbook(&project);
    project.write("teams/etl/main.tf", CONFIG).write("platform/main.tf", CONFIG);
    project.write("platform/backend.tf", "terraform {\n  backend \"local\" {}\n}\n");
    project.write("bundles/etl.json", summary.to_string());
    let mut profiles = String::new();
    for each in ["dev", "prod"] {
        project.write(format!("platform/env/{each}.tfvars"), "zone = \"auto\"\n");
        profiles += &format!("[{each}]\nhost={}\ntoken={}\n", workspace.url(), Databricks::TOKEN);
    }
    project.write(project.home().join(".databrickscfg"), profiles);
    project.env("DATABRICKS_HOST", workspace.url()).env("DATABRICKS_TOKEN", Databricks::TOKEN);
    let states = [
        ("teams/etl", "teams/etl/terraform.tfstate.d/blue/terraform.tfstate"),
        ("platform@dev", "platform/env/dev.tfstate"),
        ("platform@prod", "platform/env/prod.tfstate"),
    ];
    for (_, path) in states {
        let id = workspace.add_cluster(json!({"aws_attributes": {"zone_id": "us-east-1a"}}));
        let mut state = State::default();
        state.add("databricks_cluster.c", workspace.cluster_attributes(&id));
        project.write(path, state.document().to_string());
    }

    let plan = project.json(&format!("plan {FROZEN}")).exits(0);
    let plan = plan.counts(&[("repair", 3), ("skipped", 1)]);
    let roots = plan.json()["roots"].as_array().unwrap();
    for (root, (name, state)) in roots.iter().zip(states) {
        assert_eq!(root["name"], name);
        assert_eq!(root["state"].as_str().unwrap().replace('\\', "/"), state);
    }
    assert_eq!(
        [&roots[0]["env"], &roots[3]["name"]],
        [&json!(["TEAM"]), &json!("bundles/etl.json")]
    );
    project.run(&format!("plan {FROZEN} --root platform@dev")).says("profile dev");
}
