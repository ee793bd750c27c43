//! The simulated AWS, called with hand-made requests.

use std::time::Duration;

use serde_json::json;

use super::Aws;
use crate::sim::{Fault, Request, Response, Sim, When};

fn signed(request: Request, key: &str, region: &str, service: &str) -> Request {
    let scope = format!("{key}/20241017/{region}/{service}/aws4_request");
    request
        .with_header("authorization", &format!("AWS4-HMAC-SHA256 Credential={scope}, Signature=0"))
}

fn form(version: &str, fields: &str) -> Request {
    Request::new("POST", "/").with_body(format!("Version={version}&Action={fields}"))
}

fn ec2(aws: &Sim<Aws>, fields: &str) -> Response {
    aws.handle(signed(form("2016-11-15", fields), Aws::ACCESS_KEY, "us-east-1", "ec2")).unwrap()
}

#[track_caller]
fn assert_has(response: &Response, status: u16, text: &str) {
    assert!(response.status == status && format!("{response:?}").contains(text), "{response:?}");
}

fn with_volumes(count: usize) -> Sim<Aws> {
    let aws = Sim::new(Aws::default());
    (0..count).for_each(|n| aws.add_volume("us-east-1", &format!("vol-{n}"), "i-1", json!({})));
    aws
}

#[tokio::test(start_paused = true)]
async fn a_volume_grows_later_one_change_at_a_time_and_four_times_a_day() {
    let aws = with_volumes(1);
    let grow = |size: u32| ec2(&aws, &format!("ModifyVolume&VolumeId=vol-0&Size={size}"));
    let progress = || ec2(&aws, "DescribeVolumesModifications&VolumeId.1=vol-0");
    assert_has(&grow(9), 400, "cannot be smaller");
    assert_has(&progress(), 400, "InvalidVolumeModification.NotFound");

    for size in 11..15 {
        assert_has(&grow(size), 200, ">modifying<");
        assert_eq!(aws.object("vol-0")["size"], size - 1);
        tokio::time::advance(Duration::from_secs(1)).await;
        assert_eq!(aws.object("vol-0")["size"], size);
        assert_has(&progress(), 200, ">optimizing<");
        assert_has(&grow(99), 400, "IncorrectModificationState");
        tokio::time::advance(Duration::from_hours(1)).await;
        assert_has(&progress(), 200, ">completed<");
    }
    assert_has(&grow(15), 400, "VolumeModificationRateExceeded");
}

#[test]
fn volumes_come_in_pages_and_one_unknown_id_fails_a_batch() {
    let aws = with_volumes(6);
    let first = ec2(&aws, "DescribeVolumes&MaxResults=5");
    assert_has(&first, 200, "<nextToken>page+/=5</nextToken>");
    let last = ec2(&aws, "DescribeVolumes&MaxResults=5&NextToken=page%2B%2F%3D5");
    assert_eq!([&first, &last].map(|page| page.text.matches("<size>").count()), [5, 1]);
    assert!(!last.text.contains("nextToken"));
    let batch = ec2(&aws, "DescribeVolumes&VolumeId.1=vol-0&VolumeId.2=vol-9");
    assert_has(&batch, 400, "InvalidVolume.NotFound");
}

#[test]
fn each_protocol_has_its_own_not_found_and_throttling() {
    let aws = with_volumes(1);
    let group = Aws::arn("elasticloadbalancing", "us-east-1", "targetgroup/web/1");
    aws.add_target_group(&group, json!({}));
    aws.add_secret(&Aws::arn("secretsmanager", "us-east-1", "secret:db-AbCdEf"), json!({}));
    aws.add_authorizer("us-east-1", "api/auth", json!({}));
    let describe_secret = Request::new("POST", "/")
        .with_header("content-type", "application/x-amz-json-1.1")
        .with_header("x-amz-target", "secretsmanager.DescribeSecret")
        .with_body(json!({"SecretId": "db"}));

    for (service, request, missing, throttled) in [
        (
            "ec2",
            form("2016-11-15", "DescribeVolumes&VolumeId.1=vol-0"),
            (400, "<Errors><Error><Code>InvalidVolume.NotFound<"),
            (503, "<Code>RequestLimitExceeded<"),
        ),
        (
            "elasticloadbalancing",
            form("2015-12-01", &format!("DescribeTargetGroupAttributes&TargetGroupArn={group}")),
            (400, "<Error><Code>TargetGroupNotFound<"),
            (400, "<Code>Throttling<"),
        ),
        (
            "secretsmanager",
            describe_secret,
            (400, "ResourceNotFoundException"),
            (400, "ThrottlingException"),
        ),
        (
            "apigateway",
            Request::new("GET", "/restapis/api/authorizers/auth"),
            (404, r#"("x-amzn-errortype", "NotFoundException")"#),
            (429, "TooManyRequestsException"),
        ),
    ] {
        let send = |key, region| aws.handle(signed(request.clone(), key, region, service)).unwrap();
        assert_eq!(send(Aws::ACCESS_KEY, "us-east-1").status, 200, "{service}");
        assert_has(&send(Aws::ACCESS_KEY, "eu-west-1"), missing.0, missing.1);
        assert_has(&send(Aws::OTHER_ACCESS_KEY, "us-east-1"), missing.0, missing.1);
        aws.inject(When::any().once(), Fault::Throttle(None));
        assert_has(&send(Aws::ACCESS_KEY, "us-east-1"), throttled.0, throttled.1);
    }
    assert!(aws.writes().is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_assumed_role_needs_its_session_token_and_expires() {
    let aws = Sim::new(Aws::default());
    let sts = |request, key| aws.handle(signed(request, key, "us-east-1", "sts")).unwrap();
    let assume = "AssumeRole&RoleArn=arn:aws:iam::123456789012:role/ci&RoleSessionName=run";
    let key = "issued-token-0001";
    assert_has(&sts(form("2011-06-15", assume), Aws::OTHER_ACCESS_KEY), 200, key);

    let bare = form("2011-06-15", "GetCallerIdentity");
    let whole = bare.clone().with_header("x-amz-security-token", &format!("session-of-{key}"));
    assert_has(&sts(bare, key), 403, "InvalidClientTokenId");
    assert_has(&sts(whole.clone(), key), 200, "<Account>123456789012<");
    tokio::time::advance(Duration::from_hours(1)).await;
    assert_has(&sts(whole, key), 403, "ExpiredToken");
}
