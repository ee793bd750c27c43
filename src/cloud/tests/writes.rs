//! What each answer to a write means, and how operations end.

use super::*;

const LINK: &str = "/projects/p/zones/z/operations/op";
const HOUR: Duration = Duration::from_secs(3600);

fn operation(status: &str, more: Json) -> Outcome {
    let link = format!("https://www.googleapis.com/compute/v1{LINK}");
    let mut body = json!({ "kind": "compute#operation", "status": status, "selfLink": link });
    json_patch::merge(&mut body, &more);
    reply(200, body)
}

fn running() -> Outcome {
    operation("RUNNING", json!({ "id": "9007199254740993" }))
}

fn failed() -> Outcome {
    let errors = json!([{ "code": "UNSUPPORTED_OPERATION", "message": format!("No {TOKEN}") }]);
    operation("DONE", json!({ "httpErrorStatusCode": 400, "error": { "errors": errors } }))
}

async fn write_and_wait(script: &Arc<Script>, timeout: Duration) -> Waited {
    let writer = Writer::new(script.reader(&compute()).await);
    let Sent::Accepted(Some(operation)) = send(&writer, &post("/a")).await else {
        panic!("the write started no operation")
    };
    assert_eq!(operation.link, LINK);
    writer.wait(&operation, timeout).await
}

#[tokio::test(start_paused = true)]
async fn a_write_is_sent_once_whatever_the_answer() {
    let error = |status, code| databricks_error(status, code, "No");
    for (api, outcome, expected) in [
        (databricks(), raw(200, "{}"), "accepted"),
        (databricks(), raw(200, ""), "accepted"),
        (databricks(), raw(200, "<html>"), "uncertain"),
        (databricks(), unreachable(), "deferred"),
        (databricks(), reset(), "uncertain"),
        (databricks(), Err(TransportError::TooLarge { mib: 1 }), "uncertain"),
        (databricks(), raw(429, ""), "deferred"),
        (databricks(), error(400, "INVALID_STATE"), "deferred"),
        (databricks(), error(500, "INVALID_STATE"), "uncertain"),
        (databricks(), error(400, "INVALID_PARAMETER_VALUE"), "refused"),
        (databricks(), error(503, "TEMPORARILY_UNAVAILABLE"), "uncertain"),
        (databricks(), error(503, "REQUEST_LIMIT_EXCEEDED"), "deferred"),
        (databricks(), databricks_error(500, "X", "REQUEST_LIMIT_EXCEEDED"), "uncertain"),
        (databricks(), databricks_error(400, "X", "Timed out after 30 seconds"), "uncertain"),
        (databricks(), databricks_error(400, "INVALID_STATE", "deadline exceeded"), "uncertain"),
        (databricks(), raw(401, ""), "refused"),
        (databricks(), raw(307, ""), "refused"),
        (databricks(), raw(408, ""), "uncertain"),
        (compute(), operation("DONE", json!({ "warnings": [{ "code": "NEW" }] })), "accepted"),
        (compute(), operation("RUNNING", json!({ "progress": "marker" })), "uncertain"),
        (compute(), operation("RUNNING", json!({ "selfLink": "https://x.example" })), "uncertain"),
        (compute(), google_error(412, "conditionNotMet"), "deferred"),
        (compute(), google_error(409, "operationInProgress"), "deferred"),
        (compute(), google_error(400, "resourceNotReady"), "deferred"),
        (compute(), google_error(403, "rateLimitExceeded"), "deferred"),
        (compute(), google_error(403, "forbidden"), "refused"),
        (compute(), google_error(409, "alreadyExists"), "refused"),
        (compute(), google_error(503, "backendError"), "uncertain"),
    ] {
        let script = Script::of([outcome.clone()]);
        let verdict = match send(&Writer::new(script.reader(&api).await), &post("/a")).await {
            Sent::Accepted(_) => "accepted",
            Sent::Refused(_) => "refused",
            Sent::Deferred { .. } => "deferred",
            Sent::Uncertain(_) => "uncertain",
        };
        assert_eq!((verdict, script.urls().len()), (expected, 1), "{outcome:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_that_times_out_is_uncertain() {
    let script = Script::slow(HOUR, |_, _| raw(200, "{}"));
    let sent = send(&Writer::new(script.reader(&databricks()).await), &post("/a")).await;
    assert!(matches!(sent, Sent::Uncertain(_)), "{sent:?}");
    assert_eq!(script.urls().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_throttled_write_passes_on_the_server_s_delay() {
    let script = Script::of([with_header(raw(429, ""), "retry-after", "9")]);
    let sent = send(&Writer::new(script.reader(&databricks()).await), &post("/a")).await;
    let Sent::Deferred { retry_after, .. } = sent else { panic!("{sent:?}") };
    assert_eq!(retry_after, Some(Duration::from_secs(9)));
}

#[tokio::test(start_paused = true)]
async fn a_write_follows_its_fresh_read_with_no_wait() {
    let script = Script::fine();
    let clouds = script.clouds(Some(1.0));
    let reader = clouds.reader(&databricks(), &Arc::new(with_token()), &json!({})).await.unwrap();
    let writer = Writer::new(reader.clone());
    let permit = writer.ready().await.unwrap();
    reader.get(&get("/a")).await.unwrap();
    writer.send(permit, &post("/b")).await;
    reader.get(&get("/a")).await.unwrap();
    assert_eq!(script.times(), [0, 0, 1995], "the next request waits for the write's slot too");
    let write = &script.requests()[1];
    assert_eq!((write.method().as_str(), &write.body()[..]), ("POST", &br#"{"n":0}"#[..]));
    assert_eq!(header(write, "content-type"), "application/json");
}

#[tokio::test(start_paused = true)]
async fn a_permit_is_no_good_for_another_account() {
    let script = Script::fine();
    let permit = Writer::new(script.reader(&compute()).await).ready().await.unwrap();
    let sent = Writer::new(script.reader(&databricks()).await).send(permit, &post("/a")).await;
    assert!(matches!(sent, Sent::Refused(_)));
    assert_eq!(script.urls().len(), 0);
}

#[tokio::test(start_paused = true)]
async fn an_operation_is_polled_on_our_origin_ever_more_slowly() {
    let done = operation("DONE", json!({}));
    let script = Script::new(move |number, _| if number < 9 { running() } else { done.clone() });
    assert!(matches!(write_and_wait(&script, HOUR).await, Waited::Done));
    assert_eq!(script.times(), [0, 0, 200, 600, 1400, 3000, 6200, 12_600, 22_600, 32_600]);
    assert_eq!(script.urls()[9], format!("https://compute.googleapis.com/compute/v1{LINK}"));
}

#[tokio::test(start_paused = true)]
async fn a_long_poll_comes_first_and_one_that_is_refused_gives_way_to_ordinary_polls() {
    let (done, url) =
        (operation("DONE", json!({})), format!("https://compute.googleapis.com/compute/v1{LINK}"));
    let (wait, refused) = (format!("{url}/wait"), google_error(404, "notFound"));
    for (outcomes, polls) in [
        (vec![running(), done.clone()], vec![wait.clone()]),
        (vec![running(), refused, done], vec![wait, url]),
    ] {
        let script = Script::of(outcomes);
        assert!(matches!(write_and_wait(&script, HOUR).await, Waited::Done));
        assert_eq!(script.urls()[1..], polls);
    }
}

#[tokio::test(start_paused = true)]
async fn another_service_s_operation_is_followed_by_its_own_rules_and_gets_no_post() {
    let link = "/projects/p/operations/op";
    let self_link = format!("https://any.googleapis.com/v1{link}");
    let gke = json!({ "operationType": "UPDATE", "status": "PENDING", "selfLink": self_link });
    let mut sql = gke.clone();
    json_patch::merge(&mut sql, &json!({ "kind": "sql#operation", "targetId": "main" }));
    let standard = json!({ "name": &link[1..], "metadata": { "verb": "update" } });
    let listed = json!({ "errors": [{ "code": "INTERNAL_ERROR", "message": "No" }] });
    let single = json!({ "code": 9, "message": "No" });
    for (started, ending, failure) in [
        (&sql, json!({ "status": "DONE" }), None),
        (&sql, json!({ "status": "DONE", "error": listed }), Some("INTERNAL_ERROR: No")),
        (&gke, json!({ "status": "DONE", "error": single }), Some("9: No")),
        (&gke, json!({ "status": "DONE", "statusMessage": "No nodes" }), Some("No nodes")),
        (&standard, json!({ "done": true, "response": {} }), None),
        (&standard, json!({ "done": true, "error": single }), Some("9: No")),
    ] {
        let mut ended = started.clone();
        json_patch::merge(&mut ended, &ending);
        let script = Script::of([started, started, &ended].map(|body| reply(200, body.clone())));
        let any = json!({ "cloud": "google", "service": "any", "version": "v1", "base": "/v1" });
        let writer = Writer::new(script.reader(&api(any)).await);
        let sent = send(&writer, &post("/a")).await;
        let Sent::Accepted(Some(operation)) = sent else { panic!("{sent:?}") };
        match (writer.wait(&operation, HOUR).await, failure) {
            (Waited::Done, None) => {}
            (Waited::Failed(error), Some(why)) => assert_says(&error, &format!("with {why}")),
            other => panic!("{other:?} for {ended}"),
        }
        assert_eq!(script.urls()[1..], [self_link.as_str(); 2]);
        assert!(script.requests()[1..].iter().all(|poll| poll.method() == "GET"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_only_resembles_an_operation_is_not_polled() {
    for body in [
        json!({ "name": "operations/report", "bucket": "b" }),
        json!({ "name": "projects/p/topics/operations" }),
        json!({ "operationType": "UPDATE", "status": "PENDING" }),
    ] {
        let writer = Writer::new(Script::of([reply(200, body)]).reader(&compute()).await);
        let sent = send(&writer, &post("/a")).await;
        assert!(matches!(sent, Sent::Accepted(None)), "{sent:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_journalled_link_to_anything_but_an_operation_gets_no_post() {
    let script = Script::fine();
    let writer = Writer::new(script.reader(&compute()).await);
    writer.wait(&Operation { link: "/projects/p/zones/z/instances/vm".into() }, HOUR).await;
    assert!(script.requests().iter().all(|request| request.method() == "GET"));
}

#[tokio::test(start_paused = true)]
async fn a_failure_inside_a_200_is_a_failure() {
    let mut outage = vec![running()];
    outage.extend(std::iter::repeat_n(unreachable(), 60));
    outage.push(failed());
    for outcomes in [vec![failed()], vec![running(), failed()], outage] {
        let (count, script) = (outcomes.len(), Script::of(outcomes));
        let waited = write_and_wait(&script, HOUR).await;
        let Waited::Failed(error) = waited else { panic!("{waited:?}") };
        assert_says(&error, "The operation failed with 400 UNSUPPORTED_OPERATION: No ***");
        assert_eq!(script.urls().len(), count);
    }
}

#[tokio::test(start_paused = true)]
async fn an_operation_that_cannot_be_read_is_lost_and_never_done() {
    for poll in [google_error(404, "notFound"), google_error(403, "forbidden"), raw(200, "{}")] {
        let waited = write_and_wait(&Script::of([running(), poll]), HOUR).await;
        assert!(matches!(waited, Waited::Lost(_)), "{waited:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_endless_operation_times_out() {
    let started = Instant::now();
    assert!(matches!(write_and_wait(&Script::of([running()]), HOUR).await, Waited::TimedOut));
    assert_eq!(started.elapsed(), HOUR);
}

#[tokio::test(start_paused = true)]
async fn a_journalled_link_cannot_lead_to_another_origin() {
    for link in ["https://two.example/op", "@two.example/op", "/../op"] {
        let script = Script::fine();
        let writer = Writer::new(script.reader(&compute()).await);
        let waited = writer.wait(&Operation { link: link.into() }, HOUR).await;
        assert!(matches!(waited, Waited::Lost(_)));
        assert_eq!(script.urls().len(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn an_empty_or_star_mask_is_never_sent() {
    let in_query =
        |mask: &str| Request { query: vec![("updateMask".into(), mask.into())], ..post("/a") };
    let in_body = |mask: Json| Request { body: Some(json!({ "update_mask": mask })), ..post("/a") };
    for (request, sent) in [
        (in_query(""), 0),
        (in_query("*"), 0),
        (in_body(json!("")), 0),
        (in_body(json!(null)), 0),
        (in_body(json!("a, *")), 0),
        (in_query("a.b"), 1),
        (in_body(json!("a,b")), 1),
    ] {
        let script = Script::fine();
        let answer = send(&Writer::new(script.reader(&databricks()).await), &request).await;
        assert_eq!(matches!(answer, Sent::Refused(_)), sent == 0, "{request:?}");
        assert_eq!(script.requests().len(), sent, "{request:?}");
    }
}
