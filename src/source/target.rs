//! Which roots a run covers, each with its own inputs.

use std::path::PathBuf;

use super::layout::shown;
use super::{Inputs, terragrunt};
use crate::problem::Problem;

const ROOT_LIMIT: usize = 10_000;

/// A root that is yet to be read.
#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub path: PathBuf,
    pub inputs: Inputs,
}

/// The roots that these arguments name. None means the current directory.
pub fn targets(paths: &[PathBuf], inputs: &Inputs) -> Result<Vec<Target>, Problem> {
    let here = [PathBuf::from(".")];
    let paths = if paths.is_empty() { &here } else { paths };
    let target =
        |path: &PathBuf| Target { name: shown(path), path: path.clone(), inputs: inputs.clone() };
    let roots = |path: &PathBuf| match terragrunt::units(path) {
        units if units.is_empty() => vec![target(path)],
        units => units.iter().map(target).collect(),
    };
    let targets: Vec<Target> = paths.iter().flat_map(roots).collect();
    if targets.len() > ROOT_LIMIT {
        return Err(Problem::new("The run passes the limit of 10,000 roots").hint("Split it."));
    }
    if targets.len() > 1 && inputs.state.is_some() {
        return Err(Problem::new("--state takes one root only").hint("Run each root on its own."));
    }
    Ok(targets)
}
