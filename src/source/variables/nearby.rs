//! Finds the variable files and the scripts round a root, which hint at what Terraform is given.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::file::VariableFile;
use super::script::{self, Script};
use crate::assumption::Assumptions;
use crate::problem::Place;
use crate::source::checkout::Checkout;
use crate::source::config::is_config;
use crate::source::layout::{FILE_LIMIT, FLEET_FILE, file_names, reach, shown};
use crate::text;

/// The directories that have been searched in one run, by their paths without links.
#[derive(Default)]
pub struct Searches(Mutex<HashMap<PathBuf, Arc<OnceLock<Arc<Search>>>>>);

/// What lies under one directory, outside the roots below it.
pub struct Search {
    pub dir: PathBuf,
    pub is_root: bool,
    pub files: Vec<Found>,
    script_paths: Vec<PathBuf>,
    scripts: OnceLock<Vec<Script>>,
}

/// A variable file, which is read once however many roots ask.
pub struct Found {
    pub path: PathBuf,
    /// Whether a hidden directory, or one with Terraform settings of its own, holds it.
    pub is_tucked_away: bool,
    contents: OnceLock<Option<VariableFile>>,
}

impl Searches {
    /// The root's own directory, the roots above it, and the top of its repository.
    pub fn around(&self, root: &Path, checkout: &Checkout<'_>) -> Vec<Arc<Search>> {
        let (root, top) = (&*root.canonicalize().unwrap_or_else(|_| root.into()), checkout.top());
        let in_repository = |dir: &&Path| top.is_some_and(|top| dir.starts_with(top));
        let above = root.ancestors().skip(1).take_while(in_repository);
        let above = above.filter(|dir| Some(*dir) == top || holds(dir) == Holds::Root);
        [root].into_iter().chain(above).map(|dir| self.under(dir)).collect()
    }

    fn under(&self, dir: &Path) -> Arc<Search> {
        let mut searches = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let search = Arc::clone(searches.entry(dir.to_owned()).or_default());
        drop(searches);
        Arc::clone(search.get_or_init(|| Arc::new(Search::new(dir))))
    }
}

impl Search {
    fn new(dir: &Path) -> Self {
        let (mut files, mut script_paths) = (Vec::new(), Vec::new());
        let entries = WalkDir::new(dir).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| entry.depth() == 0 || !is_foreign(entry));
        for path in entries.flatten().map(DirEntry::into_path) {
            if is_variable_file(&path) {
                let mut between = path.ancestors().skip(1).take_while(|above| *above != dir);
                let is_tucked_away = between.any(|it| is_hidden(it) || holds(it) != Holds::Nothing);
                files.push(Found::new(path, is_tucked_away));
            } else if path.is_symlink() && path.is_dir() {
                // It may lead to a vast tree, so only its own files are looked at.
                files.extend(
                    files_in(&path, is_variable_file).filter(|_| holds(&path) != Holds::Root),
                );
            } else if script::may_be_one(&path) {
                script_paths.push(path);
            }
        }
        let is_root = holds(dir) == Holds::Root;
        Self { dir: dir.to_owned(), is_root, files, script_paths, scripts: OnceLock::new() }
    }

    /// Those that pass variables.
    fn scripts(&self) -> &[Script] {
        self.scripts
            .get_or_init(|| self.script_paths.iter().filter_map(|it| Script::read(it)).collect())
    }
}

impl Found {
    fn new(path: PathBuf, is_tucked_away: bool) -> Self {
        Self { path, is_tucked_away, contents: OnceLock::new() }
    }

    /// None if it cannot be read.
    pub fn contents(&self) -> Option<&VariableFile> {
        // A pipe would never end.
        let read = || self.path.is_file().then(|| VariableFile::read(&self.path).ok()).flatten();
        self.contents.get_or_init(read).as_ref()
    }
}

/// The first tracked script in which `line` finds something, and that place as seen from `root`.
pub fn find_in_scripts(
    searches: &[Arc<Search>],
    root: &Path,
    checkout: &Checkout<'_>,
    line: impl Fn(&Script) -> Option<usize>,
) -> Option<Place> {
    searches.iter().flat_map(|search| search.scripts()).find_map(|script| {
        let line = line(script).filter(|_| !checkout.is_untracked(&script.path))?;
        Some(Place::line(shown(&reach(root, &script.path)), line))
    })
}

/// That no newer commit sets variables where these searches look.
pub fn outdated(searches: &[Arc<Search>], checkout: &Checkout<'_>) -> Assumptions {
    let is_searched = |path: &Path| {
        let is_searched = |dir: &Path| searches.iter().any(|search| search.dir == dir);
        let mut above = path.ancestors().skip(1);
        above.find(|dir| is_searched(dir) || holds(dir) == Holds::Root).is_some_and(is_searched)
    };
    let sets_variables = |path: &Path| is_variable_file(path) || path.ends_with(FLEET_FILE);
    let files = checkout.outdated_where(|path| sets_variables(path) && is_searched(path));
    files.and(&checkout.outdated_scripts(|path| script::may_be_one(path) && is_searched(path)))
}

/// Those directly in a directory.
pub fn files_in(dir: &Path, is_chosen: impl Fn(&Path) -> bool) -> impl Iterator<Item = Found> {
    let paths = file_names(dir).unwrap_or_default().into_iter().map(|name| dir.join(name));
    paths.filter(move |path| is_chosen(path)).map(|path| Found::new(path, true))
}

pub fn is_variable_file(path: &Path) -> bool {
    let name = path.to_string_lossy();
    (name.ends_with(".tfvars") || name.ends_with(".tfvars.json")) && !path.is_dir()
}

fn is_hidden(dir: &Path) -> bool {
    dir.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'))
}

/// Another root, or a tool's cache.
fn is_foreign(entry: &DirEntry) -> bool {
    let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
    let is_cache = || {
        matches!(&*name, ".git" | "node_modules")
            || name == ".terraform"
            || name == ".terraform.d"
            || name.starts_with(".terragrunt")
            || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|tag| path.join(tag).exists())
    };
    entry.file_type().is_dir() && (is_cache() || holds(path) == Holds::Root)
}

#[derive(PartialEq)]
enum Holds {
    Nothing,
    /// Only a backend, providers or locals, as an environment's directory often does beside its variables.
    Settings,
    /// A root, or a module.
    Root,
}

fn holds(dir: &Path) -> Holds {
    static BLOCK: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?m)^\W?([a-z]+)\s*["{]"#).ok());
    let is_settings = |name: &String| {
        let path = dir.join(name);
        let text = path.is_file().then(|| text::read(&path, FILE_LIMIT).ok()).flatten();
        let text = text.unwrap_or_default();
        let mut blocks = BLOCK.iter().flat_map(|block| block.captures_iter(&text)).peekable();
        blocks.peek().is_some()
            && blocks.all(|it| matches!(&it[1], "terraform" | "provider" | "locals"))
    };
    let mut names = file_names(dir).unwrap_or_default();
    let is_unit = names.iter().any(|name| name == "terragrunt.hcl");
    names.retain(|name| is_config(name));
    match names.iter().all(is_settings) && !is_unit {
        true if names.is_empty() => Holds::Nothing,
        true => Holds::Settings,
        false => Holds::Root,
    }
}
