//! What goes into a run, and what comes out. A repair is named by its index in the plan.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use super::Ending;
use crate::problem::Problem;

/// The user's answer on one repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Consent to exactly the changes and risks that the plan shows for it.
    Accept(usize),
    Decline(usize),
}

#[derive(Clone, Debug)]
pub enum Event {
    Started(usize),
    /// What the repair is waiting for, such as `the operation to end`.
    Waiting(usize, String),
    Ended(usize, Ending),
    /// A state has been locked. If the lock could outlive us, this command breaks it.
    Locked {
        state: String,
        force_unlock: Option<String>,
    },
    /// Nothing more will be sent, whatever is accepted. The report says why.
    Halted,
}

#[derive(Clone, Debug)]
pub struct RunReport {
    pub id: String,
    /// The directory that holds the journal.
    pub dir: PathBuf,
    pub elapsed: Duration,
    /// One for each repair that was decided.
    pub endings: BTreeMap<usize, Ending>,
    /// Why the run stopped early: an interrupt, too many failures, or a journal error.
    pub stopped: Option<Problem>,
}

impl Decision {
    pub fn repair(self) -> usize {
        let (Self::Accept(index) | Self::Decline(index)) = self;
        index
    }
}
