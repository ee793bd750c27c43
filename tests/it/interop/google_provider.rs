//! Real Terraform with google provider 6.7.0, before and after a repair.

use serde_json::json;
use tfmend::sim::{Fault, Google, Server, When};

use super::terraform::Terraform;

const GROUP: &str = "projects/demo-project/regions/us-east1/instanceGroupManagers/example-rmig";
const VM: &str = "projects/demo-project/zones/us-east1-b/instances/example-vm";

fn provider(google: &Server<Google>) -> String {
    format!(
        r#"
        terraform {{
          required_providers {{
            google = {{ source = "hashicorp/google", version = "6.7.0" }}
          }}
        }}
        provider "google" {{
          project                 = "demo-project"
          region                  = "us-east1"
          access_token            = "{}"
          compute_custom_endpoint = "{}"
        }}"#,
        Google::TOKEN,
        google.compute_endpoint(),
    )
}

fn group(google: &Server<Google>, shape: &str) -> String {
    let provider = provider(google);
    format!(
        r#"{provider}
        resource "google_compute_region_instance_group_manager" "example" {{
          name                             = "example-rmig"
          base_instance_name               = "instance"
          target_size                      = 30
          distribution_policy_target_shape = "{shape}"
          update_policy {{
            type                         = "PROACTIVE"
            minimal_action               = "REFRESH"
            instance_redistribution_type = "NONE"
            max_unavailable_fixed        = 3
          }}
          version {{
            instance_template = "projects/demo-project/global/instanceTemplates/example"
          }}
        }}
        "#
    )
}

fn vm(google: &Server<Google>, automatic_restart: bool) -> String {
    let provider = provider(google);
    format!(
        r#"{provider}
        resource "google_compute_instance" "example" {{
          name         = "example-vm"
          machine_type = "n2-standard-8"
          zone         = "us-east1-b"
          boot_disk {{
            initialize_params {{
              image = "debian-cloud/debian-11"
            }}
          }}
          network_interface {{
            network = "default"
          }}
          scheduling {{
            automatic_restart = {automatic_restart}
          }}
        }}
        "#
    )
}

/// The resource differs for Terraform, and one write from tfmend settles that.
#[track_caller]
fn repair_in_one_write(terraform: &Terraform, google: &Server<Google>) {
    terraform.run(&["plan", "-detailed-exitcode"], 2);
    google.clear_log();
    let home = tempfile::TempDir::new().unwrap();
    let mut tfmend = std::process::Command::new(env!("CARGO_BIN_EXE_tfmend"));
    tfmend.env_clear().env("TFMEND_HOME", home.path()).current_dir(terraform.root());
    super::tool::run(tfmend.args(["apply", "--yes"]), 0);
    assert_eq!(google.writes().len(), 1);
    terraform.run(&["plan", "-detailed-exitcode"], 0);
}

/// hashicorp/terraform-provider-google#19891
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn a_group_shape_that_the_provider_cannot_change_is_repaired() {
    let google = Server::start(Google::default()).unwrap();
    let terraform = Terraform::init("google-6.7.0", google.url(), &group(&google, "EVEN"));
    terraform.run(&["apply", "-auto-approve"], 0);
    terraform.run(&["plan", "-detailed-exitcode"], 0);
    let mut expected = google.object(GROUP);

    terraform.configure(&group(&google, "BALANCED"));
    let refusal = terraform.run(&["apply", "-auto-approve"], 1).stderr;
    let refusal = refusal.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(refusal.contains("Error 400"), "{refusal}");
    assert!(refusal.contains("Zone configuration is immutable"), "{refusal}");
    assert_eq!(google.object(GROUP), expected);

    repair_in_one_write(&terraform, &google);

    let repaired = google.object(GROUP);
    expected["distributionPolicy"]["targetShape"] = json!("BALANCED");
    expected["fingerprint"] = repaired["fingerprint"].clone();
    assert_eq!(repaired, expected);
}

/// hashicorp/terraform-provider-google#1775. This provider sends the value, so the cloud drops it.
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn an_automatic_restart_that_apply_left_on_is_repaired() {
    let google = Server::start(Google::default()).unwrap();
    let terraform = Terraform::init("google-6.7.0", google.url(), &vm(&google, true));
    terraform.run(&["apply", "-auto-approve"], 0);
    let mut expected = google.object(VM);

    google.inject(When::write().once(), Fault::Ignore);
    terraform.configure(&vm(&google, false));
    terraform.run(&["apply", "-auto-approve"], 0);
    assert_eq!(google.object(VM), expected);

    repair_in_one_write(&terraform, &google);

    let repaired = google.object(VM);
    expected["scheduling"]["automaticRestart"] = json!(false);
    expected["fingerprint"] = repaired["fingerprint"].clone();
    assert_eq!(repaired, expected);
}
