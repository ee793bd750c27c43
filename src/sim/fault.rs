//! Faults to inject, and which requests they strike.

use std::time::Duration;

use serde_json::Value as Json;

use super::{Cloud, Request, Response, Twist};

/// Something that goes wrong. Several can strike one request, such as `Delay` with `DropAfter`.
#[derive(Clone, Debug)]
pub enum Fault {
    /// Answers with this status and the vendor's error body. The request has no effect.
    Status(u16),
    /// Carries the request out, then answers as `Status` does.
    StatusAfter(u16),
    /// Gives exactly this response. The request has no effect.
    Answer(Response),
    /// Carries the request out, then gives exactly this response.
    AnswerAfter(Response),
    /// Closes the connection. The request has no effect.
    Drop,
    /// Carries the request out, then closes the connection.
    DropAfter,
    /// Carries the request out, and answers this much later.
    Stall(Duration),
    /// Throttles as the vendor does, with a `Retry-After` of this many seconds if given.
    Throttle(Option<u64>),
    /// Carries the request out, then answers 200 with a body that is not JSON.
    Garbage,
    /// Answers 307 with this location. The request has no effect.
    Redirect(String),
    /// Accepts a write and changes nothing.
    Ignore,
    /// Accepts a write, whose change lands this much later.
    Delay(Duration),
    /// Applies a write, and this merge patch to the same object.
    AlsoChange(Json),
    /// Accepts a write, whose operation then ends with an error inside a 200.
    FailOperation,
    /// Applies a write, whose restart leaves the cluster terminated.
    FailRestart,
}

/// Picks requests. It matches every time, unless `once`, `times`, `nth` or `after` limits it.
#[derive(Clone, Debug, Default)]
pub struct When {
    verb: Option<String>,
    writes_only: bool,
    path: String,
    mentions: Vec<String>,
    skip: usize,
    limit: Option<usize>,
    seen: usize,
}

impl When {
    pub fn any() -> Self {
        Self::default()
    }

    /// Requests to change a resource.
    pub fn write() -> Self {
        Self { writes_only: true, ..Self::default() }
    }

    /// Requests whose path contains `part`.
    pub fn path(part: &str) -> Self {
        Self { path: part.to_owned(), ..Self::default() }
    }

    /// GET requests whose path contains `part`.
    pub fn get(part: &str) -> Self {
        Self { verb: Some("GET".to_owned()), ..Self::path(part) }
    }

    /// Only requests with `text`, such as an id, in their path, query or body.
    pub fn mentioning(mut self, text: impl ToString) -> Self {
        self.mentions.push(text.to_string());
        self
    }

    /// Lets the first `count` matches pass.
    pub fn after(self, count: usize) -> Self {
        Self { skip: count, ..self }
    }

    pub fn times(self, count: usize) -> Self {
        Self { limit: Some(count), ..self }
    }

    pub fn once(self) -> Self {
        self.times(1)
    }

    /// Only this match, counting from 1.
    pub fn nth(self, number: usize) -> Self {
        self.after(number.saturating_sub(1)).once()
    }

    /// Counts the request if it matches, and says whether its turn has come.
    pub(super) fn strikes(&mut self, request: &Request, is_write: bool) -> bool {
        if !self.matches(request, is_write) {
            return false;
        }
        self.seen += 1;
        self.seen > self.skip && self.limit.is_none_or(|limit| self.seen - self.skip <= limit)
    }

    fn matches(&self, request: &Request, is_write: bool) -> bool {
        let mentioned = |text: &String| {
            request.path.contains(text)
                || request.text.contains(text)
                || request.query.iter().any(|(_, value)| value.contains(text))
        };
        (is_write || !self.writes_only)
            && self.verb.as_ref().is_none_or(|verb| *verb == request.verb)
            && request.path.contains(&self.path)
            && self.mentions.iter().all(mentioned)
    }
}

/// What the faults that strike one request add up to.
#[derive(Default)]
pub(super) struct Mishap {
    twist: Twist,
    /// The request never reaches the cloud.
    intercepted: bool,
    delivery: Delivery,
    pub stall: Duration,
}

#[derive(Default)]
enum Delivery {
    #[default]
    Faithful,
    Replaced(Response),
    Dropped,
}

impl Mishap {
    pub fn add(&mut self, fault: &Fault, request: &Request, cloud: &impl Cloud) {
        use Delivery::{Dropped, Replaced};
        match fault.clone() {
            Fault::Status(status) => self.intercept(Replaced(cloud.failure_for(request, status))),
            Fault::StatusAfter(status) => {
                self.delivery = Replaced(cloud.failure_for(request, status))
            }
            Fault::Answer(response) => self.intercept(Replaced(response)),
            Fault::AnswerAfter(response) => self.delivery = Replaced(response),
            Fault::Drop => self.intercept(Dropped),
            Fault::DropAfter => self.delivery = Dropped,
            Fault::Stall(time) => self.stall = time,
            Fault::Throttle(None) => self.intercept(Replaced(cloud.throttled_for(request))),
            Fault::Throttle(Some(seconds)) => {
                let response =
                    cloud.throttled_for(request).with_header("retry-after", &seconds.to_string());
                self.intercept(Replaced(response));
            }
            Fault::Garbage => self.delivery = Replaced(Response::text(200, "<html>Sign in</html>")),
            Fault::Redirect(to) => {
                self.intercept(Replaced(Response::text(307, "").with_header("location", &to)));
            }
            Fault::Ignore => self.twist.ignore = true,
            Fault::Delay(time) => self.twist.delay = time,
            Fault::AlsoChange(patch) => self.twist.also = Some(patch),
            Fault::FailOperation => self.twist.fail_operation = true,
            Fault::FailRestart => self.twist.fail_restart = true,
        }
    }

    fn intercept(&mut self, delivery: Delivery) {
        self.intercepted = true;
        self.delivery = delivery;
    }

    /// Plays the request out. None means that the connection is dropped.
    pub fn play(self, request: &Request, cloud: &mut impl Cloud) -> Option<Response> {
        let response = (!self.intercepted).then(|| cloud.handle(request, &self.twist));
        match self.delivery {
            Delivery::Faithful => response,
            Delivery::Replaced(replacement) => Some(replacement),
            Delivery::Dropped => None,
        }
    }
}
