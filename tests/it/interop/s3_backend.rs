//! State that real Terraform wrote to S3, on moto.

use serde_json::json;

use super::moto::Moto;
use super::tool;
use crate::support::{Output, Project, Vms};

const BACKEND: &str = r#"terraform {
  backend "s3" {
    bucket         = "states"
    key            = "dev/app.tfstate"
    region         = "us-east-1"
    use_path_style = true
    assume_role    = { role_arn = "arn:aws:iam::123456789012:role/state" }
  }
}
"#;

/// Runs Terraform in a directory that has the backend and no providers.
fn terraform(project: &Project, arguments: &str) -> Output {
    let mut command = tool::command("terraform", "terraform", project);
    command.current_dir(project.dir().join("writer")).envs(project.variables());
    command.envs([("CHECKPOINT_DISABLE", "1"), ("AWS_EC2_METADATA_DISABLED", "true")]);
    Output::from(command.args(arguments.split(' ')).output().unwrap()).exits(0)
}

/// A VM whose state Terraform has put in the workspace `blue`, under the key `prod/app.tfstate`.
fn pushed(moto: &mut Moto, backend: &str) -> Vms {
    let mut fleet = Vms::new(1);
    moto.call("s3", "create_bucket", json!({"Bucket": "states"}));
    moto.sign_in(&mut fleet.project);
    let project = &fleet.project;
    project.write("backend.tf", backend).write("writer/backend.tf", backend);
    terraform(project, "init -backend-config=key=prod/app.tfstate");
    terraform(project, "workspace new blue");
    terraform(project, "state push -force ../terraform.tfstate");
    project.write("terraform.tfstate", "a leftover that must not be read");
    fleet
}

#[test]
#[ignore = "needs Terraform and moto: run scripts/interop"]
fn a_resource_is_repaired_through_state_in_s3() {
    let mut moto = Moto::start();
    let mut fleet = pushed(&mut moto, BACKEND);
    let prod = "--backend-config key=prod/app.tfstate --workspace blue";
    let url = "s3://states/env:/blue/prod/app.tfstate";

    fleet
        .project
        .run("plan")
        .exits(1)
        .says("There is no state")
        .says("s3://states/dev/app.tfstate");
    let run = fleet.project.json(&format!("apply --yes {prod}")).exits(0);
    run.outcomes(&[("repaired", 1)]).says(url);
    assert_eq!(fleet.automatic_restarts(), [false]);

    // What `init` recorded overrides the block that it saw, and no other.
    fleet.project.env("TF_DATA_DIR", "writer/.terraform");
    fleet.project.json("plan").exits(0).counts(&[("in_sync", 1)]).says(url);
    fleet.project.replace("backend.tf", "dev/", "test/");
    fleet.project.run("plan").exits(1).says("key differs");

    let [id, secret] = moto.check_signatures();
    fleet.project.env("TF_DATA_DIR", "").env("AWS_ACCESS_KEY_ID", id).replace(
        "backend.tf",
        "assume_role",
        "#",
    );
    fleet.project.run(&format!("plan {prod}")).exits(1).says("SignatureDoesNotMatch");
    fleet.project.env("AWS_SECRET_ACCESS_KEY", secret);
    fleet.project.json(&format!("plan {prod}")).exits(0).counts(&[("in_sync", 1)]);
}

#[test]
#[ignore = "needs Terraform and moto: run scripts/interop"]
fn real_terraform_pulls_what_is_not_read_directly() {
    let mut moto = Moto::start();
    let backend = BACKEND.replace("use_path_style", "insecure = true\nuse_path_style");
    let mut fleet = pushed(&mut moto, &backend);
    let path = tool::installed("terraform").join("bin");
    fleet.project.env("TF_DATA_DIR", "writer/.terraform").env("PATH", path.display());
    let before = fleet.project.files();

    fleet.project.json("plan").exits(0).counts(&[("repair", 1)]).says("terraform state pull");
    fleet.project.run("plan --workspace bleu").exits(1).says("no workspace bleu");
    assert_eq!(fleet.project.files(), before);
}
