//! Compute Engine does what Google documents.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value as Json, json};
use tokio::time::{Instant, sleep};

use super::LINK_BASE;
use crate::sim::json::{merged, text};
use crate::sim::{Fault, Google, Request, Response, SchedulingMode, Sim, When};

const VM: &str = "projects/p/zones/us-east1-b/instances/vm";
const GROUP: &str = "projects/p/regions/us-east1/instanceGroupManagers/web";
const INSTANCES: &str = "projects/p/aggregated/instances";

/// Its operations take no time.
fn google() -> Sim<Google> {
    Sim::new(Google { operation_time: Duration::ZERO, ..Google::default() })
}

fn request(verb: &str, target: &str) -> Request {
    let target = target.trim_start_matches(LINK_BASE);
    Request::new(verb, &format!("/compute/v1/{target}")).with_token(Google::TOKEN)
}

fn get(sim: &Sim<Google>, target: &str) -> Response {
    sim.handle(request("GET", target)).unwrap()
}

fn schedule(sim: &Sim<Google>, body: Json) -> Response {
    sim.handle(request("POST", &format!("{VM}/setScheduling")).with_body(body)).unwrap()
}

fn patch(sim: &Sim<Google>, query: &str, body: Json) -> Response {
    sim.handle(request("PATCH", &format!("{GROUP}?{query}")).with_body(body)).unwrap()
}

fn shape(shape: &str) -> Json {
    json!({"distributionPolicy": {"targetShape": shape}})
}

#[test]
fn only_known_credentials_pass() {
    let sim = google();
    let jwt = |issuer: &str, expiry: u64| {
        let claims = json!({"iss": issuer, "exp": expiry}).to_string();
        format!("header.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(claims))
    };
    let impersonate = |account: &str| {
        let path = format!("/v1/projects/-/serviceAccounts/{account}:generateAccessToken");
        let request = Request::new("POST", &path).with_token(Google::TOKEN);
        let grant = sim.handle(request.with_body(json!({"scope": ["all"]}))).unwrap().body();
        text(&grant, "accessToken").to_owned()
    };
    for (token, status) in [
        (jwt(Google::SERVICE_ACCOUNT, u64::MAX), 200),
        (jwt(Google::SERVICE_ACCOUNT, 1), 401),
        (jwt("stranger", u64::MAX), 401),
        (impersonate(Google::SERVICE_ACCOUNT), 200),
        (impersonate("stranger"), 401),
    ] {
        let list = Request::new("GET", &format!("/compute/v1/{INSTANCES}")).with_token(&token);
        assert_eq!(sim.handle(list).unwrap().status, status, "{token}");
    }
}

#[test]
fn a_missing_object_is_a_404() {
    let error = &get(&google(), VM).body()["error"];
    assert_eq!((&error["code"], &error["errors"][0]["reason"]), (&json!(404), &json!("notFound")));
    assert_eq!(error["message"], format!("The resource '{VM}' was not found"));
}

#[test]
fn reads_churn_though_the_object_stays() {
    let sim = google();
    let object = sim.add(VM, json!({}));
    assert_ne!(get(&sim, VM).body(), get(&sim, VM).body());
    assert_eq!(sim.object(VM), object);
}

#[test]
fn a_list_holds_one_kind_of_one_project_and_obeys_its_field_mask() {
    let sim = google();
    for path in [VM, GROUP, "projects/p/zones/z/instances/b", "projects/p2/zones/z/instances/c"] {
        sim.add(path, json!({}));
    }
    let mask = "items/*/instances(name,scheduling/preemptible),items/*/warning/code,nextPageToken";
    let instance =
        |name| json!({"instances": [{"name": name, "scheduling": {"preemptible": false}}]});
    let expected = json!({"items": {
        "zones/africa-south1-a": {"warning": {"code": "NO_RESULTS_ON_PAGE"}},
        "zones/us-east1-b": instance("vm"),
        "zones/z": instance("b"),
    }});
    assert_eq!(get(&sim, &format!("{INSTANCES}?fields={mask}")).body(), expected);
}

#[test]
fn an_unreachable_scope_fails_a_list_or_leaves_it_partial() {
    let sim = google();
    sim.add(VM, json!({}));
    sim.with(|it| it.unreachable.push("zones/us-east1-b".to_owned()));
    assert_eq!(get(&sim, INSTANCES).status, 503);

    let partial = get(&sim, &format!("{INSTANCES}?returnPartialSuccess=true")).body();
    assert_eq!(partial["unreachables"], json!(["zones/us-east1-b"]));
    assert_eq!(text(&partial, "items.zones/us-east1-b.warning.code"), "UNREACHABLE");
    assert!(partial["items"]["zones/us-east1-b"].get("instances").is_none());
}

#[test]
fn set_scheduling_merges_or_replaces_and_drops_terraforms_blanks() {
    for (mode, maintenance) in
        [(SchedulingMode::Merge, "TERMINATE"), (SchedulingMode::Replace, "MIGRATE")]
    {
        let sim = google();
        sim.with(|it| it.scheduling_mode = mode);
        sim.add(VM, json!({"scheduling": {"onHostMaintenance": "TERMINATE"}}));

        let sent = json!({"automaticRestart": false, "instanceTerminationAction": "", "nodeAffinities": [null]});
        assert_eq!(schedule(&sim, sent).body()["status"], "DONE");

        let expected = json!({
            "automaticRestart": false,
            "onHostMaintenance": maintenance,
            "preemptible": false,
            "provisioningModel": "STANDARD",
        });
        assert_eq!(sim.object(VM)["scheduling"], expected);
    }
}

#[test]
fn set_scheduling_refuses_what_compute_refuses() {
    let spot = json!({"status": "TERMINATED", "scheduling": {"provisioningModel": "SPOT"}});
    let limited = json!({"scheduling": {"maxRunDuration": {"seconds": "3600"}}});
    let e2 = json!({"machineType": "projects/p/zones/z/machineTypes/e2-small"});
    for (instance, sent, message) in [
        (json!({}), json!({"minNodeCpus": 2}), "minNodeCpus cannot be changed while"),
        (json!({"status": "TERMINATED"}), json!({"minNodeCpus": 2}), ""),
        (limited, json!({"automaticRestart": false}), "Termination time cannot be changed"),
        (spot.clone(), json!({"automaticRestart": true}), "Scheduling must have preemptible"),
        (spot, json!({"provisioningModel": "STANDARD"}), "For preemptible, only allowed"),
        (e2, json!({"onHostMaintenance": "TERMINATE"}), "e2 instances do not support"),
    ] {
        let sim = google();
        let before = sim.add(VM, instance);
        let response = schedule(&sim, sent);
        assert!(text(&response.body(), "error.message").starts_with(message), "{response:?}");
        let expected = if message.is_empty() { (200, false) } else { (400, true) };
        assert_eq!((response.status, sim.object(VM) == before), expected);
    }
}

#[test]
fn a_group_patch_obeys_the_fingerprint_the_zones_and_the_shape_rules() {
    let manual = json!({"updatePolicy": {"instanceRedistributionType": "NONE"}});
    let canary = json!({"versions": [{"name": "old"}, {"name": "new"}]});
    let zones =
        |zones: &Json| merged(shape("ANY"), &json!({"distributionPolicy": {"zones": zones}}));
    let stored = &google().add(GROUP, json!({}))["distributionPolicy"]["zones"];
    for (group, sent, status) in [
        (&json!({}), shape("ANY"), 200),
        (&json!({}), shape("BALANCED"), 400),
        (&manual, shape("BALANCED"), 200),
        (&manual, shape("ROUND"), 400),
        (&canary, shape("ANY"), 400),
        (&json!({}), merged(shape("ANY"), &json!({"fingerprint": "stale"})), 412),
        (&json!({}), zones(stored), 200),
        (&json!({}), zones(&json!([{"zone": "zones/us-east1-d"}])), 400),
    ] {
        let sim = google();
        let before = sim.add(GROUP, group.clone());
        assert_eq!(patch(&sim, "", sent.clone()).status, status, "{sent}");

        let after = sim.object(GROUP);
        let expected = if status == 200 {
            assert_ne!(after["fingerprint"], before["fingerprint"]);
            merged(merged(before, &sent), &json!({"fingerprint": after["fingerprint"]}))
        } else {
            before
        };
        assert_eq!(after, expected);
    }
}

#[test]
fn a_repeated_request_id_returns_the_first_operation_and_changes_nothing() {
    let sim = google();
    sim.add(GROUP, json!({}));
    let query = "requestId=0b7e8c1e-3b1a-4d5e-9f20-6a1c2d3e4f50";

    let first = patch(&sim, query, shape("ANY")).body();
    assert_eq!(patch(&sim, query, shape("EVEN")).body(), first);
    assert_eq!(text(&sim.object(GROUP), "distributionPolicy.targetShape"), "ANY");
    assert_eq!(patch(&sim, "requestId=1", shape("EVEN")).status, 400);
}

#[tokio::test(start_paused = true)]
async fn wait_blocks_for_at_most_two_minutes_and_is_no_write() {
    let sim = Sim::new(Google { operation_time: Duration::from_secs(150), ..Google::default() });
    sim.add(GROUP, json!({}));
    let start = Instant::now();
    let wait = format!("{}/wait", text(&patch(&sim, "", shape("ANY")).body(), "selfLink"));

    for (status, seconds, shape) in [("RUNNING", 120, "EVEN"), ("DONE", 150, "ANY")] {
        assert_eq!(sim.send(request("POST", &wait)).await.unwrap().body()["status"], status);
        assert_eq!(start.elapsed().as_secs(), seconds);
        assert_eq!(text(&sim.object(GROUP), "distributionPolicy.targetShape"), shape);
    }
    assert_eq!(sim.writes().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_finished_operation_does_not_prove_the_change() {
    let minute = Duration::from_secs(60);
    for (fault, failed, shapes, size) in [
        (Fault::FailOperation, true, ["EVEN", "EVEN"], 3),
        (Fault::Ignore, false, ["EVEN", "EVEN"], 3),
        (Fault::Delay(minute), false, ["EVEN", "ANY"], 3),
        (Fault::AlsoChange(json!({"targetSize": 0})), false, ["ANY", "ANY"], 0),
    ] {
        let sim = google();
        sim.add(GROUP, json!({}));
        sim.inject(When::write(), fault);

        let operation = patch(&sim, "", shape("ANY")).body();

        assert_eq!((text(&operation, "status"), operation["error"].is_object()), ("DONE", failed));
        for shape in shapes {
            assert_eq!(text(&sim.object(GROUP), "distributionPolicy.targetShape"), shape);
            sleep(minute).await;
        }
        assert_eq!(sim.object(GROUP)["targetSize"], size);
    }
}

#[test]
fn throttling_is_a_403() {
    let sim = google();
    sim.inject(When::any(), Fault::Throttle(Some(7)));
    let response = get(&sim, VM);
    assert_eq!((response.status, response.header("Retry-After")), (403, Some("7")));
    assert_eq!(response.body()["error"]["errors"][0]["reason"], "rateLimitExceeded");
}

#[test]
fn an_attachment_takes_a_patch_only_with_its_fingerprint_and_keeps_what_it_omits() {
    let (sim, path) = (google(), "projects/p/regions/us-east1/serviceAttachments/api");
    let before = sim.add(path, json!({"enableProxyProtocol": true}));
    for (fingerprint, status) in
        [(Json::Null, 412), (json!("stale"), 412), (before["fingerprint"].clone(), 200)]
    {
        let body = json!({"description": "new", "fingerprint": fingerprint});
        assert_eq!(sim.handle(request("PATCH", path).with_body(body)).unwrap().status, status);
    }
    let after = sim.object(path);
    assert_eq!(after["description"], "new");
    assert_eq!(after["enableProxyProtocol"], true);
}
