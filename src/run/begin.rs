//! Starts a pass over a plan. Nothing is sent until [`Run::execute`] is given a decision.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value as Json;

use super::locks::Locks;
use super::record::{FORMAT, Record, Token};
use super::rollout::Profile;
use super::{Author, Journal, Options, Run};
use crate::plan::{Plan, Review};
use crate::problem::Problem;

/// Where one of a plan's repairs stands in the journal.
pub struct Place {
    pub number: usize,
    /// Of an earlier request that lapsed.
    pub token: Option<Token>,
}

impl Place {
    pub fn numbered(number: usize) -> Self {
        Self { number, token: None }
    }
}

impl Run {
    /// Opens a new journal with all that a later pass needs. `inputs` says how to plan again.
    pub async fn begin(
        journal: Journal,
        plan: &Plan,
        by: Author,
        inputs: Json,
        options: Options,
    ) -> Result<Self, Problem> {
        journal
            .record(&Record::Begin {
                format: FORMAT,
                run: journal.id.clone(),
                by: by.clone(),
                inputs,
            })
            .await?;
        journal
            .record(&Record::Plan { review: Review::of(plan), undoes: plan.undoes.clone() })
            .await?;
        let places = (0..plan.repairs.len()).map(Place::numbered).collect();
        Ok(Self::new(Arc::new(journal), plan, places, &by, options))
    }

    pub(super) fn new(
        journal: Arc<Journal>,
        plan: &Plan,
        places: Vec<Place>,
        by: &Author,
        options: Options,
    ) -> Self {
        let locks = Locks::new(plan, &journal.id, &by.user);
        Self {
            journal,
            locks,
            places,
            repairs: plan.repairs.iter().cloned().map(Arc::new).collect(),
            profiles: Profile::all(plan),
            options,
        }
    }

    pub fn id(&self) -> &str {
        &self.journal.id
    }

    pub fn dir(&self) -> &Path {
        &self.journal.dir
    }
}
