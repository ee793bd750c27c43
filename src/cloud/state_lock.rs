//! Terraform's state lock in an object store. Each store supplies the latches that it is made of.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::OnceCell;

use super::backend::Backend;
use super::clouds::Clouds;
use super::latch::{Closing, Latch, LockInfo, halfway};
use super::refusal::{Cause, Miss};
use crate::problem::Problem;

const TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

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

/// The usual advice is about providers and kinds.
fn advised(miss: Miss) -> Problem {
    match miss.cause {
        Cause::Rejected | Cause::NotFound if miss.status.is_some() => {
            miss.problem.hint("Check the backend's settings, and that its credentials may lock.")
        }
        _ => miss.problem,
    }
}
