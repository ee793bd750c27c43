//! The files that a pull would change, going by what Git has already fetched.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::status::Status;
use crate::assumption::Assumptions;

const REMOTES: &str = "refs/remotes/";

/// By path from the top, the assumption that the file is current.
#[derive(Default)]
pub struct Incoming(BTreeMap<PathBuf, Assumptions>);

impl Incoming {
    /// `git` runs a command, and gives its output if it succeeds.
    pub fn find(status: &Status, git: impl Fn(&[&str]) -> Option<String>) -> Self {
        let mut files = BTreeMap::new();
        let Some(head) = &status.commit else { return Self(files) };
        let upstream = status.upstream.as_deref().filter(|_| status.behind > 0);
        let upstream = upstream.map(|name| (name.to_owned(), "@{upstream}".to_owned()));
        let refs = git(&["for-each-ref", "--format=%(refname) %(objectname) %(symref)", REMOTES]);
        let defaults = default_branches(&refs.unwrap_or_default());
        for (name, tip) in upstream.into_iter().chain(defaults).filter(|(_, tip)| tip != head) {
            let changed = |range: &str| {
                let names = git(&["diff", "--name-only", "-z", "--no-renames", range, "--"])?;
                Some(names.split_terminator('\0').map(PathBuf::from).collect::<BTreeSet<_>>())
            };
            // A shallow clone may lack the commit where the two part, and then every difference counts.
            let theirs = changed(&format!("HEAD...{tip}"));
            // After a squashed merge, their newer commit holds what is already here.
            let different = changed(&format!("HEAD..{tip}")).unwrap_or_default();
            for file in different {
                if theirs.as_ref().is_none_or(|theirs| theirs.contains(&file)) {
                    files.entry(file).or_insert_with_key(|file| outdated(file, &name));
                }
            }
        }
        Self(files)
    }

    /// For the chosen files directly in a directory, or for the submodule that holds them all.
    pub fn in_dir(&self, dir: &Path, is_chosen: impl Fn(&str) -> bool) -> Assumptions {
        let from_dir = self.0.range::<Path, _>((Bound::Excluded(dir), Bound::Unbounded));
        let files = from_dir.take_while(|(file, _)| file.starts_with(dir)).filter(|(file, _)| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            file.parent() == Some(dir) && is_chosen(&name)
        });
        let submodules = dir.ancestors().filter_map(|above| self.0.get(above));
        files.map(|(_, assumption)| assumption).chain(submodules).cloned().collect()
    }
}

fn outdated(file: &Path, branch: &str) -> Assumptions {
    let file = file.display();
    Assumptions::one(format!(
        "Newer commits on {branch} change {file}, which decides it. Pull first."
    ))
}

/// The name and the commit of each remote's default branch. Only a clone records which that is,
/// so for any other remote both usual names count.
fn default_branches(refs: &str) -> Vec<(String, String)> {
    let refs = refs.lines().filter_map(|line| {
        let mut words = line.strip_prefix(REMOTES)?.split(' ');
        Some((words.next()?, (words.next()?, words.next()?.strip_prefix(REMOTES))))
    });
    let refs: BTreeMap<_, _> = refs.collect();
    let defaults = refs.iter().filter_map(|(&name, &(commit, target))| {
        let (remote, branch) = name.split_once('/')?;
        let is_default = match branch {
            "HEAD" => true,
            "main" | "master" => !refs.contains_key(&*format!("{remote}/HEAD")),
            _ => false,
        };
        is_default.then(|| (target.unwrap_or(name).to_owned(), commit.to_owned()))
    });
    defaults.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_that_records_no_default_branch_has_the_usual_one() {
        let refs = "refs/remotes/fork/main a \nrefs/remotes/fork/topic/main b \n\
                    refs/remotes/origin/HEAD c refs/remotes/origin/trunk\n\
                    refs/remotes/origin/master d \nrefs/remotes/origin/trunk c \n";
        let expected = [("fork/main", "a"), ("origin/trunk", "c")];
        assert_eq!(default_branches(refs), expected.map(|(a, b)| (a.to_owned(), b.to_owned())));
    }
}
