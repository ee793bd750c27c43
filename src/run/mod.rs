//! Carries out a plan: checks, journals, sends and reads back each write.

mod outcome;

pub use outcome::{Decision, Ending, Event, Outcome, RunReport};
