//! Runs playbooks' cases through the real engine, offline and on a paused clock.

#[cfg(test)]
mod catalogue_tests;
mod play;
mod script;
#[cfg(test)]
mod tests;
mod untried;

use serde::Serialize;

use crate::playbook::files::File;
use crate::playbook::{Catalog, Suite};
use crate::problem::{Place, Problem};
pub use untried::Untried;

#[derive(Serialize)]
pub struct Rehearsal {
    pub cases: Vec<Played>,
    pub untried: Vec<Untried>,
}

#[derive(Serialize)]
pub struct Played {
    pub playbook: String,
    pub test: String,
    pub place: Place,
    pub failure: Option<Failure>,
}

/// The first way in which a case went otherwise than it says.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub message: String,
    pub expected: Option<String>,
    pub got: Option<String>,
}

/// Plays the cases in these files, whose playbooks and kinds replace built-ins of the same id.
/// It blocks, and must not be called on an async runtime.
pub fn rehearse(files: &[File]) -> Result<Rehearsal, Problem> {
    let (catalog, suite) = (Catalog::replacing(files)?, Suite::parse(files)?);
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let runtime = runtime.map_err(|error| Problem::new(format!("Cannot start: {error}")))?;
    let mut cases = Vec::new();
    for (place, case) in &suite.cases {
        let catalog = catalog.select(std::slice::from_ref(&case.playbook));
        let catalog = catalog.map_err(|problem| problem.at(place.clone()))?;
        cases.push(Played {
            playbook: case.playbook.clone(),
            test: case.name.clone(),
            place: place.clone(),
            failure: runtime.block_on(play::play(case, &catalog)).err(),
        });
    }
    Ok(Rehearsal { cases, untried: untried::all(&catalog, &suite) })
}

impl Rehearsal {
    pub fn failures(&self) -> usize {
        self.cases.iter().filter(|case| case.failure.is_some()).count()
    }
}

impl Failure {
    fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), expected: None, got: None }
    }

    fn unequal(message: impl ToString, expected: &impl Serialize, got: &impl Serialize) -> Self {
        let (expected, got) =
            (serde_json::to_string(expected).ok(), serde_json::to_string(got).ok());
        Self { expected, got, ..Self::new(message) }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::new(problem)
    }
}
