//! Published limits, and the search for one that is not.

use futures::future::join_all;
use tokio::time::sleep;

use super::*;

fn limited(limits: Json) -> Api {
    api(json!({ "cloud": "databricks", "limits": limits }))
}

async fn open(clouds: &Clouds, api: &Api) -> Reader {
    clouds.reader(api, &Arc::new(with_token()), &json!({})).await.unwrap()
}

async fn read(reader: &Reader, count: usize) {
    join_all((0..count).map(async |_| reader.get(&get("/a")).await.unwrap())).await;
}

fn most_within(times: &[u128], millis: u128) -> usize {
    let from =
        |(first, start): (usize, &u128)| times.partition_point(|at| *at < start + millis) - first;
    times.iter().enumerate().map(from).max().unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_bucket_gives_most_of_its_burst_and_is_shared_by_the_kinds_that_state_it() {
    let (script, limit) = (Script::fine(), json!({"calls": "reads", "rate": 10, "burst": 40}));
    let clouds = script.clouds(None);
    let one = open(&clouds, &limited(json!([limit]))).await;
    let other = open(&clouds, &limited(json!([{"calls": "writes", "rate": 1}, limit]))).await;
    tokio::join!(read(&one, 30), read(&other, 30));
    let times = script.times();
    assert_eq!((times[35], times[36], times[59]), (0, 100, 2400));
}

#[tokio::test(start_paused = true)]
async fn no_period_holds_more_than_a_limit_without_a_burst() {
    let (script, api) =
        (Script::fine(), limited(json!([{"calls": "all", "rate": 8, "per": "5m"}])));
    read(&open(&script.clouds(None), &api).await, 20).await;
    let times = script.times();
    assert_eq!((most_within(&times, 300_000), times[19] / 1000), (8, 600));
}

#[tokio::test(start_paused = true)]
async fn writes_that_are_delayed_after_their_wait_do_not_exceed_the_burst() {
    let (script, api) =
        (Script::fine(), limited(json!([{"calls": "writes", "rate": 2, "burst": 5}])));
    let writer = Writer::new(open(&script.clouds(None), &api).await);
    let go = Instant::now() + Duration::from_secs(60);
    join_all((0..20).map(async |_| {
        let permit = writer.ready().await.unwrap();
        tokio::time::sleep_until(go).await;
        let asked = Instant::now();
        writer.send(permit, &post("/a")).await;
        assert_eq!(asked.elapsed(), Duration::ZERO);
    }))
    .await;
    assert_eq!(most_within(&script.times(), 500), 5);
}

#[tokio::test(start_paused = true)]
async fn a_write_that_is_given_up_costs_nothing() {
    let api = limited(json!([{"calls": "writes", "rate": 1, "per": "1h"}]));
    let writer = Writer::new(open(&Script::fine().clouds(None), &api).await);
    let started = Instant::now();
    join_all((0..3).map(async |_| {
        let _permit = writer.ready().await.unwrap();
        sleep(Duration::from_secs(1)).await;
    }))
    .await;
    assert_eq!(started.elapsed().as_secs(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_rate_is_a_ceiling_and_lifts_the_limits_only_if_it_is_above_them_all() {
    let api = limited(json!([
        {"calls": "reads", "rate": 2, "burst": 2},
        {"calls": "writes", "rate": 10, "burst": 50},
    ]));
    for (rate, seconds) in [(1.0, 40), (10.0, 19), (20.0, 2)] {
        let script = Script::fine();
        read(&open(&script.clouds(Some(rate)), &api).await, 42).await;
        assert_eq!((script.times()[41] - 10) / 1000, seconds, "{rate}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_throttle_within_the_published_limits_holds_every_call_and_ends_the_burst() {
    let script = Script::of([with_header(raw(429, ""), "retry-after", "7"), raw(200, "{}")]);
    let api = limited(json!([{"calls": "all", "rate": 20, "burst": 100}]));
    read(&open(&script.clouds(None), &api).await, 40).await;
    let times = script.times();
    assert_eq!((times[1], most_within(&times[1..], 40)), (7000, 1));
}

#[tokio::test(start_paused = true)]
async fn a_provider_s_own_limit_ends_the_climb_of_all_that_share_its_workspace() {
    let script = Script::fine();
    let clouds = script.clouds(None);
    let reader = open(&clouds, &databricks()).await;
    let careful = provider(json!({ "host": HOST, "token": TOKEN, "rate_limit": 5 }), &[]);
    clouds.reader(&databricks(), &Arc::new(careful), &json!({})).await.unwrap();
    read(&reader, 30).await;
    assert_eq!(most_within(&script.times(), 990), 5);
}
