//! Which roots a run covers, each with its own inputs.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use globset::GlobMatcher;

use super::layout::{clean, shown};
use super::{Inputs, bundle, fleet, glob, terragrunt};
use crate::problem::Problem;

const ROOT_LIMIT: usize = 10_000;

/// A root that is yet to be read.
#[derive(Clone)]
pub struct Target {
    /// Unique in its run.
    pub name: String,
    pub path: PathBuf,
    pub inputs: Inputs,
}

/// The roots that these arguments name. None means the default fleet file, or else `.`.
pub fn targets(paths: &[PathBuf], inputs: &Inputs) -> Result<Vec<Target>, Problem> {
    let has_fleet = Path::new(fleet::DEFAULT_FILE).symlink_metadata().is_ok();
    let default = [PathBuf::from(if has_fleet { fleet::DEFAULT_FILE } else { "." })];
    let paths = if paths.is_empty() { &default } else { paths };
    let mut targets = Vec::new();
    for path in paths {
        targets.extend(named_by(path, paths.len() == 1, inputs)?);
        check_count(targets.len())?;
    }
    let targets = distinct(targets)?;
    if targets.len() > 1 && inputs.state.is_some() {
        return Err(Problem::new("--state takes one root only").hint("Run each root on its own."));
    }
    Ok(targets)
}

pub(super) fn check_count(roots: usize) -> Result<(), Problem> {
    if roots > ROOT_LIMIT {
        return Err(Problem::new("The run passes the limit of 10,000 roots").hint("Split it."));
    }
    Ok(())
}

/// A Terragrunt tree stands for its units, and any other path for itself.
pub(super) fn roots_at(path: &Path) -> Vec<PathBuf> {
    let units = terragrunt::units(path);
    if units.is_empty() { vec![path.to_owned()] } else { units }
}

fn named_by(path: &Path, is_alone: bool, inputs: &Inputs) -> Result<Vec<Target>, Problem> {
    let at = |path: PathBuf| Target { name: shown(&path), path, inputs: inputs.clone() };
    let dir = clean(path.parent().unwrap_or(path));
    if path.file_name().is_some_and(|name| bundle::is_root_file(&name.to_string_lossy())) {
        Ok(vec![at(dir)])
    } else if fleet::is_fleet_file(path) {
        // A fleet's roots keep their names wherever it is run from, unless others could share them.
        fleet::targets(path, if is_alone { Path::new("") } else { &dir }, inputs)
    } else {
        Ok(roots_at(path).into_iter().map(at).collect())
    }
}

/// Drops repeats, and tells apart the roots that differ by workspace or bundle target.
fn distinct(targets: Vec<Target>) -> Result<Vec<Target>, Problem> {
    let mut kept: Vec<Target> = Vec::new();
    let mut by_place: HashMap<(PathBuf, String), Vec<usize>> = HashMap::new();
    for target in targets {
        let place = target.path.canonicalize().unwrap_or_else(|_| target.path.clone());
        let each = target.name.rsplit_once('@').map_or("", |(_, each)| each);
        let same = by_place.entry((place, each.to_owned())).or_default();
        if same.iter().all(|&at| kept[at].inputs != target.inputs) {
            same.push(kept.len());
            kept.push(target);
        }
    }
    for &at in by_place.values().filter(|same| same.len() > 1).flatten() {
        let Target { name, inputs, .. } = &mut kept[at];
        if let Some(variant) = inputs.workspace.as_ref().or(inputs.bundle_target.as_ref()) {
            *name = format!("{name}@{variant}");
        }
    }
    let mut names = HashSet::new();
    if let Some(twice) = kept.iter().find(|target| !names.insert(&target.name)) {
        let message = format!("The root {} is listed twice, with different inputs", twice.name);
        return Err(Problem::new(message).hint("List it once, or give each entry its own each."));
    }
    Ok(kept)
}

/// A pattern of `--root`. It matches a root's name, with or without its `@each`.
#[derive(Clone, Debug)]
pub struct RootSelector(GlobMatcher);

impl RootSelector {
    pub fn matches(&self, name: &str) -> bool {
        let is_match = |name| self.0.glob().glob() == name || self.0.is_match(name);
        is_match(name) || name.rsplit_once('@').is_some_and(|(path, _)| is_match(path))
    }

    /// Whether a root is among those chosen. With no selector, all are.
    pub fn chooses(selectors: &[Self], name: &str) -> bool {
        selectors.is_empty() || selectors.iter().any(|selector| selector.matches(name))
    }

    /// A mistyped selector must not pass for a clean result.
    pub fn check(&self, targets: &[Target]) -> Result<(), Problem> {
        if targets.iter().any(|target| self.matches(&target.name)) {
            return Ok(());
        }
        let some: Vec<_> = targets.iter().take(5).map(|target| target.name.as_str()).collect();
        Err(Problem::new(format!("--root {self} matches no root"))
            .hint(format!("The roots include {}.", some.join(", "))))
    }
}

impl FromStr for RootSelector {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        glob::compile(&shown(Path::new(text.trim()))).map(Self)
    }
}

impl fmt::Display for RootSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.glob().fmt(f)
    }
}
