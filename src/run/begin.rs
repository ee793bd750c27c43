//! Starts a pass over a plan. Nothing is sent until [`Run::execute`] is given a decision.

use std::path::Path;

use super::journal::Journal;
use super::locks::Locks;
use super::rollout::Profile;
use super::{Options, Run};
use crate::plan::Plan;
use crate::problem::Problem;

impl Run {
    pub fn begin(plan: &Plan, home: &Path, options: Options) -> Result<Self, Problem> {
        let journal = Journal::create(home, &plan.roots)?;
        Ok(Self {
            locks: Locks::new(plan, &journal.id, "tfmend"),
            journal,
            repairs: plan.repairs.clone(),
            profiles: Profile::all(plan),
            options,
        })
    }

    pub fn id(&self) -> &str {
        &self.journal.id
    }

    pub fn dir(&self) -> &Path {
        &self.journal.dir
    }
}
