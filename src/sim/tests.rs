//! Faults, the log and the server, whichever the cloud.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::{Databricks, Fault, Request, Response, Server, Sim, When};

fn workspace() -> Sim<Databricks> {
    let sim = Sim::new(Databricks::default());
    sim.add_cluster(json!({"cluster_id": "c-1"}));
    sim
}

fn read() -> Request {
    Request::new("GET", "/api/2.1/clusters/get?cluster_id=c-1").with_token(Databricks::TOKEN)
}

fn write() -> Request {
    let body =
        json!({"cluster_id": "c-1", "update_mask": "num_workers", "cluster": {"num_workers": 8}});
    Request::new("POST", "/api/2.1/clusters/update").with_token(Databricks::TOKEN).with_body(body)
}

/// Sends a request line over a real socket, and returns all that comes back.
fn call(server: &Server<Databricks>, line: &str) -> String {
    let mut socket = TcpStream::connect(server.url().trim_start_matches("http://")).unwrap();
    write!(socket, "{line} HTTP/1.1\r\nHost: sim\r\nConnection: close\r\n\r\n").unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn a_fault_strikes_before_or_after_the_effect() {
    for (fault, status, workers) in [
        (Fault::Status(503), Some(503), 1),
        (Fault::StatusAfter(503), Some(503), 8),
        (Fault::Answer(Response::text(418, "")), Some(418), 1),
        (Fault::AnswerAfter(Response::text(418, "")), Some(418), 8),
        (Fault::Drop, None, 1),
        (Fault::DropAfter, None, 8),
        (Fault::Throttle(None), Some(429), 1),
        (Fault::Garbage, Some(200), 8),
        (Fault::Redirect("/login".to_owned()), Some(307), 1),
        (Fault::Ignore, Some(200), 1),
    ] {
        let sim = workspace();
        sim.inject(When::write(), fault.clone());
        assert_eq!(sim.handle(write()).map(|response| response.status), status, "{fault:?}");
        assert_eq!(sim.cluster("c-1")["num_workers"], workers, "{fault:?}");
        assert_eq!(sim.writes().iter().map(|it| it.status).collect::<Vec<_>>(), [status]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_quota_admits_a_burst_and_then_its_rate() {
    let sim = workspace();
    sim.set_quota(10.try_into().unwrap(), 3);
    // Refusals use up nothing, and idle time saves up no more than the burst.
    for (idle_millis, admitted) in [(0, 3), (99, 0), (1, 1), (200, 2), (60_000, 3)] {
        tokio::time::advance(Duration::from_millis(idle_millis)).await;
        let statuses: Vec<_> = (0..5).map(|_| sim.handle(read()).unwrap().status).collect();
        assert_eq!(statuses, [vec![200; admitted], vec![429; 5 - admitted]].concat());
    }
    assert_eq!(sim.handle(write()).unwrap().body()["error_code"], "REQUEST_LIMIT_EXCEEDED");
    assert_eq!(sim.cluster("c-1")["num_workers"], 1);
}

#[test]
fn a_matcher_counts_only_the_requests_that_it_matches() {
    for (when, struck) in [
        (When::any(), "xxxxxx"),
        (When::write(), ".x.x.x"),
        (When::get("/clusters/").times(2), "x.x..."),
        (When::path("/update").nth(2), "...x.."),
        (When::write().after(1), "...x.x"),
        (When::any().mentioning("c-1").once(), "x....."),
        (When::any().mentioning("c-2"), "......"),
    ] {
        let sim = workspace();
        sim.inject(when, Fault::Drop);
        let requests = [read(), write()].into_iter().cycle().take(6);
        let seen: String = requests.map(|it| sim.handle(it).map_or('x', |_| '.')).collect();
        assert_eq!(seen, struck);
    }
}

#[test]
fn an_action_runs_just_before_its_request() {
    let sim = workspace();
    sim.before(When::get("/get").nth(2), |sim| {
        sim.edit_cluster("c-1", json!({"state": "RUNNING"}))
    });
    let states = [read(), read()].map(|it| sim.handle(it).unwrap().body()["state"].clone());
    assert_eq!(states, ["TERMINATED", "RUNNING"]);
}

#[tokio::test(start_paused = true)]
async fn latency_comes_before_the_effect_and_a_stall_after_it() {
    let sim = workspace();
    sim.set_latency(Duration::from_secs(2));
    sim.inject(When::write(), Fault::Stall(Duration::from_secs(90)));
    let start = Instant::now();
    sim.send(write()).await.unwrap();
    assert_eq!((sim.writes()[0].at.as_secs(), start.elapsed().as_secs()), (2, 92));
}

#[test]
fn the_server_answers_logs_drops_and_refuses_to_proxy() {
    let server = Server::start(Databricks::default()).unwrap();
    server.inject(When::path("/jobs/"), Fault::Drop);

    assert!(
        call(&server, "GET /api/2.1/clusters/get?cluster_id=a%20b").starts_with("HTTP/1.1 401")
    );
    assert_eq!(call(&server, "GET /api/2.2/jobs/list"), "");
    assert!(call(&server, "CONNECT example.invalid:443").starts_with("HTTP/1.1 403"));

    let log = server.requests();
    assert_eq!(log.len(), 2);
    assert_eq!((log[0].param("cluster_id"), log[0].has_credential()), (Some("a b"), false));
}

#[test]
fn dropping_the_server_closes_its_connections() {
    let server = Server::start(Databricks::default()).unwrap();
    let mut socket = TcpStream::connect(server.url().trim_start_matches("http://")).unwrap();
    write!(socket, "GET / HTTP/1.1\r\nHost: sim\r\n\r\n").unwrap();
    socket.read_exact(&mut [0]).unwrap();

    drop(server);

    socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    socket.read_to_end(&mut Vec::new()).unwrap();
}
