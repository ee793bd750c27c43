//! Values that only a kind, or only state, marks as secret.

use serde_json::json;
use tfmend::sim::{Fault, Response, When};

use crate::support::Clusters;

#[test]
fn a_wanted_value_that_comes_from_a_kinds_secret_is_blocked_and_masked() {
    let mut fleet = Clusters::stopped(1);
    let vm = json!({"metadata": {"zone": "MARKER-zone"}});
    fleet.project.write_state(fleet.state.add("google_compute_instance.vm", vm));
    fleet.project.write("vm.tf", "resource \"google_compute_instance\" \"vm\" {}");
    let derived = "lower(google_compute_instance.vm.metadata.zone)";
    fleet.project.replace("main.tf", r#""auto""#, &format!("{derived} == \"\" ? null : \"auto\""));
    for flags in ["", "--playbook databricks-cluster-zone-auto"] {
        let run = fleet.project.json(&format!("apply --yes {flags}")).exits(2).never_says("marker");
        let masked = r#"aws_attributes.zone_id: "(sensitive)" -> "(sensitive)""#;
        assert_eq!(run.changes(&Clusters::address(0)), [masked]);
        assert_eq!(run.finding(&Clusters::address(0))["status"], "blocked");
    }
    assert!(fleet.workspace.writes().is_empty());
}

#[test]
fn an_error_that_quotes_what_only_state_marks_sensitive_is_masked() {
    for (request, command) in [(When::get("clusters/get"), "plan"), (When::write(), "apply --yes")]
    {
        let fleet = Clusters::stopped(1);
        let mut state = fleet.state.document();
        let instance = &mut state["resources"][0]["instances"][0];
        instance["attributes"]["tags"] = json!([{"key": "marker-key", "open": "plain"}]);
        instance["sensitive_attributes"] = json!([[
            {"type": "get_attr", "value": "tags"},
            {"type": "index", "value": {"value": 0, "type": "number"}},
            {"type": "get_attr", "value": "key"},
        ]]);
        fleet.project.write("terraform.tfstate", state.to_string());
        let refusal = json!({"error_code": "BAD", "message": "marker-key is not plain"});
        fleet.workspace.inject(request, Fault::Answer(Response::json(400, refusal)));
        fleet.project.run(command).exits(1).says("*** is not plain").never_says("marker");
        assert!(!fleet.project.journals().contains("marker"));
    }
}
