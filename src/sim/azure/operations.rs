//! Long operations: every write starts one, and lands when it ends.

use base64::prelude::{BASE64_URL_SAFE, Engine};
use serde_json::{Value as Json, json};

use super::services::{self, STATE, TARGET_STATE};
use super::{Azure, Polling, Reply, error, not_found};
use crate::sim::json::{at, merged, set};
use crate::sim::{Request, Response, Twist};

const FAILURE_CODE: &str = "UpdateFailed";
const FAILURE_MESSAGE: &str = "The region has no capacity for the requested units.";

pub(super) struct Operation {
    /// The service's key.
    key: String,
    status: Status,
}

#[derive(Clone, Copy)]
pub(super) enum Status {
    InProgress,
    Succeeded,
    Failed,
}

pub(super) enum Event {
    ChangeLands { key: String, next: Json },
    OperationEnds { name: String, status: Status },
}

impl Azure {
    /// Schedules the service's change to `next`, and adds the polling headers to `accepted`.
    pub(super) fn start_operation(
        &mut self,
        accepted: Response,
        key: &str,
        next: Json,
        request: &Request,
        twist: &Twist,
    ) -> Response {
        // It ends in `=`, as real ones may.
        let name = BASE64_URL_SAFE.encode(self.next_serial().to_be_bytes());
        let link = self.link(request, &format!("{}/operationresults/{name}", request.path));
        let operation = Operation { key: key.to_owned(), status: Status::InProgress };
        self.operations.insert(name.clone(), operation);

        if !twist.ignore && !twist.fail_operation {
            let next = twist.also.iter().fold(next, merged);
            let lands = Event::ChangeLands { key: key.to_owned(), next };
            self.timeline.schedule(self.operation_time.saturating_add(twist.delay), lands);
        }
        let status = if twist.fail_operation { Status::Failed } else { Status::Succeeded };
        self.timeline.schedule(self.operation_time, Event::OperationEnds { name, status });

        let accepted = self.with_retry_after(accepted).with_header("location", &link);
        match self.polling {
            Polling::Location => accepted,
            Polling::AsyncOperation => {
                accepted.with_header("azure-asyncoperation", &format!("{link}&asyncResponse"))
            }
        }
    }

    pub(super) fn poll(&self, request: &Request) -> Reply {
        let name = request.path.rsplit('/').next().unwrap_or_default();
        let operation = self.operations.get(name).ok_or_else(|| not_found(&request.path))?;
        if request.param("asyncResponse").is_some() {
            return Ok(self.report(operation.status));
        }
        match operation.status {
            Status::InProgress => {
                let waiting = self.with_retry_after(Response::text(202, ""));
                Ok(waiting.with_header("location", &self.link(request, &request.path)))
            }
            Status::Succeeded => Ok(services::reply(200, self.find(&operation.key)?)),
            Status::Failed => Err(error(400, FAILURE_CODE, FAILURE_MESSAGE)),
        }
    }

    /// What an `Azure-AsyncOperation` link says.
    fn report(&self, status: Status) -> Response {
        match status {
            Status::InProgress => {
                self.with_retry_after(Response::json(200, json!({"status": "InProgress"})))
            }
            Status::Succeeded => Response::json(200, json!({"status": "Succeeded"})),
            Status::Failed => {
                let error = json!({"code": FAILURE_CODE, "message": FAILURE_MESSAGE});
                Response::json(200, json!({"status": "Failed", "error": error}))
            }
        }
    }

    fn with_retry_after(&self, response: Response) -> Response {
        response.with_header("retry-after", &self.retry_after.to_string())
    }

    pub(super) fn land(&mut self, event: Event) {
        match event {
            Event::ChangeLands { key, mut next } => self.edit(&key, |service| {
                set(&mut next, TARGET_STATE, at(service, TARGET_STATE).clone());
                *service = next;
            }),
            Event::OperationEnds { name, status } => self.end_operation(&name, status),
        }
    }

    /// A failed update leaves the service as it was. A failed creation leaves it `Failed`.
    fn end_operation(&mut self, name: &str, status: Status) {
        let Some(operation) = self.operations.get_mut(name) else { return };
        operation.status = status;
        let key = operation.key.clone();
        self.edit(&key, |service| {
            set(service, TARGET_STATE, "");
            if matches!(status, Status::Failed) && at(service, STATE) == "Created" {
                set(service, STATE, "Failed");
            }
        });
    }
}
