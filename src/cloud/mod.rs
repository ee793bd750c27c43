//! One HTTP path to every cloud, with each cloud's credentials, paging, errors and operations.
//!
//! [`Clouds`] turns a provider configuration into a [`Reader`], which cannot write. A [`Writer`]
//! wraps one. Both go through a `Channel`, which paces, signs, sends and logs each attempt. What
//! differs between clouds is behind the trait in `contract`, and only `registry` names them.

mod action;
mod aws;
mod azure;
mod backend;
mod block;
mod breaker;
mod bucket;
mod cache;
mod channel;
mod clouds;
mod connections;
mod contract;
mod databricks;
mod endpoint;
mod exchange;
mod google;
mod header;
mod jwt;
mod latch;
mod limit;
mod limiter;
mod login;
mod mask;
mod network;
mod offline;
mod paging;
mod reader;
mod refusal;
mod registry;
mod rest;
mod secrets;
mod session;
mod state_lock;
mod storage;
#[cfg(test)]
mod tests;
mod transport;
mod whereabouts;
mod writer;

pub use action::{Action, check_write_path};
pub use backend::Backend;
pub use clouds::{Clouds, Options};
pub use endpoint::check_path;
pub use exchange::{
    Account, Api, Call, CloudError, Failure, Operation, Paging, Request, Sent, Verb, Waited,
};
pub use latch::LockInfo;
pub use network::network;
pub use offline::Script;
pub use reader::Reader;
pub use registry::{check, check_header, scope_setting};
pub use rest::check_parameter;
pub use state_lock::{Denied, StoreLock};
#[cfg(test)]
pub use transport::{Transport, TransportError};
pub use whereabouts::Whereabouts;
pub use writer::Writer;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Every lock here guards a cache or a counter, which stays valid if its holder panics.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
