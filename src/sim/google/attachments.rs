//! Private Service Connect's service attachments: `insert` and `patch`.

use serde_json::{Value as Json, json};

use super::operations::Change;
use super::{Google, invalid};
use crate::sim::json::{entries, items, merged, take};
use crate::sim::{Cloud, Response};

/// Fields that a request may carry but cannot change.
const SERVER_OWNED: [&str; 7] = [
    "connectedEndpoints",
    "creationTimestamp",
    "id",
    "kind",
    "pscServiceAttachmentId",
    "region",
    "selfLink",
];

impl Google {
    pub(super) fn insert_attachment(
        &mut self,
        collection: &str,
        body: &Json,
    ) -> Result<Change, Response> {
        let target = self.vacant_path(collection, body)?;
        let defaults = json!({"enableProxyProtocol": false, "reconcileConnections": false});
        let fields = merged(self.identity(&target, "serviceAttachment"), &defaults);
        let fields = merged(fields, &settable(body));
        check_consumers(&fields)?;
        Ok(Change { method: "insert", target, fields })
    }

    /// A JSON merge patch, which must carry the current fingerprint.
    pub(super) fn patch_attachment(&self, path: &str, body: &Json) -> Result<Change, Response> {
        let attachment = self.find(path)?;
        if body["fingerprint"] != attachment["fingerprint"] {
            return Err(self.failure(412));
        }
        let patch = settable(body);
        let patched = merged(attachment.clone(), &patch);
        check_consumers(&patched)?;
        let fields = entries(&patch).map(|(field, _)| (field, patched[field].clone())).collect();
        Ok(Change { method: "patch", target: path.to_owned(), fields })
    }
}

fn settable(body: &Json) -> Json {
    let mut body = body.clone();
    for field in SERVER_OWNED {
        take(&mut body, field);
    }
    body
}

fn check_consumers(attachment: &Json) -> Result<(), Response> {
    let lists = ["consumerAcceptLists", "consumerRejectLists"];
    if attachment["connectionPreference"] == "ACCEPT_AUTOMATIC"
        && lists.iter().any(|list| !items(attachment, list).is_empty())
    {
        return Err(invalid(
            "Invalid value for field 'resource.connectionPreference': 'ACCEPT_AUTOMATIC'. \
             Incorrect combination of connection preference with accept and/or reject list",
        ));
    }
    Ok(())
}
