//! Finds the defaults that Terraform was probably not left with.
//!
//! State records no variables, so a forgotten `--var-file` would turn defaults into repairs that
//! read back perfectly.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use walkdir::{DirEntry, WalkDir};

use super::file::VariableFile;
use crate::hcl::Value;
use crate::problem::Problem;
use crate::source::config::{Module, is_config};
use crate::source::layout::{file_names, shown};

/// The variable files that belong to no root, so that each repository is searched once a run.
#[derive(Default)]
pub struct Repositories(Mutex<HashMap<PathBuf, Arc<[PathBuf]>>>);

impl Repositories {
    fn shared_files(&self, root: &Path) -> Arc<[PathBuf]> {
        let root = root.canonicalize().unwrap_or_default();
        let Some(top) = root.ancestors().find(|dir| dir.join(".git").exists()) else {
            return Arc::default();
        };
        let mut searched = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let files = searched.entry(top.to_owned()).or_insert_with(|| {
            let top_is_a_root = holds_config(top);
            variable_files(top)
                .filter(|file| !(top_is_a_root && file.parent() == Some(top)))
                .collect()
        });
        files.iter().filter(|file| !file.starts_with(&root)).cloned().collect()
    }
}

pub fn in_hcp(root: &Module) -> BTreeMap<String, Problem> {
    let doubts = root.variables.iter().map(|(name, variable)| {
        let problem =
            Problem::new(format!("var.{name} is at its default, but HCP Terraform may set it"))
                .at(variable.place.clone())
                .hint("Give its value with --var or --var-file, or pass --trust-defaults.");
        (name.clone(), problem)
    });
    doubts.collect()
}

pub fn in_unloaded_files(
    root: &Module,
    dir: &Path,
    loaded: &[PathBuf],
    repositories: &Repositories,
    warnings: &mut Vec<String>,
) -> BTreeMap<String, Problem> {
    let mut doubts = BTreeMap::new();
    let own = variable_files(dir).filter(|path| !loaded.contains(path)).map(|path| (path, true));
    let shared = repositories.shared_files(dir);
    for (path, is_own) in own.chain(shared.iter().map(|path| (path.clone(), false))) {
        // Backend settings share the extension, and names such as `region`.
        let is_backend =
            path.strip_prefix(dir).is_ok_and(|name| name.to_string_lossy().contains("backend"));
        match VariableFile::read(&path) {
            Ok(file) if (is_own && !is_backend) || file.names_only_variables_of(root) => {
                for (name, doubt) in contradicted(root, &file, &path) {
                    doubts.entry(name).or_insert(doubt);
                }
            }
            Err(problem) if is_own => {
                warnings.push(format!(
                    "An unloaded variable file was not compared with the defaults. {problem}"
                ));
            }
            _ => {}
        }
    }
    doubts
}

fn contradicted(
    root: &Module,
    file: &VariableFile,
    path: &Path,
) -> impl Iterator<Item = (String, Problem)> {
    file.values(root).filter_map(move |(name, value)| {
        let variable = root.variables.get(&name)?;
        if same(variable.default.as_ref()?, &value) {
            return None;
        }
        let message =
            format!("var.{name} is at its default, but {} sets it otherwise", shown(path));
        let problem = Problem::new(message)
            .at(variable.place.clone())
            .hint("Pass the --var-file that Terraform is given, or --trust-defaults.");
        Some((name, problem))
    })
}

fn same(left: &Value, right: &Value) -> bool {
    matches!((left.to_json(), right.to_json()), (Ok(left), Ok(right)) if left == right)
}

/// Those under `top`, outside other roots, hidden directories and caches.
fn variable_files(top: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_foreign = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_dir()
            && (name.starts_with('.')
                || name == "node_modules"
                || entry.path().join("CACHEDIR.TAG").exists()
                || holds_config(entry.path()))
    };
    let entries = WalkDir::new(top).sort_by_file_name().into_iter();
    let paths = entries.filter_entry(move |entry| entry.depth() == 0 || !is_foreign(entry));
    paths.flatten().map(DirEntry::into_path).filter(|path| {
        let name = path.to_string_lossy();
        (name.ends_with(".tfvars") || name.ends_with(".tfvars.json")) && path.is_file()
    })
}

fn holds_config(dir: &Path) -> bool {
    file_names(dir)
        .is_ok_and(|names| names.iter().any(|name| is_config(name) || name == "terragrunt.hcl"))
}
