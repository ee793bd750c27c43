//! Why an attempt failed, in terms that are the same for every cloud.

use std::time::Duration;

use http::StatusCode;
use http::header::RETRY_AFTER;

use super::exchange::{CloudError, Failure};
use super::transport::HttpResponse;
use crate::problem::Problem;

/// The longest that one call is retried, or that a server can make us pause.
pub(super) const PATIENCE: Duration = Duration::from_secs(600);

/// An unsuccessful response, as its cloud reads it.
pub(super) struct Refusal {
    pub cause: Cause,
    pub code: Option<String>,
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// The API itself says that the object does not exist.
    NotFound,
    /// The credentials are missing or refused, and there are no others to try.
    Unauthenticated,
    /// The credentials were refused, and new ones are ready.
    Renewed,
    Throttled,
    /// The object is in the middle of something, or a precondition failed.
    Busy,
    /// Any other failure that had no effect.
    Rejected,
    /// The request never left.
    Unreachable,
    /// The request left, and no whole reply came back.
    Interrupted,
    /// The server failed, perhaps after acting.
    Server,
    /// The server acted, and its reply cannot be used.
    Garbled,
}

impl Cause {
    /// What the status alone proves. A 404 may come from a proxy or a wrong path, so it does not
    /// prove that an object is gone.
    pub(super) fn of(status: StatusCode) -> Self {
        match status.as_u16() {
            401 => Self::Unauthenticated,
            412 => Self::Busy,
            429 => Self::Throttled,
            // A 303 says that the request was handled; 408 and 499 that it was cut short.
            303 => Self::Garbled,
            408 | 499 | 500.. => Self::Server,
            _ => Self::Rejected,
        }
    }
}

impl Refusal {
    /// `400 INVALID_STATE: Cluster 1 is in unexpected state Resizing`
    pub(super) fn describe(&self, status: StatusCode) -> String {
        let code = self.code.as_deref().or(status.canonical_reason());
        let code = code.map(|code| format!(" {code}")).unwrap_or_default();
        let message = self.message.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
        format!("{}{code}{message}", status.as_u16())
    }

    pub(super) fn next_step(&self, status: StatusCode) -> &'static str {
        match (self.cause, status.as_u16()) {
            (Cause::NotFound, _) => "Check that the object still exists.",
            (Cause::Throttled, _) => "Try again later, or lower --rate.",
            (Cause::Busy, _) => "Try again when the object is idle.",
            (Cause::Server, _) => "Try again later.",
            (_, 300..=399) => {
                "Redirects are not followed: check the host, and that this network may reach it."
            }
            (_, 403) => "Check the permissions of these credentials.",
            (_, 404 | 405) => "Check the provider's host or endpoint, and the kind's path.",
            _ => "Check the config against this message.",
        }
    }
}

/// One failed attempt.
#[derive(Clone, Debug)]
pub(super) struct Miss {
    pub cause: Cause,
    pub problem: Problem,
    pub retry_after: Option<Duration>,
    /// Of the API's refusal.
    pub status: Option<StatusCode>,
    pub code: Option<Box<str>>,
}

impl Miss {
    pub(super) fn new(cause: Cause, problem: Problem) -> Self {
        Self { cause, problem, retry_after: None, status: None, code: None }
    }

    pub(super) fn rejected(problem: Problem) -> Self {
        Self::new(Cause::Rejected, problem)
    }
}

impl From<Miss> for CloudError {
    fn from(miss: Miss) -> Self {
        let failure = match miss.cause {
            Cause::NotFound => Failure::NotFound,
            Cause::Unauthenticated | Cause::Renewed => Failure::Credentials,
            _ => Failure::Other,
        };
        Self { failure, problem: miss.problem }
    }
}

/// `Retry-After`, in seconds or as a date.
pub(super) fn retry_after(response: &HttpResponse) -> Option<Duration> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let wait = match value.parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => {
            let date = jiff::fmt::rfc2822::parse(value).ok()?.timestamp();
            date.duration_since(jiff::Timestamp::now()).try_into().ok()?
        }
    };
    Some(wait.min(PATIENCE))
}
