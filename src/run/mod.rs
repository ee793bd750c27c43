//! Carries out a plan: checks, journals, sends and reads back each write.

mod begin;
mod clock;
mod ending;
mod fingerprint;
mod follow;
mod guard;
mod history;
mod journal;
mod locks;
mod outcome;
mod profile;
mod record;
mod reservation;
mod resume;
mod rollout;
mod runs;
mod schedule;
mod settle;
mod shared;
#[cfg(test)]
mod simulation;
mod stale;
mod summary;
#[cfg(test)]
mod tests;
mod under_way;
mod waiting;
mod watch;
mod waves;
mod write;

pub use begin::Run;
pub use ending::{Ending, Outcome, Setback};
pub use follow::clear_for_undo;
pub use history::{Answer, History, Track, Write};
pub use journal::{Journal, Store};
pub use outcome::{Decision, Event, Options, RunReport, Wait};
pub use record::Author;
pub use resume::Resumption;
pub use rollout::rounds;
pub use runs::{RunDir, Runs};
pub use summary::Summary;
pub use waves::at_once;
