//! One HTTP path to every cloud, with each cloud's credentials, paging, errors and operations.

mod exchange;

pub use exchange::{
    Account, Api, Call, CloudError, Failure, Operation, Paging, Reply, Request, Sent, Verb, Waited,
};
