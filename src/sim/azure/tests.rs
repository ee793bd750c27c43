//! The simulator keeps Resource Manager's documented rules.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tokio::time::advance;

use super::{Azure, Polling};
use crate::sim::{Fault, Request, Response, Sim, When};

const MINUTE: Duration = Duration::from_secs(60);

fn with_two_regions(azure: Azure) -> (Sim<Azure>, String) {
    let sim = Sim::new(azure);
    let regions = [region("westeurope", 1, &[]), region("japaneast", 2, &[])];
    let id = sim.add_service("rg", "api", json!({"properties": {"additionalLocations": regions}}));
    (sim, id)
}

fn region(location: &str, capacity: u32, zones: &[&str]) -> Json {
    json!({"location": location, "sku": {"name": "Premium", "capacity": capacity}, "zones": zones})
}

fn get(sim: &Sim<Azure>, link: &str) -> Response {
    let request = Request::new("GET", link.trim_start_matches("https://localhost"));
    sim.handle(request.with_token(Azure::TOKEN)).unwrap()
}

fn patch(sim: &Sim<Azure>, id: &str, regions: &[Json]) -> Response {
    let request = Request::new("PATCH", &format!("{id}?api-version=2024-05-01"));
    let body = json!({"properties": {"additionalLocations": regions}});
    sim.handle(request.with_token(Azure::TOKEN).with_body(body)).unwrap()
}

#[tokio::test(start_paused = true)]
async fn an_update_shows_old_values_and_locks_the_service_then_replaces_the_whole_list() {
    let (sim, id) = with_two_regions(Azure::default());
    let regions = || sim.service(&id)["properties"]["additionalLocations"].clone();
    let (old, wanted) = (regions(), [region("japan east", 2, &["1", "2"])]);

    assert_eq!(patch(&sim, &id, &wanted).status, 202);
    let during = &sim.service(&id)["properties"];
    assert_eq!(during["provisioningState"], "Succeeded");
    assert_eq!(during["targetProvisioningState"], "Updating");
    assert_eq!(regions(), old);
    assert_eq!(patch(&sim, &id, &wanted).body()["error"]["code"], "ServiceLocked");

    advance(MINUTE).await;
    assert_eq!(regions().as_array().unwrap().len(), 1);
    assert_eq!(regions()[0]["location"], "Japan East");
    assert_ne!(regions()[0]["publicIPAddresses"], old[1]["publicIPAddresses"]);
}

#[tokio::test(start_paused = true)]
async fn gateway_settings_that_an_update_omits_return_to_their_defaults() {
    let settings = |cipher: &str, http2: &str| {
        let name = |end| format!("Microsoft.WindowsAzure.ApiManagement.Gateway.{end}");
        json!({
            name("Security.Ciphers.TLS_RSA_WITH_AES_128_CBC_SHA"): cipher,
            name("Protocols.Server.Http2"): http2,
        })
    };
    let sim = Sim::new(Azure::default());
    let fields = json!({"properties": {"customProperties": settings("False", "True")}});
    let id = sim.add_service("rg", "api", fields);

    patch(&sim, &id, &[]);
    advance(MINUTE).await;
    assert_eq!(sim.service(&id)["properties"]["customProperties"], settings("True", "False"));
}

#[test]
fn a_region_that_breaks_a_rule_is_refused() {
    let (sim, id) = with_two_regions(Azure::default());
    let as_read = sim.service(&id)["properties"]["additionalLocations"][0].clone();
    for (entry, message) in [
        (region("eastus", 3, &["1", "2"]), "multiple of its zone count"),
        (region("westus", 2, &["1", "2"]), "not supported in West US"),
        (region("canadacentral", 1, &[]), "only once"),
        (json!({"location": "eastus", "sku": {"name": "Premium"}}), "is required"),
        (json!({"location": "eastus", "sku": {"name": "Basic", "capacity": 1}}), "Premium"),
        (as_read, "read-only"),
    ] {
        let refusal = patch(&sim, &id, &[entry]);
        assert_eq!(refusal.status, 400);
        assert!(refusal.text.contains(message), "{}", refusal.text);
    }
}

#[tokio::test(start_paused = true)]
async fn each_polling_link_reports_a_failure_in_its_own_way() {
    let (sim, id) =
        with_two_regions(Azure { polling: Polling::AsyncOperation, ..Azure::default() });
    sim.inject(When::write(), Fault::FailOperation);
    let accepted = patch(&sim, &id, &[]);
    let poll = |header| get(&sim, accepted.header(header).unwrap());

    assert_eq!(poll("location").status, 202);
    assert_eq!(poll("azure-asyncoperation").body()["status"], "InProgress");
    advance(MINUTE).await;
    assert_eq!(poll("location").status, 400);
    let report = poll("azure-asyncoperation");
    assert_eq!((report.status, &report.body()["status"]), (200, &json!("Failed")));
}

#[tokio::test(start_paused = true)]
async fn an_issued_token_expires() {
    let (sim, id) = with_two_regions(Azure::default());
    let form = format!(
        "grant_type=client_credentials&scope=x/.default&client_id={}&client_secret={}",
        Azure::CLIENT_ID,
        Azure::CLIENT_SECRET
    );
    let login = Request::new("POST", &format!("/{}/oauth2/v2.0/token", Azure::TENANT));
    let issued = sim.handle(login.with_body(form)).unwrap().body();
    let read = Request::new("GET", &format!("{id}?api-version=2021-08-01"))
        .with_token(issued["access_token"].as_str().unwrap());

    assert_eq!(sim.handle(read.clone()).unwrap().status, 200);
    advance(60 * MINUTE).await;
    assert_eq!(sim.handle(read).unwrap().body()["error"]["code"], "ExpiredAuthenticationToken");
}
