//! A loaded root, and what a caller asks of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Instance;
use crate::problem::Problem;

/// Which parts of a config are worth evaluating.
#[derive(Clone, Debug, Default)]
pub struct Demand {
    /// By resource type, the top-level attributes and blocks to evaluate.
    pub attributes: BTreeMap<String, BTreeSet<String>>,
    /// By resource type, the top-level attributes and blocks that state may have wrong.
    /// A reference to one reads that resource's config.
    pub gaps: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, Debug)]
pub struct Root {
    pub info: RootInfo,
    /// The instances of the demanded types, in address order.
    pub instances: Vec<Instance>,
    /// Parts that could not be read and may hide more instances, such as a broken module.
    pub problems: Vec<Problem>,
}

/// Where a root's facts came from, so that a reader can spot the wrong checkout.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RootInfo {
    pub name: String,
    pub workspace: String,
    /// The state's path or URL.
    pub state: Option<String>,
    pub serial: Option<u64>,
    pub lineage: Option<String>,
    pub var_files: Vec<String>,
    /// Required variables that were given no value.
    pub unset_variables: Vec<String>,
    /// From the dependency lock file, by `NAMESPACE/TYPE`.
    pub provider_versions: BTreeMap<String, String>,
    /// Worth knowing, but no error.
    pub warnings: Vec<String>,
}
