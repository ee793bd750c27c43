//! Setting up an account and looking into it, behind the client's back.
//!
//! Each `add_` method takes the id that Terraform would record, and a merge patch over the defaults.

use serde_json::{Value as Json, json};

use super::{
    Aws, Landing, Object, Place, authorizers, scaling_groups, secrets, target_groups, volumes,
};
use crate::sim::Sim;
use crate::sim::json::merged;

impl Aws {
    /// The ARN of something in [`Self::ACCOUNT`].
    pub fn arn(service: &str, region: &str, resource: &str) -> String {
        format!("arn:aws:{service}:{region}:{}:{resource}", Self::ACCOUNT)
    }
}

impl Sim<Aws> {
    /// Adds a gp3 volume of 10 GiB that is attached to an instance.
    pub fn add_volume(&self, region: &str, id: &str, instance: &str, fields: Json) {
        let volume = json!({
            "volumeId": id,
            "size": 10,
            "volumeType": "gp3",
            "iops": 3000,
            "throughput": 125,
            "encrypted": true,
            "snapshotId": "",
            "status": "in-use",
            "availabilityZone": format!("{region}a"),
            "attachmentSet": [{"volumeId": id, "instanceId": instance, "status": "attached"}],
        });
        self.insert(volumes::SERVICE, region, id, merged(volume, &fields));
    }

    /// Adds a target group that drains for 300 seconds. Its fields are its attributes, by key.
    pub fn add_target_group(&self, arn: &str, attributes: Json) {
        let defaults = json!({
            target_groups::DRAIN_TIME: "300",
            "stickiness.enabled": "false",
            "slow_start.duration_seconds": "0",
        });
        self.insert(target_groups::SERVICE, region_of(arn), arn, merged(defaults, &attributes));
    }

    /// Adds an Auto Scaling group that cools down for 300 seconds. Its id is its name.
    pub fn add_scaling_group(&self, arn: &str, fields: Json) {
        let name = arn.rsplit('/').next().unwrap_or_default();
        let group = json!({
            "AutoScalingGroupName": name,
            "AutoScalingGroupARN": arn,
            "MinSize": 0,
            "MaxSize": 4,
            "DesiredCapacity": 2,
            "DefaultCooldown": 300,
            "HealthCheckType": "EC2",
        });
        self.insert(scaling_groups::SERVICE, region_of(arn), name, merged(group, &fields));
    }

    /// Adds a secret under the key that AWS manages.
    pub fn add_secret(&self, arn: &str, fields: Json) {
        let name = arn.rsplit(':').next().and_then(|name| Some(name.rsplit_once('-')?.0));
        let secret = json!({
            "ARN": arn,
            "Name": name,
            "LastChangedDate": 1_729_166_400.123,
            "VersionIdsToStages": {"5c1d7a52-0b7e-4c52-8f0e-3f6f1b2a9d10": ["AWSCURRENT"]},
        });
        self.insert(secrets::SERVICE, region_of(arn), arn, merged(secret, &fields));
    }

    /// Adds a Lambda authorizer that caches for 300 seconds. Its id is `API/AUTHORIZER`.
    pub fn add_authorizer(&self, region: &str, id: &str, fields: Json) {
        let authorizer = json!({
            "id": id.rsplit('/').next(),
            "name": "authorizer",
            "type": "REQUEST",
            "identitySource": "method.request.header.Authorization",
            "authorizerResultTtlInSeconds": 300,
        });
        self.insert(authorizers::SERVICE, region, id, merged(authorizer, &fields));
    }

    /// An object's fields, or null if there is none.
    pub fn object(&self, id: &str) -> Json {
        self.with(|aws| aws.objects.get(id).map(|object| object.fields.clone()).into())
    }

    /// Applies a merge patch with no checks.
    pub fn edit(&self, id: &str, patch: Json) {
        self.with(|aws| aws.land(Landing { id: id.to_owned(), patch }));
    }

    pub fn remove(&self, id: &str) {
        self.with(|aws| aws.objects.remove(id));
    }

    fn insert(&self, service: &'static str, region: &str, id: &str, fields: Json) {
        let place = Place { account: Aws::ACCOUNT.to_owned(), region: region.to_owned() };
        self.with(|aws| aws.objects.insert(id.to_owned(), Object { place, service, fields }));
    }
}

fn region_of(arn: &str) -> &str {
    arn.split(':').nth(3).unwrap_or_default()
}
