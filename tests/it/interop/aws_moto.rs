//! tfmend's AWS requests, answered by moto, on objects that boto3 made.

use serde_json::{Value as Json, json};

use super::moto::Moto;
use crate::support::{Project, State};

const APPLY: &str = "apply --yes --allow traffic --allow cost";

/// A project with one resource.
fn stating(moto: &Moto, resource: &str, body: &str, recorded: Json) -> Project {
    let mut project = Project::new(&format!("resource {resource:?} \"it\" {{\n{body}\n}}\n"));
    project.env("AWS_REGION", "us-east-1");
    project.write_state(State::default().add(&format!("{resource}.it"), recorded));
    moto.sign_in(&mut project);
    project
}

/// hashicorp/terraform-provider-aws#4035
#[test]
#[ignore = "needs moto: run scripts/interop"]
fn a_target_group_is_repaired_only_with_signatures_that_moto_accepts() {
    let mut moto = Moto::start();
    let vpc = moto.call("ec2", "create_vpc", json!({"CidrBlock": "10.0.0.0/16"}));
    let group = json!({"Name": "web", "Protocol": "TCP", "Port": 80, "VpcId": vpc["Vpc"]["VpcId"]});
    let group = moto.call("elbv2", "create_target_group", group);
    let arn = &group["TargetGroups"][0]["TargetGroupArn"];
    let recorded = json!({"id": arn, "arn": arn});
    let mut project = stating(&moto, "aws_lb_target_group", "deregistration_delay = 0", recorded);

    let [key, secret] = moto.check_signatures();
    project.env("AWS_ACCESS_KEY_ID", key).env("AWS_SECRET_ACCESS_KEY", "wrong-secret");
    project.json(APPLY).exits(1).counts(&[("unknown", 1)]).says("signature");
    project.env("AWS_SECRET_ACCESS_KEY", secret);
    project.json(APPLY).exits(0).outcomes(&[("repaired", 1)]);

    moto.call("moto", "reset-auth", json!("inf"));
    let now =
        moto.call("elbv2", "describe_target_group_attributes", json!({"TargetGroupArn": arn}));
    let repaired = json!({"Key": "deregistration_delay.timeout_seconds", "Value": "0"});
    assert!(now["Attributes"].as_array().unwrap().contains(&repaired), "{now}");
}

/// hashicorp/terraform-provider-aws#12633
#[test]
#[ignore = "needs moto: run scripts/interop"]
fn an_authorizer_is_repaired() {
    let mut moto = Moto::start();
    let api = moto.call("apigateway", "create_rest_api", json!({"name": "api"}))["id"].take();
    let authorizer = json!({"restApiId": api, "name": "jwt", "type": "REQUEST"});
    let authorizer = moto.call("apigateway", "create_authorizer", authorizer);
    let body = "authorizer_result_ttl_in_seconds = 0";
    let recorded = json!({"id": authorizer["id"], "rest_api_id": api, "name": "jwt"});
    let project = stating(&moto, "aws_api_gateway_authorizer", body, recorded);

    project.json(APPLY).exits(0).outcomes(&[("repaired", 1)]);

    let id = json!({"restApiId": api, "authorizerId": authorizer["id"]});
    assert_eq!(moto.call("apigateway", "get_authorizer", id)["authorizerResultTtlInSeconds"], 0);
}

/// moto cannot carry out these repairs, but its replies show that the right values are read.
#[test]
#[ignore = "needs moto: run scripts/interop"]
fn instances_and_tables_are_read() {
    let mut moto = Moto::start();
    let launch = json!({"ImageId": "ami-12c6146b", "MinCount": 1, "MaxCount": 1});
    let id = moto.call("ec2", "run_instances", launch)["Instances"][0]["InstanceId"].take();
    let moved = stating(&moto, "aws_instance", "placement_group = \"db\"", json!({"id": id}));
    moved.json("plan").exits(0).counts(&[("held", 1)]).says("must be stopped first");
    let private =
        stating(&moto, "aws_instance", "associate_public_ip_address = false", json!({"id": id}));
    // moto gives every address the account as its owner, as AWS does only for an Elastic IP.
    private.json("plan").exits(0).counts(&[("blocked", 1)]).says("Elastic IP");
    moto.call("ec2", "stop_instances", json!({"InstanceIds": [id]}));
    moved.json("plan").exits(0).counts(&[("repair", 1)]);

    for (name, is_encrypted, status) in [("plain", false, "repair"), ("kms", true, "in_sync")] {
        let table = json!({
            "TableName": name,
            "BillingMode": "PAY_PER_REQUEST",
            "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
            "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],
            "SSESpecification": {"Enabled": is_encrypted},
        });
        moto.call("dynamodb", "create_table", table);
        let body = "server_side_encryption {\n  enabled = true\n}";
        let project = stating(&moto, "aws_dynamodb_table", body, json!({"id": name}));
        project.json("plan --allow cost --allow access").exits(0).counts(&[(status, 1)]);
    }
}
