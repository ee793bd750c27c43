//! The workspace does what Databricks documents.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use tokio::time::sleep;

use crate::sim::json::{items, text};
use crate::sim::{Databricks, Fault, Request, Response, Sim, When, ZoneReadBack};

fn workspace() -> Sim<Databricks> {
    Sim::new(Databricks::default())
}

fn get(sim: &Sim<Databricks>, target: &str) -> Response {
    sim.handle(Request::new("GET", target).with_token(Databricks::TOKEN)).unwrap()
}

fn post(sim: &Sim<Databricks>, path: &str, body: Json) -> Response {
    sim.handle(Request::new("POST", path).with_token(Databricks::TOKEN).with_body(body)).unwrap()
}

fn update(sim: &Sim<Databricks>, id: &str, mask: &str, cluster: Json) -> Response {
    let body = json!({"cluster_id": id, "update_mask": mask, "cluster": cluster});
    post(sim, "/api/2.1/clusters/update", body)
}

fn move_to_auto(sim: &Sim<Databricks>, id: &str) -> Response {
    update(sim, id, "aws_attributes.zone_id", in_zone("auto"))
}

fn in_zone(zone: &str) -> Json {
    json!({"aws_attributes": {"zone_id": zone}})
}

/// Every page of a listing whose target already has a query.
fn pages(sim: &Sim<Databricks>, target: &str) -> Vec<Json> {
    let mut pages = vec![get(sim, target).body()];
    while let token = text(pages.last().unwrap(), "next_page_token").replace('+', "%2B")
        && !token.is_empty()
    {
        pages.push(get(sim, &format!("{target}&page_token={token}")).body());
    }
    pages
}

fn column<'a>(page: &'a Json, list: &str, key: &str) -> Vec<&'a str> {
    items(page, list).iter().map(|item| text(item, key)).collect()
}

#[tokio::test(start_paused = true)]
async fn an_issued_token_works_until_it_expires() {
    let sim = workspace();
    let log_in = |secret: &str| {
        let basic = BASE64_STANDARD.encode(format!("{}:{secret}", Databricks::CLIENT_ID));
        let request = Request::new("POST", "/oidc/v1/token")
            .with_header("Authorization", &format!("Basic {basic}"))
            .with_body("grant_type=client_credentials&scope=all-apis");
        sim.handle(request).unwrap()
    };
    let list = Request::new("GET", "/api/2.1/clusters/list");
    let status = |token: &str| sim.handle(list.clone().with_token(token)).unwrap().status;

    assert_eq!(log_in("wrong").status, 401);
    let grant = log_in(Databricks::CLIENT_SECRET).body();
    assert_eq!([status(text(&grant, "access_token")), status("wrong")], [200, 401]);
    sleep(Duration::from_secs(3600)).await;
    assert_eq!([status(text(&grant, "access_token")), status(Databricks::TOKEN)], [401, 200]);
    assert!(sim.writes().is_empty());
}

#[test]
fn clusters_are_listed_by_state_then_pin_then_name_without_spec() {
    let sim = workspace();
    sim.add_cluster(json!({"cluster_name": "a"}));
    sim.add_cluster(json!({"cluster_name": "b", "cluster_source": "JOB"}));
    sim.add_cluster(json!({"cluster_name": "c", "is_pinned": true, "cluster_source": "UI"}));
    sim.add_cluster(json!({"cluster_name": "d", "state": "RUNNING"}));

    let filter = "filter_by.cluster_sources=UI&filter_by.cluster_sources=API";
    let pages = pages(&sim, &format!("/api/2.1/clusters/list?page_size=2&{filter}"));

    let names: Vec<_> = pages.iter().map(|it| column(it, "clusters", "cluster_name")).collect();
    assert_eq!(names, [vec!["d", "c"], vec!["a"]]);
    assert!(items(&pages[0], "clusters").iter().all(|cluster| cluster.get("spec").is_none()));
}

#[test]
fn missing_objects_are_a_400() {
    for (target, message) in [
        ("/api/2.1/clusters/get?cluster_id=gone", "Cluster gone does not exist"),
        ("/api/2.2/jobs/get?job_id=7", "Job 7 does not exist."),
    ] {
        let response = get(&workspace(), target);
        let expected = json!({"error_code": "INVALID_PARAMETER_VALUE", "message": message});
        assert_eq!((response.status, response.body()), (400, expected));
    }
}

#[test]
fn a_mask_replaces_exactly_what_it_names() {
    let zero = json!({"gcp_attributes": {"local_ssd_count": 0}, "num_workers": 9});
    for (mask, sent, expected) in [
        ("gcp_attributes.local_ssd_count", &zero, json!({"local_ssd_count": 0, "zone_id": "HA"})),
        ("gcp_attributes", &zero, json!({"local_ssd_count": 0})),
        ("gcp_attributes.local_ssd_count", &json!({}), json!({"zone_id": "HA"})),
    ] {
        let sim = workspace();
        let id =
            sim.add_cluster(json!({"gcp_attributes": {"local_ssd_count": 2, "zone_id": "HA"}}));
        assert_eq!(update(&sim, &id, mask, sent.clone()).status, 200);
        let spec = &sim.cluster(&id)["spec"];
        assert_eq!((&spec["gcp_attributes"], &spec["num_workers"]), (&expected, &json!(1)));
    }
}

#[test]
fn a_malformed_mask_is_refused() {
    let sim = workspace();
    let id = sim.add_cluster(json!({}));
    for mask in
        ["", "state", "custom_tags.team", "num_workers, kind", "apply_policy_default_values"]
    {
        assert_eq!(update(&sim, &id, mask, json!({})).status, 400, "{mask}");
    }
}

#[test]
fn edit_loses_what_it_omits() {
    let sim = workspace();
    let id = sim.add_cluster(json!({"spark_env_vars": {"A": "1"}}));
    let mut body = json!({"cluster_id": id, "spark_version": "16"});
    assert_eq!(post(&sim, "/api/2.1/clusters/edit", body.clone()).status, 400);

    body["num_workers"] = json!(0);
    assert_eq!(post(&sim, "/api/2.1/clusters/edit", body).status, 200);
    assert_eq!(sim.cluster(&id)["spec"], json!({"spark_version": "16", "num_workers": 0}));
}

#[test]
fn refused_writes_change_nothing() {
    let policy = "Validation failed for aws_attributes.zone_id, the value must be a (is \"auto\")";
    for (cluster, code, message) in [
        (json!({"state": "RESIZING"}), "INVALID_STATE", "is in unexpected state"),
        (json!({"cluster_source": "JOB"}), "INVALID_PARAMETER_VALUE", "created by JobLauncher"),
        (json!({"policy_id": "fixed"}), "INVALID_PARAMETER_VALUE", policy),
        (json!({"instance_pool_id": "p", "node_type_id": "n"}), "INVALID_PARAMETER_VALUE", "pool"),
    ] {
        let sim = workspace();
        sim.add_policy("fixed", json!({"aws_attributes.zone_id": {"type": "fixed", "value": "a"}}));
        let id = sim.add_cluster(cluster);
        let before = sim.cluster(&id);

        let refusal = move_to_auto(&sim, &id).body();

        assert_eq!(refusal["error_code"], code);
        assert!(text(&refusal, "message").contains(message), "{refusal}");
        assert_eq!(sim.cluster(&id), before);
    }
}

#[test]
fn a_pool_keeps_its_clusters_zone() {
    let sim = workspace();
    let id = sim.add_cluster(json!({"instance_pool_id": "p", "aws_attributes": {"zone_id": "a"}}));
    assert_eq!(move_to_auto(&sim, &id).status, 200);
    assert_eq!(sim.cluster(&id)["aws_attributes"]["zone_id"], "a");
}

#[test]
fn the_automatic_zone_reads_back_in_either_way() {
    for (mode, zone) in
        [(ZoneReadBack::Auto, "auto"), (ZoneReadBack::Chosen, Databricks::CHOSEN_ZONE)]
    {
        let sim = workspace();
        sim.with(|it| it.zone_read_back = mode);
        let id = sim.add_cluster(in_zone("us-east-1a"));
        move_to_auto(&sim, &id);

        let read = get(&sim, &format!("/api/2.1/clusters/get?cluster_id={id}")).body();
        assert_eq!(text(&read, "aws_attributes.zone_id"), zone);
        assert_eq!(text(&read, "spec.aws_attributes.zone_id"), "auto");
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_running_cluster_restarts_and_only_after_the_reply() {
    for (start, fault, states, restarts) in [
        ("TERMINATED", None, ["TERMINATED"; 3], 0),
        ("RUNNING", None, ["RUNNING", "RESTARTING", "RUNNING"], 1),
        ("RUNNING", Some(Fault::FailRestart), ["RUNNING", "RESTARTING", "TERMINATED"], 1),
        ("RUNNING", Some(Fault::Ignore), ["RUNNING"; 3], 0),
    ] {
        let sim = workspace();
        let minute = Duration::from_secs(60);
        sim.with(|it| (it.restart_lag, it.restart_time) = (minute, minute));
        let id = sim.add_cluster(json!({"state": start}));
        fault.into_iter().for_each(|fault| sim.inject(When::write(), fault));

        move_to_auto(&sim, &id);

        for state in states {
            assert_eq!(sim.cluster(&id)["state"], state);
            sleep(minute).await;
        }
        assert_eq!(sim.restarts(&id), restarts);
    }
}

#[test]
fn a_job_comes_a_hundred_tasks_at_a_time() {
    let sim = workspace();
    let tasks: Vec<Json> = (0..201).map(|n| json!({"task_key": n.to_string()})).collect();
    let job_clusters = json!([{"job_cluster_key": "main"}]);
    let id = sim.add_job(json!({"settings": {"tasks": tasks, "job_clusters": job_clusters}}));
    let sizes =
        |job: &Json| ["settings.tasks", "settings.job_clusters"].map(|it| items(job, it).len());

    let pages = pages(&sim, &format!("/api/2.2/jobs/get?job_id={id}"));
    assert_eq!(pages.iter().map(sizes).collect::<Vec<_>>(), [[100, 1], [100, 0], [1, 0]]);

    let expanded = &get(&sim, "/api/2.2/jobs/list?expand_tasks=true").body()["jobs"][0];
    assert_eq!((sizes(expanded), &expanded["has_more"]), ([100, 1], &json!(true)));
    assert_eq!(sizes(&get(&sim, "/api/2.2/jobs/list").body()["jobs"][0]), [0, 0]);
}

#[test]
fn a_job_update_replaces_whole_entries_by_key() {
    let sim = workspace();
    let tasks = ["a", "b", "c"].map(|key| json!({"task_key": key, "description": "old"}));
    let id = sim.add_job(json!({"settings": {"name": "kept", "tasks": tasks}}));

    let sent = json!({"tasks": [{"task_key": "b"}, {"task_key": "d", "description": "new"}]});
    let body = json!({"job_id": id, "new_settings": sent, "fields_to_remove": ["tasks/c"]});
    assert_eq!(post(&sim, "/api/2.2/jobs/update", body).status, 200);

    let job = sim.job(id);
    assert_eq!(text(&job, "settings.name"), "kept");
    assert_eq!(column(&job, "settings.tasks", "task_key"), ["a", "b", "d"]);
    assert_eq!(column(&job, "settings.tasks", "description"), ["old", "", "new"]);
}

#[test]
fn write_only_fields_are_never_returned_so_a_round_trip_loses_them() {
    let sim = workspace();
    let docker = json!({"basic_auth": {"username": "u", "password": "hunter2"}});
    let cluster = json!({"apply_policy_default_values": true, "docker_image": docker});
    let id =
        sim.add_job(json!({"settings": {"tasks": [{"task_key": "a", "new_cluster": cluster}]}}));
    let has = |job: &Json| ["apply_policy", "hunter2"].map(|it| job.to_string().contains(it));

    let read = get(&sim, &format!("/api/2.2/jobs/get?job_id={id}")).body();
    assert_eq!((has(&read), has(&sim.job(id))), ([false; 2], [true; 2]));

    post(&sim, "/api/2.2/jobs/update", json!({"job_id": id, "new_settings": read["settings"]}));
    assert_eq!(has(&sim.job(id)), [false; 2]);
}

#[tokio::test(start_paused = true)]
async fn only_a_running_cluster_is_resized_and_to_one_size() {
    let sim = workspace();
    let [running, stopped] =
        ["RUNNING", "TERMINATED"].map(|state| sim.add_cluster(json!({"state": state})));
    let resize = |body: Json| post(&sim, "/api/2.1/clusters/resize", body).body();
    let range = json!({"min_workers": 2, "max_workers": 4});
    let refused = resize(json!({"cluster_id": stopped, "autoscale": range}));
    assert_eq!(refused["error_code"], "INVALID_STATE");
    let refused = resize(json!({"cluster_id": running, "autoscale": range, "num_workers": 1}));
    assert_eq!(refused["error_code"], "INVALID_PARAMETER_VALUE");

    assert_eq!(resize(json!({"cluster_id": running, "autoscale": range})), json!({}));
    assert_eq!(sim.cluster(&running)["state"], "RESIZING");
    sleep(Duration::from_secs(1)).await;
    let cluster = sim.cluster(&running);
    assert_eq!((text(&cluster, "state"), &cluster["autoscale"]), ("RUNNING", &range));
    assert_eq!((cluster.get("num_workers"), sim.restarts(&running)), (None, 0));
}

#[test]
fn only_api_2_0_shows_a_single_task_job_s_own_cluster() {
    let (sim, cluster) = (Sim::new(Databricks::default()), json!({"num_workers": 1}));
    let id = sim.add_job(json!({"settings": {"format": "SINGLE_TASK", "new_cluster": cluster}}));
    let [old, new] = ["2.0", "2.2"].map(|api| {
        get(&sim, &format!("/api/{api}/jobs/get?job_id={id}")).body()["settings"].take()
    });

    assert_eq!((&old["new_cluster"], old.get("tasks")), (&cluster, None));
    assert_eq!((&new["tasks"][0]["new_cluster"], new.get("new_cluster")), (&cluster, None));
}
