//! Finds the units of a Terragrunt tree, without running anything.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{CONFIG, is_unit};
use crate::source::config::{is_config, parse_hcl};
use crate::source::layout::file_names;

/// A Terragrunt tree stands for its units, and any other path for itself.
pub fn roots_at(path: &Path) -> Vec<PathBuf> {
    let units = units(path);
    if units.is_empty() { vec![path.to_owned()] } else { units }
}

/// The units below `dir`, sorted. There are none if `dir` is a root itself.
fn units(dir: &Path) -> Vec<PathBuf> {
    if holds_config(dir) || dir.join("databricks.yml").exists() {
        return Vec::new();
    }
    let entries = WalkDir::new(dir).sort_by_file_name().into_iter();
    let searched = entries.filter_entry(|entry| entry.depth() == 0 || is_searched(entry));
    let (mut found, mut unreadable) = (Vec::new(), Vec::new());
    for entry in searched {
        match entry {
            Ok(entry) => found.extend(Some(entry.into_path()).filter(|it| is_unit(it))),
            Err(error) => unreadable.extend(error.path().map(Path::to_owned)),
        }
    }
    let mut units: Vec<_> = found.iter().filter(|it| !is_parent(it, &found)).cloned().collect();
    if units.is_empty() || units.iter().any(|unit| unit == dir) {
        return Vec::new();
    }
    // A directory that cannot be listed may hide units. As a root, its failure is reported.
    units.extend(unreadable);
    units.sort();
    units
}

/// Hidden directories hold copies, except the one where a stack's units are generated.
fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_hidden = name.starts_with('.') && name != ".terragrunt-stack";
    entry.file_type().is_dir() && !is_hidden && name != "node_modules"
}

/// Whether its `terragrunt.hcl` is only there for those below to include. Includes do not nest.
fn is_parent(dir: &Path, found: &[PathBuf]) -> bool {
    let mut below = found.iter().filter(|other| *other != dir && other.starts_with(dir)).peekable();
    below.peek().is_some()
        && !holds_config(dir)
        && !includes(dir)
        && (!has_source(dir) || below.any(|unit| includes(unit)))
}

fn includes(dir: &Path) -> bool {
    parse_hcl(&dir.join(CONFIG)).is_ok_and(|body| body.blocks_of("include").next().is_some())
}

fn has_source(dir: &Path) -> bool {
    parse_hcl(&dir.join(CONFIG)).is_ok_and(|body| {
        body.blocks_of("terraform").any(|block| block.body.attribute("source").is_some())
    })
}

fn holds_config(dir: &Path) -> bool {
    file_names(dir).is_ok_and(|names| names.iter().any(|name| is_config(name)))
}
