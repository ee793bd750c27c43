//! Carries out a plan: checks, journals, sends and reads back each write.

mod begin;
mod ending;
mod guard;
mod journal;
mod locks;
mod outcome;
mod rollout;
mod schedule;
mod settle;
mod shared;
mod stale;
#[cfg(test)]
mod tests;
mod under_way;
mod waiting;
mod watch;
mod waves;
mod write;

pub use ending::{Ending, Outcome, Setback};
pub use locks::release_lock;
pub use outcome::{Decision, Event, Options, RunReport, Wait};
pub use schedule::Run;
