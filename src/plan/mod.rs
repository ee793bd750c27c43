//! Compares what the config wants with what is live. Nothing here can write.

mod finding;

pub use finding::{Finding, Gap, Hazard, Live, ShownChange, Skip, Status, Verdict};
