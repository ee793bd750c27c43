//! Real Terraform with google provider 6.7.0, before and after a repair.

use serde_json::{Value as Json, json};
use tfmend::sim::{Fault, Google, Server, When};

use super::terraform::Terraform;
use crate::support::{Project, differences, google_provider};

const GROUP: &str = "projects/demo-project/regions/us-east1/instanceGroupManagers/example-rmig";
const GROUP_CONFIG: &str = r#"
resource "google_compute_region_instance_group_manager" "example" {
  name                             = "example-rmig"
  region                           = "us-east1"
  base_instance_name               = "instance"
  target_size                      = 30
  distribution_policy_target_shape = "EVEN"
  update_policy {
    type                         = "PROACTIVE"
    minimal_action               = "REFRESH"
    instance_redistribution_type = "NONE"
    max_unavailable_fixed        = 3
  }
  version {
    instance_template = "projects/demo-project/global/instanceTemplates/example"
  }
}
"#;

const VM: &str = "projects/demo-project/zones/us-east1-b/instances/example-vm";
const VM_CONFIG: &str = r#"
resource "google_compute_instance" "example" {
  name         = "example-vm"
  machine_type = "n2-standard-8"
  zone         = "us-east1-b"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-11"
    }
  }
  network_interface {
    network = "default"
  }
  scheduling {
    automatic_restart = true
  }
}
"#;

const SOLE_TENANT: &str = r#"
    min_node_cpus = 4
    node_affinities {
      key      = "compute.googleapis.com/node-group-name"
      operator = "IN"
      values   = ["example-nodes"]
    }
"#;

const RUN_LIMIT: &str = r#"
    instance_termination_action = "STOP"
    max_run_duration {
      seconds = 3600
    }
"#;

const ATTACHMENT: &str = "projects/demo-project/regions/us-east1/serviceAttachments/example-psc";
const ATTACHMENT_CONFIG: &str = r#"
resource "google_compute_service_attachment" "example" {
  name                  = "example-psc"
  region                = "us-east1"
  connection_preference = "ACCEPT_MANUAL"
  nat_subnets           = ["projects/demo-project/regions/us-east1/subnetworks/nat"]
  target_service        = "projects/demo-project/regions/us-east1/forwardingRules/producer"
  enable_proxy_protocol = true
  consumer_accept_lists {
    project_id_or_num = "111111111111"
    connection_limit  = 4
  }
}
"#;

const VERSIONS: &str = r#"
terraform {
  required_providers {
    google = { source = "hashicorp/google", version = "6.7.0" }
  }
}
"#;

/// Has Terraform create the resources of this `main.tf`.
fn create(config: &str) -> (Server<Google>, Terraform) {
    let google = Server::start(Google::default()).unwrap();
    let project = Project::new(config);
    project.write("versions.tf", VERSIONS).write("provider.tf", google_provider(&google));
    let terraform = Terraform::init(project, "google-6.7.0", google.url());
    terraform.run("apply -auto-approve").exits(0);
    (google, terraform)
}

/// The VM's config, with more in its `scheduling` block.
fn vm_with(scheduling: &str) -> String {
    VM_CONFIG.replace("scheduling {", &format!("scheduling {{{scheduling}"))
}

/// tfmend sends nothing while the VM runs. Its owner then stops it.
#[track_caller]
fn hold_until_stopped(google: &Server<Google>, terraform: &Terraform) {
    google.clear_log();
    terraform.project.json("apply --yes --allow restart").counts(&[("held", 1)]);
    assert_eq!(google.writes().len(), 0);
    google.edit(VM, json!({"status": "TERMINATED"}));
}

/// After one write from tfmend, Terraform's plan is empty and a second run sends none.
#[track_caller]
fn repair_in_one_write(google: &Server<Google>, terraform: &Terraform, apply: &str) {
    google.clear_log();

    terraform.project.json(apply).exits(0).outcomes(&[("repaired", 1)]);

    terraform.run("plan -detailed-exitcode").exits(0);
    terraform.project.json(apply).exits(0).counts(&[("in_sync", 1)]);
    assert_eq!(google.writes().len(), 1);
}

/// hashicorp/terraform-provider-google#19891
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn a_group_shape_that_the_provider_cannot_change_is_repaired() {
    let (google, terraform) = create(GROUP_CONFIG);
    let before = google.object(GROUP);

    terraform.project.replace("main.tf", "EVEN", "BALANCED");
    let refused = terraform.run("apply -auto-approve").exits(1);
    refused.says("Error 400").says("Zone configuration is immutable");
    assert_eq!(google.object(GROUP), before);
    terraform.run("plan -detailed-exitcode").exits(2);

    repair_in_one_write(&google, &terraform, "apply --yes");

    let after = google.object(GROUP);
    assert_eq!(after["distributionPolicy"]["targetShape"], "BALANCED");
    assert_eq!(differences(&before, &after), ["/distributionPolicy/targetShape", "/fingerprint"]);
}

/// hashicorp/terraform-provider-google#1775. Provider 6.7.0 sends the value, so the simulator is
/// told to drop it.
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn an_automatic_restart_that_apply_left_on_is_repaired() {
    let (google, terraform) = create(VM_CONFIG);
    let before = google.object(VM);

    google.inject(When::write().once(), Fault::Ignore);
    terraform.project.replace("main.tf", "automatic_restart = true", "automatic_restart = false");
    terraform.run("apply -auto-approve").exits(0);
    assert_eq!(google.object(VM), before);
    terraform.run("plan -detailed-exitcode").exits(2);

    terraform.project.json("apply --yes").exits(2).says("ordinary pending change");
    repair_in_one_write(&google, &terraform, "apply --yes --allow unconfirmed");

    let after = google.object(VM);
    assert_eq!(after["scheduling"]["automaticRestart"], false);
    assert_eq!(differences(&before, &after), ["/fingerprint", "/scheduling/automaticRestart"]);
}

/// hashicorp/terraform-provider-google#18217, in the silent form that its fix left.
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn a_minimum_of_cpus_that_the_provider_never_sends_is_repaired() {
    let (google, terraform) = create(&vm_with(SOLE_TENANT));

    terraform.project.replace("main.tf", "min_node_cpus = 4", "min_node_cpus = 6");
    terraform.run("apply -auto-approve").exits(0).says("1 changed");
    assert_eq!(google.object(VM)["scheduling"]["minNodeCpus"], 4);

    hold_until_stopped(&google, &terraform);
    let before = google.object(VM);
    repair_in_one_write(&google, &terraform, "apply --yes");

    let after = google.object(VM);
    assert_eq!(after["scheduling"]["minNodeCpus"], 6);
    assert_eq!(differences(&before, &after), ["/fingerprint", "/scheduling/minNodeCpus"]);
}

/// hashicorp/terraform-provider-google#26148
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn a_run_limit_that_would_replace_the_vm_is_set_in_place() {
    let (google, terraform) = create(VM_CONFIG);

    terraform.project.write("main.tf", vm_with(RUN_LIMIT));
    terraform.run("plan -detailed-exitcode").exits(2).says("must be replaced");

    hold_until_stopped(&google, &terraform);
    let before = google.object(VM);
    repair_in_one_write(&google, &terraform, "apply --yes --allow restart");

    let after = google.object(VM);
    assert_eq!(after["scheduling"]["maxRunDuration"], json!({"seconds": "3600"}));
    assert_eq!(
        differences(&before, &after),
        ["/fingerprint", "/scheduling/instanceTerminationAction", "/scheduling/maxRunDuration"]
    );

    terraform.project.json("undo last --yes --allow restart").exits(0);
    assert_eq!(differences(&before, &google.object(VM)), ["/fingerprint"]);
}

/// hashicorp/terraform-provider-google#27513
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn a_connection_limit_that_no_plan_shows_is_repaired() {
    let (google, terraform) = create(ATTACHMENT_CONFIG);
    let before = google.object(ATTACHMENT);

    terraform.project.replace("main.tf", "connection_limit  = 4", "connection_limit  = 8");
    terraform.run("apply -auto-approve").exits(0).says("No changes");
    assert_eq!(google.object(ATTACHMENT), before);

    repair_in_one_write(&google, &terraform, "apply --yes --allow traffic");

    assert_eq!(
        differences(&before, &google.object(ATTACHMENT)),
        ["/consumerAcceptLists/0/connectionLimit", "/fingerprint"]
    );
    // The plan was empty all along, so only state can show that the provider sees the new limit.
    terraform.run("apply -refresh-only -auto-approve").exits(0);
    let state: Json = serde_json::from_str(&terraform.project.read("terraform.tfstate")).unwrap();
    let attributes = &state["resources"][0]["instances"][0]["attributes"];
    assert_eq!(attributes["consumer_accept_lists"][0]["connection_limit"], 8);
}

/// GoogleCloudPlatform/magic-modules#18185
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn a_proxy_protocol_that_apply_left_on_is_repaired() {
    let (google, terraform) = create(ATTACHMENT_CONFIG);

    terraform.project.replace("main.tf", "protocol = true", "protocol = false");
    terraform.run("apply -auto-approve").exits(0).says("1 changed");
    let before = google.object(ATTACHMENT);
    assert_eq!(before["enableProxyProtocol"], true);

    repair_in_one_write(&google, &terraform, "apply --yes --allow traffic");

    let after = google.object(ATTACHMENT);
    assert_eq!(after["enableProxyProtocol"], false);
    assert_eq!(differences(&before, &after), ["/enableProxyProtocol", "/fingerprint"]);
}
