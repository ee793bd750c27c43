//! Google Cloud: logging in, Cloud Storage, and the parts of Compute Engine that tests repair.

mod aggregated;
mod attachments;
mod field_mask;
mod groups;
mod instances;
mod login;
mod operations;
mod seed;
mod storage;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE, Engine};
use serde_json::{Value as Json, json};

use self::operations::{Event, Operation};
use super::json::{merged, set};
use super::message::Answer;
use super::timeline::{Timeline, timestamp};
use super::{Cloud, Request, Response, Tokens, Twist};

/// Links in responses start with this, whichever host was called.
const LINK_BASE: &str = "https://www.googleapis.com/compute/v1/";

/// The collections that have an aggregated list.
const LISTED: [&str; 3] = ["instances", "instanceGroupManagers", "serviceAttachments"];

/// Every project at one origin. Seed and inspect it through [`Sim`](super::Sim).
///
/// An object is named by its path, such as `projects/p/zones/us-east1-b/instances/vm`.
pub struct Google {
    /// How long an operation runs. Its change lands when it ends.
    pub operation_time: Duration,
    pub scheduling_mode: SchedulingMode,
    /// The most items in a page of a list, whatever the client asks for.
    pub page_limit: usize,
    /// Scopes, such as `zones/us-east1-b`, that aggregated lists cannot reach.
    pub unreachable: Vec<String>,
    objects: BTreeMap<String, Json>,
    /// What Cloud Storage holds, by bucket and name.
    files: HashMap<(String, String), storage::File>,
    operations: HashMap<String, Operation>,
    /// The operation that each target and `requestId` started.
    request_ids: HashMap<(String, String), String>,
    serial: u64,
    tokens: Tokens,
    timeline: Timeline<Event>,
}

/// What `setScheduling` does with the fields that a request omits. Google does not document it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchedulingMode {
    /// They keep their values, as the evidence suggests.
    Merge,
    /// They return to their defaults.
    Replace,
}

impl Google {
    /// An access token that the API accepts.
    pub const TOKEN: &str = "fake-token";
    /// The user credentials that `/token` accepts.
    pub const CLIENT_ID: &str = "fake-client-id";
    pub const CLIENT_SECRET: &str = "fake-client-secret";
    pub const REFRESH_TOKEN: &str = "fake-refresh-token";
    /// The account that may be impersonated, and whose JWTs pass with any signature.
    pub const SERVICE_ACCOUNT: &str = "terraform@demo-project.iam.gserviceaccount.com";

    fn route(&mut self, request: &Request, twist: &Twist) -> Answer {
        let is_post = request.verb == "POST";
        if is_post && request.path == "/token" {
            return self.issue_token(request);
        }
        if !self.is_logged_in(request) {
            return Err(self.failure(401));
        }
        if is_post && let Some(account) = login::impersonated_account(request) {
            return self.impersonate(&account, &request.body);
        }
        let path = compute_path(request).ok_or_else(|| not_found(&request.path))?;
        let body = self.compute(path, request, twist)?;
        match request.param("fields") {
            Some(mask) => field_mask::select(&body, mask),
            None => Ok(body),
        }
    }

    fn compute(&mut self, path: &str, request: &Request, twist: &Twist) -> Answer {
        let segments: Vec<&str> = path.split('/').collect();
        let ["projects", project, rest @ ..] = segments.as_slice() else {
            return Err(not_found(path));
        };
        let change = match (request.verb.as_str(), rest) {
            ("GET", ["aggregated", kind]) if LISTED.contains(kind) => {
                return self.aggregated_list(project, kind, request);
            }
            ("GET", ["zones", zone]) => return Ok(instances::zone(project, zone)),
            ("GET", ["global", "images", name]) => return Ok(instances::image(path, name)),
            ("GET", [_, _, "operations", _]) => return self.get_operation(path),
            ("POST", [_, _, "operations", _, "wait"]) => return self.get_operation(parent(path)),
            ("GET", _) => return Ok(self.report(self.find(path)?)),
            _ if !request.body.is_object() => {
                return Err(error(400, "parseError", "Invalid JSON payload received."));
            }
            _ if let Some(first) = self.repeated(path, request)? => return Ok(first),
            ("POST", ["zones", _, "instances"]) => self.insert_instance(path, &request.body),
            ("POST", ["zones", _, "instances", _, "setScheduling"]) => {
                self.set_scheduling(parent(path), &request.body)
            }
            ("POST", ["regions", _, "instanceGroupManagers"]) => {
                self.insert_group(path, &request.body)
            }
            ("PATCH", ["regions", _, "instanceGroupManagers", _]) => {
                self.patch_group(path, &request.body)
            }
            ("POST", ["regions", _, "serviceAttachments"]) => {
                self.insert_attachment(path, &request.body)
            }
            ("PATCH", ["regions", _, "serviceAttachments", _]) => {
                self.patch_attachment(path, &request.body)
            }
            _ => Err(not_found(path)),
        }?;
        self.start_operation(path, request, change, twist)
    }

    fn find(&self, path: &str) -> Result<&Json, Response> {
        self.objects.get(path).ok_or_else(|| not_found(path))
    }

    /// An object as a response shows it, with fields that change by themselves.
    fn report(&self, object: &Json) -> Json {
        let heartbeat = json!({"time": timestamp(self.timeline.now()), "serial": self.serial});
        merged(object.clone(), &json!({"undocumentedHeartbeat": heartbeat}))
    }

    /// Saves an object under a new fingerprint.
    fn store(&mut self, path: &str, mut object: Json) {
        // The first byte makes it start with a character of the URL-safe alphabet.
        let bytes = (self.next_serial() | 0xf8 << 56).to_be_bytes();
        set(&mut object, "fingerprint", BASE64_URL_SAFE.encode(bytes));
        self.objects.insert(path.to_owned(), object);
    }

    /// What every new object has.
    fn identity(&mut self, path: &str, kind: &str) -> Json {
        let mut identity = json!({
            "kind": format!("compute#{kind}"),
            "id": self.next_id(),
            "name": last_segment(path),
            "selfLink": link(path),
            "creationTimestamp": "2024-10-17T05:00:00.000-07:00",
        });
        let scope = parent(parent(path));
        set(&mut identity, if scope.contains("/zones/") { "zone" } else { "region" }, link(scope));
        identity
    }

    /// The path that an insert into `collection` would create.
    fn vacant_path(&self, collection: &str, body: &Json) -> Result<String, Response> {
        let name = body["name"].as_str().filter(|name| !name.is_empty() && !name.contains('/'));
        let name = name.ok_or_else(|| invalid("Invalid value for field 'resource.name'."))?;
        let path = format!("{collection}/{name}");
        if self.objects.contains_key(&path) {
            return Err(error(
                409,
                "alreadyExists",
                &format!("The resource '{path}' already exists"),
            ));
        }
        Ok(path)
    }

    /// Ids are too long for a 64-bit float, like real ones.
    fn next_id(&mut self) -> String {
        (7_364_019_283_746_501_000 + self.next_serial()).to_string()
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}

impl Default for Google {
    fn default() -> Self {
        Self {
            operation_time: Duration::from_millis(50),
            scheduling_mode: SchedulingMode::Merge,
            page_limit: 500,
            unreachable: Vec::new(),
            objects: BTreeMap::new(),
            files: HashMap::new(),
            operations: HashMap::new(),
            request_ids: HashMap::new(),
            serial: 0,
            tokens: Tokens::new(Self::TOKEN),
            timeline: Timeline::new(),
        }
    }
}

impl Cloud for Google {
    fn advance(&mut self, now: SystemTime) {
        while let Some(event) = self.timeline.step(now) {
            self.land(event);
        }
    }

    fn handle(&mut self, request: &Request, twist: &Twist) -> Response {
        self.next_serial();
        self.storage(request).unwrap_or_else(|| self.route(request, twist).into())
    }

    fn is_write(&self, request: &Request) -> bool {
        request.verb != "GET" && compute_path(request).is_some() && awaited(request).is_none()
    }

    fn long_poll(&self, request: &Request) -> Duration {
        awaited(request).map_or(Duration::ZERO, |operation| self.wait_time(operation))
    }

    fn failure(&self, status: u16) -> Response {
        let (reason, message) = match status {
            400 => ("badRequest", "The request is not valid."),
            401 => ("authError", "Request had invalid authentication credentials."),
            403 => ("forbidden", "A required permission is missing."),
            404 => ("notFound", "The resource was not found"),
            409 => ("operationInProgress", "Another operation is in progress."),
            412 => ("conditionNotMet", "Invalid fingerprint."),
            429 => ("rateLimitExceeded", "Rate Limit Exceeded"),
            _ => ("backendError", "Internal error. Please try again."),
        };
        error(status, reason, message)
    }

    /// Compute throttles with a 403.
    fn throttled(&self) -> Response {
        error(403, "rateLimitExceeded", "Rate Limit Exceeded")
    }

    fn tokens(&mut self) -> &mut Tokens {
        &mut self.tokens
    }
}

fn compute_path(request: &Request) -> Option<&str> {
    ["/compute/v1/", "/compute/beta/"].iter().find_map(|base| request.path.strip_prefix(base))
}

/// The operation that a `wait` call is for.
fn awaited(request: &Request) -> Option<&str> {
    compute_path(request)?.strip_suffix("/wait").filter(|path| path.contains("/operations/"))
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn last_segment(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, last)| last)
}

/// The `projects/NAME` that a path starts with.
fn project_of(path: &str) -> String {
    path.split('/').take(2).collect::<Vec<_>>().join("/")
}

/// The full link for a path or link.
fn link(path: &str) -> String {
    format!("{LINK_BASE}{}", path.strip_prefix(LINK_BASE).unwrap_or(path))
}

fn error(status: u16, reason: &str, message: &str) -> Response {
    let domain = if reason == "rateLimitExceeded" { "usageLimits" } else { "global" };
    let errors = [json!({"message": message, "domain": domain, "reason": reason})];
    Response::json(status, json!({"error": {"code": status, "message": message, "errors": errors}}))
}

fn invalid(message: &str) -> Response {
    error(400, "invalid", message)
}

fn not_found(path: &str) -> Response {
    error(404, "notFound", &format!("The resource '{path}' was not found"))
}
