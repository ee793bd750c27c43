//! What each simulated cloud provides.

use std::time::{Duration, SystemTime};

use serde_json::Value as Json;

use super::{Request, Response, Tokens};

/// One vendor's API, as a synchronous state machine. It never reads a clock.
pub trait Cloud: Send + 'static {
    /// Carries out what has fallen due. Called before anything else looks at the cloud.
    fn advance(&mut self, now: SystemTime);

    /// Answers a request, with its effect bent by `twist`.
    fn handle(&mut self, request: &Request, twist: &Twist) -> Response;

    /// Whether a request asks to change a resource, as opposed to reading, waiting or logging in.
    fn is_write(&self, request: &Request) -> bool;

    /// How long the API keeps this request open before it answers.
    fn long_poll(&self, _request: &Request) -> Duration {
        Duration::ZERO
    }

    /// An error with this status, in the vendor's format.
    fn failure(&self, status: u16) -> Response;

    /// The vendor's way of saying "slow down".
    fn throttled(&self) -> Response;

    /// As `failure`, for a vendor whose format depends on the request.
    fn failure_for(&self, _request: &Request, status: u16) -> Response {
        self.failure(status)
    }

    /// As `throttled`, for a vendor whose format depends on the request.
    fn throttled_for(&self, _request: &Request) -> Response {
        self.throttled()
    }

    /// The bearer tokens that the cloud accepts.
    fn tokens(&mut self) -> &mut Tokens;
}

/// How an accepted write goes wrong. The default is that it does not.
#[derive(Clone, Debug, Default)]
pub struct Twist {
    /// Nothing changes, though the cloud reports success.
    pub ignore: bool,
    /// The change lands this much later than the cloud says.
    pub delay: Duration,
    /// A merge patch that lands together with the change.
    pub also: Option<Json>,
    pub fail_operation: bool,
    pub fail_restart: bool,
}
