//! Scratch projects, and the real binary run in them.
//!
//! ```text
//! let fleet = Clusters::new(&["TERMINATED", "RUNNING"]);
//! let run = fleet.project.json("apply --yes").exits(2);
//! assert_eq!(run.finding(&Clusters::address(1))["status"], "held");
//! assert_eq!(fleet.zones(), ["auto", Clusters::STUCK_ZONE]);
//! ```

mod bundle;
mod fixtures;
mod output;
pub mod page;
mod project;

pub use bundle::Bundle;
pub use fixtures::{Clusters, Vms, databricks_provider, google_provider};
pub use output::Output;
pub use project::Project;
pub use tfmend::sim::State;

use serde_json::Value as Json;

/// The JSON pointers at which two documents differ, in order.
pub fn differences(before: &Json, after: &Json) -> Vec<String> {
    let patch = json_patch::diff(before, after);
    let mut paths: Vec<_> = patch.iter().map(|step| step.path().to_string()).collect();
    paths.sort();
    paths
}
