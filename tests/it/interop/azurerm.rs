//! Real Terraform with azurerm 3.62.1, before and after a repair.

use tfmend::sim::{Azure, Server};

use super::terraform::Terraform;
use crate::azure::connect;
use crate::support::Project;

/// hashicorp/terraform-provider-azurerm#26244
#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn a_service_that_the_provider_would_replace_gains_its_region_in_place() {
    let azure = Server::start_tls(Azure::default()).unwrap();
    let mut project = Project::copy_of("examples/azure-apim-zones");
    connect(&mut project, &azure);
    project.env("ARM_USE_CLI", false);
    project.env("ARM_SKIP_PROVIDER_REGISTRATION", true);
    project.env("ARM_PROVIDER_ENHANCED_VALIDATION", false);
    let with_region = project.read("main.tf");
    let (without_region, _) = with_region.split_once("  # This block is new.").unwrap();
    project.write("main.tf", format!("{without_region}}}\n"));
    let terraform = Terraform::init(project, "azurerm-3.62.1", azure.url());
    terraform.run("apply -auto-approve").exits(0);
    azure.clear_log();

    let project = &terraform.project;
    project.write("main.tf", with_region);
    terraform.run("plan -detailed-exitcode").exits(2).says("must be replaced");

    project.json("apply --yes").exits(2).counts(&[("held", 1)]);
    assert!(azure.writes().is_empty());
    project.json("apply --yes --allow cost").exits(0).outcomes(&[("repaired", 1)]);

    terraform.run("plan -detailed-exitcode").exits(0);
    project.json("apply --yes --allow cost").exits(0).counts(&[("in_sync", 1)]);
    assert_eq!(azure.writes().len(), 1);
    // What the playbook's note warns of.
    terraform.run("plan -refresh=false").exits(0).says("must be replaced");
}
