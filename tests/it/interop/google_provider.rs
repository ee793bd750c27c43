//! Real Terraform with google provider 6.7.0, before and after a repair.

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

/// One write from tfmend empties Terraform's plan, and a second run sends none.
#[track_caller]
fn repair_in_one_write(google: &Server<Google>, terraform: &Terraform) {
    terraform.run("plan -detailed-exitcode").exits(2);
    google.clear_log();

    terraform.project.json("apply --yes").exits(0).outcomes(&[("repaired", 1)]);

    terraform.run("plan -detailed-exitcode").exits(0);
    terraform.project.json("apply --yes").exits(0).counts(&[("in_sync", 1)]);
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

    repair_in_one_write(&google, &terraform);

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

    repair_in_one_write(&google, &terraform);

    let after = google.object(VM);
    assert_eq!(after["scheduling"]["automaticRestart"], false);
    assert_eq!(differences(&before, &after), ["/fingerprint", "/scheduling/automaticRestart"]);
}
