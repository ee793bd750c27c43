//! Real Terraform with aws provider 2.30.0 on moto, before and after a repair.

use tfmend::sim::{Aws, Server};

use super::moto::Moto;
use super::terraform::Terraform;
use crate::support::Project;

const CONFIG: &str = r#"
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "2.30.0" }
  }
}

provider "aws" {
  region                  = "us-east-1"
  access_key              = "testing"
  secret_key              = "testing"
  skip_metadata_api_check = true
  skip_get_ec2_platforms  = true
  endpoints {
    apigateway = "MOTO"
    ec2        = "MOTO"
    elb        = "MOTO"
    iam        = "MOTO"
    sts        = "MOTO"
  }
}

resource "aws_api_gateway_rest_api" "api" {
  name = "api"
}

resource "aws_api_gateway_authorizer" "jwt" {
  name           = "jwt"
  rest_api_id    = aws_api_gateway_rest_api.api.id
  authorizer_uri = "arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/jwt/invocations"

  authorizer_result_ttl_in_seconds = 0
}

resource "aws_instance" "db" {
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  root_block_device {
    volume_size = 10
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_lb_target_group" "web" {
  name                 = "web"
  port                 = 80
  protocol             = "HTTP"
  vpc_id               = aws_vpc.main.id
  deregistration_delay = 0
}
"#;

/// hashicorp/terraform-provider-aws#4196, #4035 and #12633, together to save runs of Terraform.
#[test]
#[ignore = "needs Terraform and moto: run scripts/interop"]
fn a_root_disk_grows_in_place_and_two_dropped_zeros_are_set() {
    let (moto, proxy) = (Moto::start(), Server::start(Aws::default()).unwrap());
    let project = Project::new(&CONFIG.replace("MOTO", &moto.url));
    let terraform =
        Terraform::with_bare_provider(project, "hashicorp/aws", "aws-2.30.0", proxy.url());
    let project = &terraform.project;
    terraform.run("apply -auto-approve").exits(0);

    project.replace("main.tf", "volume_size = 10", "volume_size = 20");
    let plan = terraform.run("plan -detailed-exitcode").exits(2);
    let plan = plan.says("Plan: 1 to add, 2 to change, 1 to destroy.");
    let words = plan.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for bug in [
        "volume_size = 10 -> 20 # forces replacement",
        "deregistration_delay = 300 -> 0",
        "authorizer_result_ttl_in_seconds = 300 -> 0",
    ] {
        assert!(words.contains(bug), "no {bug:?} in {plan}");
    }

    let apply = "apply --yes --allow cost --allow irreversible --allow traffic";
    project.json(apply).exits(0).outcomes(&[("repaired", 3)]);

    terraform.run("plan -detailed-exitcode").exits(0);
    project.json(apply).exits(0).counts(&[("in_sync", 3)]).outcomes(&[]);
}
