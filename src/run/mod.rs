//! Carries out a plan: checks, journals, sends and reads back each write.

mod guard;
mod journal;
mod outcome;
mod schedule;
mod settle;
mod shared;
mod stale;
#[cfg(test)]
mod tests;
mod watch;
mod write;

pub use outcome::{Decision, Ending, Event, Outcome, RunReport};
pub use schedule::{Options, Run};
