//! Regional managed instance groups: `insert` and `patch`.

use serde_json::{Value as Json, json};

use super::operations::Change;
use super::{Google, invalid, last_segment, link, parent, project_of};
use crate::sim::json::{at, entries, fill, items, items_mut, merged, set, text};
use crate::sim::{Cloud, Response};

/// Fields that a patch may carry but cannot change.
const SERVER_OWNED: [&str; 8] = [
    "creationTimestamp",
    "currentActions",
    "id",
    "instanceGroup",
    "kind",
    "region",
    "selfLink",
    "status",
];

impl Google {
    pub(super) fn insert_group(
        &mut self,
        collection: &str,
        body: &Json,
    ) -> Result<Change, Response> {
        let target = self.vacant_path(collection, body)?;
        let fields = self.new_group(&target, body);
        check_shape(&fields)?;
        Ok(Change { method: "insert", target, fields })
    }

    /// `fields`, with what the server adds to a group.
    pub(super) fn new_group(&mut self, path: &str, fields: &Json) -> Json {
        let (project, region, name) = (project_of(path), parent(parent(path)), last_segment(path));
        let zones =
            ["b", "c", "d"].map(|it| json!({"zone": format!("{}-{it}", last_segment(region))}));
        let defaults = json!({
            "baseInstanceName": name,
            "targetSize": 3,
            "instanceGroup": link(&format!("{region}/instanceGroups/{name}")),
            "distributionPolicy": {"targetShape": "EVEN", "zones": zones},
            "versions": [{"instanceTemplate": format!("{project}/global/instanceTemplates/{name}")}],
            "updatePolicy": {
                "type": "OPPORTUNISTIC",
                "minimalAction": "REPLACE",
                "replacementMethod": "SUBSTITUTE",
                "instanceRedistributionType": "PROACTIVE",
                "maxSurge": {"fixed": 3},
                "maxUnavailable": {"fixed": 3},
            },
            "status": {
                "isStable": true,
                "versionTarget": {"isReached": true},
                "stateful": {"hasStatefulConfig": false, "perInstanceConfigs": {"allEffective": true}},
            },
        });
        let mut group = merged(self.identity(path, "instanceGroupManager"), &defaults);
        json_patch::merge(&mut group, fields);
        for entry in items_mut(&mut group, "distributionPolicy.zones") {
            let zone = link(&format!("{project}/zones/{}", last_segment(text(entry, "zone"))));
            set(entry, "zone", zone);
        }
        complete_versions(&mut group);
        group
    }

    /// A JSON merge patch. The fingerprint is checked only if it is sent.
    pub(super) fn patch_group(&self, path: &str, body: &Json) -> Result<Change, Response> {
        let group = self.find(path)?;
        if body.get("fingerprint").is_some_and(|sent| *sent != group["fingerprint"]) {
            return Err(self.failure(412));
        }
        let mut patched = merged(group.clone(), body);
        let zones = "distributionPolicy.zones";
        if at(&patched, zones) != at(group, zones) {
            return Err(invalid(&format!(
                "Invalid value for field 'resource.{zones}[0].zone': '{}'. Zone configuration is immutable.",
                text(&at(body, zones)[0], "zone"),
            )));
        }
        if body.get("distributionPolicy").or(body.get("updatePolicy")).is_some() {
            check_shape(&patched)?;
        }
        complete_versions(&mut patched);
        let sent = entries(body).map(|(field, _)| field.as_str());
        let fields = (sent.filter(|field| !SERVER_OWNED.contains(field)))
            .map(|field| (field, patched[field].clone()))
            .collect();
        Ok(Change { method: "patch", target: path.to_owned(), fields })
    }
}

fn complete_versions(group: &mut Json) {
    for version in items_mut(group, "versions") {
        set(version, "instanceTemplate", version["instanceTemplate"].as_str().map(link));
        fill(version, "targetSize", json!({}));
    }
}

fn check_shape(group: &Json) -> Result<(), Response> {
    let shape = text(group, "distributionPolicy.targetShape");
    let redistributes = text(group, "updatePolicy.instanceRedistributionType") != "NONE";
    let refusal = match shape {
        "EVEN" => return Ok(()),
        "BALANCED" | "ANY_SINGLE_ZONE" if redistributes => {
            "This shape requires the instance redistribution type NONE."
        }
        "BALANCED" | "ANY_SINGLE_ZONE" | "ANY" if items(group, "versions").len() > 1 => {
            "This shape does not support more than one version."
        }
        "BALANCED" | "ANY_SINGLE_ZONE" | "ANY" => return Ok(()),
        _ => "There is no such shape.",
    };
    Err(invalid(&format!(
        "Invalid value for field 'resource.distributionPolicy.targetShape': '{shape}'. {refusal}"
    )))
}
