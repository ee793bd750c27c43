//! Says which commit a root is at, and warns when its config may not be what was applied.
//!
//! A stale or edited checkout looks exactly like a provider gap. Git is asked once for each
//! repository. It fetches nothing and writes nothing.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::RootInfo;
use super::config::is_config;
use crate::env::Env;
use crate::program::Program;

const LIMIT: Duration = Duration::from_secs(60);
const NAMED_FILES: usize = 3;

const STATUS: [&str; 10] = [
    "--no-optional-locks",
    "-c",
    "core.fsmonitor=false",
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=all",
];

/// Git sets these for its hooks, and they would lead it to another repository.
const WITHHELD: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// The repositories of one run, by their top directories.
#[derive(Default)]
pub struct Checkouts(Mutex<HashMap<PathBuf, Arc<Answer>>>);

/// What Git says of one repository, once asked. None where it failed.
type Answer = OnceLock<Option<Arc<Status>>>;

#[derive(Default)]
struct Status {
    top: PathBuf,
    commit: Option<String>,
    branch: Option<String>,
    upstream: Option<String>,
    behind: u64,
    /// From the top: edited, staged, deleted or untracked.
    changed: Vec<PathBuf>,
}

impl Checkouts {
    /// `config` is what the root was read from: single files, and the directories of modules.
    pub fn describe(&self, root: &Path, config: &[PathBuf], env: &Env, info: &mut RootInfo) {
        let env = env.iter().filter(|(name, _)| !WITHHELD.contains(name));
        let env = env.chain([("GIT_NO_LAZY_FETCH", "1")]).collect();
        let Some(git) = Program::find("git", &env) else { return };
        match locate(root).map(|(top, _)| self.status(&git, top)) {
            Some(Some(status)) => {
                info.commit.clone_from(&status.commit);
                info.branch.clone_from(&status.branch);
                info.warnings.extend(status.lag());
            }
            Some(None) => info
                .warnings
                .push("Git cannot say which commit this is. Run `git status` to see why.".into()),
            None => {}
        }
        let mut changed = BTreeSet::new();
        for (top, path) in config.iter().filter_map(|path| locate(path)) {
            let Some(status) = self.status(&git, top) else { continue };
            changed.extend(status.changed_in(&path).map(|file| file.display().to_string()));
        }
        info.warnings.extend(uncommitted(&changed));
    }

    fn status(&self, git: &Program, top: PathBuf) -> Option<Arc<Status>> {
        let mut repositories = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let asked = repositories.entry(top.clone()).or_default().clone();
        drop(repositories);
        let ask = || {
            let output = git.capture(&top, &STATUS, LIMIT).ok().filter(|it| it.status.success())?;
            Some(Arc::new(Status::parse(top, &String::from_utf8_lossy(&output.stdout))))
        };
        asked.get_or_init(ask).clone()
    }
}

/// The top of the repository that holds a path, and the path without links.
fn locate(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let path = path.canonicalize().ok()?;
    let top = path.ancestors().find(|dir| dir.join(".git").exists())?.to_owned();
    Some((top, path))
}

impl Status {
    fn parse(top: PathBuf, porcelain: &str) -> Self {
        let mut status = Self { top, ..Self::default() };
        for record in porcelain.split('\0') {
            let from = |field: usize| record.splitn(field + 1, ' ').nth(field);
            let unless = |none: &str| from(2).filter(|it| *it != none).map(str::to_owned);
            match record.split(' ').take(2).collect::<Vec<_>>().as_slice() {
                ["#", "branch.oid"] => status.commit = unless("(initial)"),
                ["#", "branch.head"] => status.branch = unless("(detached)"),
                ["#", "branch.upstream"] => status.upstream = from(2).map(str::to_owned),
                ["#", "branch.ab"] => {
                    let behind = from(3).and_then(|it| it.strip_prefix('-')?.parse().ok());
                    status.behind = behind.unwrap_or_default();
                }
                ["?", _] => status.changed.extend(from(1).map(PathBuf::from)),
                ["1", _] => status.changed.extend(from(8).map(PathBuf::from)),
                ["u", _] => status.changed.extend(from(10).map(PathBuf::from)),
                _ => {}
            }
        }
        status
    }

    fn lag(&self) -> Option<String> {
        let upstream = self.upstream.as_ref().filter(|_| self.behind > 0)?;
        let commits = if self.behind == 1 { "commit" } else { "commits" };
        Some(format!("The checkout is {} {commits} behind {upstream}. Pull first.", self.behind))
    }

    /// The file itself, or the config files directly in the directory.
    fn changed_in<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let path = path.strip_prefix(&self.top).unwrap_or(path);
        self.changed.iter().filter(move |file| {
            let name = || file.file_name().unwrap_or_default().to_string_lossy();
            *file == path || (file.parent() == Some(path) && is_read(&name()))
        })
    }
}

fn is_read(name: &str) -> bool {
    let bare = name.strip_suffix(".json").unwrap_or(name);
    !name.starts_with('.')
        && (is_config(name) || bare == "terraform.tfvars" || bare.ends_with(".auto.tfvars"))
}

fn uncommitted(files: &BTreeSet<String>) -> Option<String> {
    let named: Vec<_> = files.iter().take(NAMED_FILES).map(String::as_str).collect();
    let rest = match files.len() - named.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let named = named.join(", ");
    (!files.is_empty()).then(|| format!("The config has uncommitted changes: {named}{rest}."))
}
