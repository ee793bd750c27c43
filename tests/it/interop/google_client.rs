//! Google's own Rust client, against simulated Compute Engine.

use google_cloud_auth::credentials::{Credentials, user_account};
use google_cloud_compute_v1::client::{
    Instances, RegionInstanceGroupManagers, RegionOperations, ZoneOperations,
};
use google_cloud_compute_v1::model::distribution_policy::TargetShape;
use google_cloud_compute_v1::model::operation::Status;
use google_cloud_compute_v1::model::{DistributionPolicy, InstanceGroupManager, Scheduling};
use serde_json::json;
use tfmend::sim::{Fault, Google, Server, When};

/// The clients' builders share no public trait.
macro_rules! connect {
    ($client:ty, $google:expr) => {{
        let builder = <$client>::builder().with_endpoint($google.url());
        builder.with_credentials(log_in(&$google)).build().await.unwrap()
    }};
}

fn log_in(google: &Server<Google>) -> Credentials {
    let user = json!({
        "type": "authorized_user",
        "client_id": Google::CLIENT_ID,
        "client_secret": Google::CLIENT_SECRET,
        "refresh_token": Google::REFRESH_TOKEN,
    });
    user_account::Builder::new(user).with_token_uri(google.token_url()).build().unwrap()
}

#[tokio::test]
async fn the_client_lists_instances_across_zones_and_pages() {
    let google = Server::start(Google::default()).unwrap();
    for (zone, name) in [("b", "one"), ("b", "two"), ("c", "three")] {
        google.add(&format!("projects/p/zones/us-east1-{zone}/instances/{name}"), json!({}));
    }
    let instances = connect!(Instances, google);

    let mut pages = Vec::new();
    let mut next = Some(String::new());
    while let Some(token) = next {
        let list = instances.aggregated_list().set_project("p").set_max_results(2_u32);
        let page = list.set_page_token(token).send().await.unwrap();
        let found = page.items.into_values().flat_map(|scope| scope.instances);
        pages.push(found.filter_map(|instance| instance.name).collect::<Vec<_>>());
        next = page.next_page_token;
    }

    assert_eq!(pages, [vec!["one", "two"], vec!["three"]]);
}

#[tokio::test]
async fn the_client_sets_scheduling_and_sees_an_operation_fail() {
    let google = Server::start(Google::default()).unwrap();
    google.add("projects/p/zones/z/instances/vm", json!({}));
    google.inject(When::write().once(), Fault::FailOperation);
    let (instances, operations) = (connect!(Instances, google), connect!(ZoneOperations, google));

    for (error, restarts) in [(Some("UNSUPPORTED_OPERATION"), true), (None, false)] {
        let write = instances.set_scheduling().set_project("p").set_zone("z").set_instance("vm");
        let started = write.set_body(Scheduling::new().set_automatic_restart(false)).send().await;
        let wait = operations.wait().set_project("p").set_zone("z");
        let ended = wait.set_operation(started.unwrap().name.unwrap()).send().await.unwrap();
        let read = instances.get().set_project("p").set_zone("z").set_instance("vm").send().await;

        assert_eq!(ended.status, Some(Status::Done));
        assert_eq!(ended.error.as_ref().and_then(|it| it.errors[0].code.as_deref()), error);
        assert_eq!(read.unwrap().scheduling.unwrap().automatic_restart, Some(restarts));
    }
}

#[tokio::test]
async fn the_client_patches_a_group_once_per_fingerprint() {
    let google = Server::start(Google::default()).unwrap();
    google.add("projects/p/regions/r/instanceGroupManagers/web", json!({}));
    let groups = connect!(RegionInstanceGroupManagers, google);
    let get = groups.get().set_project("p").set_region("r").set_instance_group_manager("web");
    let body = InstanceGroupManager::new()
        .set_distribution_policy(DistributionPolicy::new().set_target_shape(TargetShape::Any))
        .set_fingerprint(get.clone().send().await.unwrap().fingerprint.unwrap());
    let patch = groups.patch().set_project("p").set_region("r").set_instance_group_manager("web");
    let patch = patch.set_body(body);

    let started = patch.clone().send().await.unwrap();
    let wait = connect!(RegionOperations, google).wait().set_project("p").set_region("r");
    wait.set_operation(started.name.unwrap()).send().await.unwrap();

    let policy = get.send().await.unwrap().distribution_policy.unwrap();
    assert_eq!((policy.target_shape, policy.zones.len()), (Some(TargetShape::Any), 3));
    assert_eq!(patch.send().await.unwrap_err().http_status_code(), Some(412));
}
