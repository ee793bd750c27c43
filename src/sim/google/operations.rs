//! Operations: every write starts one, and lands when it ends.

use std::time::{Duration, SystemTime};

use serde_json::{Value as Json, json};

use super::{Google, invalid, link, not_found, parent};
use crate::sim::json::{entries, merged, set};
use crate::sim::message::Answer;
use crate::sim::timeline::timestamp;
use crate::sim::{Cloud, Request, Response, Twist};

const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// A write that has passed its checks.
pub(super) struct Change {
    /// The API method, such as `patch`.
    pub method: &'static str,
    /// The object's path.
    pub target: String,
    /// The top-level fields to replace. Null removes one.
    pub fields: Json,
}

pub(super) struct Operation {
    document: Json,
    started: SystemTime,
    duration: Duration,
}

pub(super) enum Event {
    ChangeLands { change: Change, also: Option<Json> },
    OperationEnds { path: String, fails: bool },
}

impl Google {
    /// The operation that this request already started, if it carries a known `requestId`.
    pub(super) fn repeated(&self, path: &str, request: &Request) -> Result<Option<Json>, Response> {
        let Some(id) = request.param("requestId") else { return Ok(None) };
        if !uuid::Uuid::try_parse(id).is_ok_and(|id| !id.is_nil()) {
            return Err(invalid("Invalid value for field 'requestId'. Must be a non-zero UUID."));
        }
        let first = self.request_ids.get(&(path.to_owned(), id.to_owned()));
        first.map(|operation| self.get_operation(operation)).transpose()
    }

    /// Starts the operation for a request sent to `called`.
    pub(super) fn start_operation(
        &mut self,
        called: &str,
        request: &Request,
        change: Change,
        twist: &Twist,
    ) -> Answer {
        let scope = parent(parent(&change.target));
        let path = format!("{scope}/operations/operation-{}", self.next_serial());
        let mut document = self.describe_operation(&path, &change);
        if let Some(id) = request.param("requestId") {
            set(&mut document, "clientOperationId", id);
            self.request_ids.insert((called.to_owned(), id.to_owned()), path.clone());
        }
        let (started, duration) = (self.timeline.now(), self.operation_time);
        self.operations.insert(path.clone(), Operation { document, started, duration });

        let fails = twist.fail_operation;
        if !twist.ignore && !fails {
            let lands = Event::ChangeLands { change, also: twist.also.clone() };
            self.timeline.schedule(duration.saturating_add(twist.delay), lands);
        }
        self.timeline.schedule(duration, Event::OperationEnds { path: path.clone(), fails });
        // An operation that takes no time is already done in the reply.
        self.advance(started);
        self.get_operation(&path)
    }

    fn describe_operation(&mut self, path: &str, change: &Change) -> Json {
        let now = timestamp(self.timeline.now());
        let target = self.objects.get(&change.target).unwrap_or(&change.fields);
        let details = json!({
            "operationType": change.method,
            "targetLink": link(&change.target),
            "targetId": target["id"],
            "status": "RUNNING",
            "progress": 0,
            "insertTime": now,
            "startTime": now,
            "creationTimestamp": null,
        });
        merged(self.identity(path, "operation"), &details)
    }

    pub(super) fn get_operation(&self, path: &str) -> Answer {
        self.operations.get(path).map(|it| it.document.clone()).ok_or_else(|| not_found(path))
    }

    /// How long `wait` blocks.
    pub(super) fn wait_time(&self, path: &str) -> Duration {
        self.operations.get(path).map_or(Duration::ZERO, |operation| {
            let elapsed = self.timeline.now().duration_since(operation.started).unwrap_or_default();
            operation.duration.saturating_sub(elapsed).min(LONGEST_WAIT)
        })
    }

    pub(super) fn land(&mut self, event: Event) {
        match event {
            Event::ChangeLands { change, also } => self.land_change(&change, also),
            Event::OperationEnds { path, fails } => self.end_operation(&path, fails),
        }
    }

    fn land_change(&mut self, change: &Change, also: Option<Json>) {
        let fresh = (change.method == "insert").then(|| json!({}));
        let Some(mut object) = self.objects.remove(&change.target).or(fresh) else { return };
        for (field, value) in entries(&change.fields) {
            set(&mut object, field, value.clone());
        }
        self.store(&change.target, also.iter().fold(object, merged));
    }

    fn end_operation(&mut self, path: &str, fails: bool) {
        let Some(Operation { document, .. }) = self.operations.get_mut(path) else { return };
        let now = timestamp(self.timeline.now());
        json_patch::merge(document, &json!({"status": "DONE", "progress": 100, "endTime": now}));
        if fails {
            let message = "The operation is not supported on this resource.";
            let failure = json!({
                "error": {"errors": [{"code": "UNSUPPORTED_OPERATION", "message": message}]},
                "httpErrorStatusCode": 400,
                "httpErrorMessage": "BAD REQUEST",
            });
            json_patch::merge(document, &failure);
        }
    }
}
