//! Terraform's state lock in an object store. Each store supplies the latches that it is made of.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use http::Method;
use http::header::CONTENT_LENGTH;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use super::channel::Channel;
use super::clouds::Clouds;
use super::contract::Access;
use super::refusal::{Cause, Miss};
use super::storage::Backend;
use super::transport::HttpResponse;
use crate::problem::Problem;

const TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Who holds a lock, as Terraform writes it in every backend.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct LockInfo {
    #[serde(rename = "ID")]
    pub id: String,
    pub operation: String,
    pub info: String,
    pub who: String,
    pub version: String,
    pub created: Timestamp,
    pub path: String,
}

/// Why a lock was not taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Denied {
    /// By someone else, who may not have said who they are.
    Held(Option<Box<LockInfo>>),
    /// Nothing of ours is in place.
    Refused(Problem),
    /// Some or all of the lock may be in place, and must be released.
    Unsure(Problem),
}

impl LockInfo {
    pub fn parse(json: &[u8]) -> Option<Self> {
        serde_json::from_slice(json).ok()
    }

    /// As it is stored in the lock on `path`.
    pub fn text_for(&self, path: &str) -> String {
        serde_json::json!(Self { path: path.into(), ..self.clone() }).to_string()
    }
}

/// One thing that Terraform takes to lock a state. Both calls are safe to repeat.
#[async_trait]
pub(super) trait Latch: Send + Sync {
    /// A latch that already bears this id counts as closed by this call.
    async fn close(&self, info: &LockInfo) -> Result<Closing, Miss>;

    /// It leaves a latch with any other id as it is.
    async fn open(&self, id: &str) -> Result<(), Miss>;
}

pub(super) enum Closing {
    /// With the id that `force-unlock` takes.
    Ours(String),
    Theirs(Option<LockInfo>),
}

impl Closing {
    /// For a latch that was found closed. It is ours if the reply to an earlier try was lost.
    pub(super) fn found(holder: Option<LockInfo>, ours: &LockInfo) -> Self {
        match holder {
            Some(holder) if holder.id == ours.id => Self::Ours(holder.id),
            other => Self::Theirs(other),
        }
    }
}

/// The lock on one workspace's state. It sends nothing until it is used.
pub struct StoreLock {
    backend: Backend,
    clouds: Arc<Clouds>,
    workspace: String,
    latches: OnceCell<Vec<Box<dyn Latch>>>,
}

impl StoreLock {
    pub fn new(backend: Backend, clouds: Arc<Clouds>, workspace: &str) -> Self {
        Self { backend, clouds, workspace: workspace.into(), latches: OnceCell::new() }
    }

    /// Closes every latch, or none. It gives the id that `force-unlock` takes.
    pub async fn acquire(&self, info: &LockInfo) -> Result<String, Denied> {
        let latches = self.latches().await.map_err(Denied::Refused)?;
        let mut id = info.id.clone();
        for (at, latch) in latches.iter().enumerate() {
            let denied = match persist(|| latch.close(info)).await {
                Ok(Closing::Ours(known_as)) => {
                    id = known_as;
                    continue;
                }
                Ok(Closing::Theirs(holder)) => Denied::Held(holder.map(Box::new)),
                Err(miss) if may_have_acted(&miss) => Denied::Unsure(advised(miss)),
                Err(miss) => Denied::Refused(advised(miss)),
            };
            open_all(&latches[..at], &info.id).await.map_err(Denied::Unsure)?;
            return Err(denied);
        }
        Ok(id)
    }

    pub async fn release(&self, id: &str) -> Result<(), Problem> {
        open_all(self.latches().await?, id).await
    }

    /// The state as it is now.
    pub async fn read(&self, limit_mib: usize) -> Result<Bytes, Problem> {
        let read = self.backend.read(&self.clouds, &self.workspace, limit_mib);
        read.await.map_err(|error| error.problem)
    }

    async fn latches(&self) -> Result<&[Box<dyn Latch>], Problem> {
        let connect = || self.backend.latches(&self.clouds, &self.workspace);
        Ok(self.latches.get_or_try_init(connect).await?)
    }
}

/// One that fails does not keep the others closed.
async fn open_all(latches: &[Box<dyn Latch>], id: &str) -> Result<(), Problem> {
    let mut result = Ok(());
    for latch in latches.iter().rev() {
        result = result.and(persist(|| latch.open(id)).await.map_err(advised));
    }
    result
}

/// Repeats a whole exchange, never one request of it: a second delete could hit another's lock.
async fn persist<T, F>(exchange: impl Fn() -> F) -> Result<T, Miss>
where
    F: Future<Output = Result<T, Miss>>,
{
    let (mut tries, mut has_acted) = (0, false);
    loop {
        let miss = match exchange().await {
            Ok(answer) => return Ok(answer),
            Err(miss) => miss,
        };
        tries += 1;
        has_acted |= may_have_acted(&miss);
        let is_final =
            matches!(miss.cause, Cause::Rejected | Cause::Unauthenticated | Cause::NotFound);
        if is_final || tries == TRIES {
            return Err(if has_acted { halfway(miss) } else { miss });
        }
        let pause = (FIRST_PAUSE * 2u32.pow(tries - 1)).max(miss.retry_after.unwrap_or_default());
        tokio::time::sleep(pause.min(LONGEST_PAUSE)).await;
    }
}

fn may_have_acted(miss: &Miss) -> bool {
    matches!(miss.cause, Cause::Interrupted | Cause::Server | Cause::Garbled)
}

/// A failure that came after a request which had, or may have had, its effect.
pub(super) fn halfway(miss: Miss) -> Miss {
    Miss { cause: Cause::Interrupted, ..miss }
}

pub(super) fn has_status(miss: &Miss, statuses: &[u16]) -> bool {
    miss.status.is_some_and(|status| statuses.contains(&status.as_u16()))
}

/// The usual advice is about providers and kinds.
fn advised(miss: Miss) -> Problem {
    match miss.cause {
        Cause::Rejected | Cause::NotFound if miss.status.is_some() => {
            miss.problem.hint("Check the backend's settings, and that its credentials may lock.")
        }
        _ => miss.problem,
    }
}

/// One request about a latch.
pub(super) struct Letter<'a> {
    method: Method,
    path: &'a str,
    query: Vec<(String, String)>,
    headers: Vec<(String, String)>,
    body: String,
}

impl<'a> Letter<'a> {
    pub(super) fn new(method: Method, path: &'a str) -> Self {
        Self { method, path, query: Vec::new(), headers: Vec::new(), body: String::new() }
    }

    pub(super) fn query(mut self, name: &str, value: &str) -> Self {
        self.query.push((name.into(), value.into()));
        self
    }

    pub(super) fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub(super) fn headers(mut self, more: impl IntoIterator<Item = (String, String)>) -> Self {
        self.headers.extend(more);
        self
    }

    pub(super) fn body(self, content_type: &str, body: String) -> Self {
        Self { body, ..self.header("content-type", content_type) }
    }

    /// Makes one attempt.
    pub(super) async fn send(self, channel: &Channel) -> Result<HttpResponse, Miss> {
        let url = channel.endpoint.url(self.path, &self.query).map_err(Miss::rejected)?;
        let access = if self.method == Method::GET { Access::Read } else { Access::Write };
        let mut builder = http::Request::builder().uri(url.as_str());
        if matches!(self.method, Method::PUT | Method::POST) {
            builder = builder.header(CONTENT_LENGTH, self.body.len());
        }
        for (name, value) in &self.headers {
            builder = builder.header(name, value);
        }
        let request = builder.method(self.method).body(self.body.into()).map_err(|error| {
            let problem = Problem::new(format!("The request is not valid HTTP: {error}"));
            Miss::rejected(problem.hint("Check the backend's settings."))
        })?;
        let ticket = channel.admit().await?;
        channel.deliver(access, &ticket, request).await
    }
}

pub(super) fn header<'a>(response: &'a HttpResponse, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
