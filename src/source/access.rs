//! What a run may do with a root after it was read: lock its state, and read it again.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;

use super::Root;
use super::layout::DEFAULT_WORKSPACE;
use crate::cloud::{Denied, LockInfo};
use crate::problem::Problem;

/// Terraform's own lock on one state.
#[async_trait]
pub trait StateLock: Send + Sync {
    /// Tries once, and gives the id that `force-unlock` takes. A lock that already bears this id
    /// counts as taken.
    async fn acquire(&self, info: &LockInfo) -> Result<String, Denied>;

    /// Succeeds if no lock with this id is left. Any other lock stays.
    async fn release(&self, id: &str) -> Result<(), Problem>;

    /// That of the state as it is now.
    async fn revision(&self) -> Result<Revision, Problem>;
}

/// Reads a root's config and state again, with the same inputs.
#[async_trait]
pub trait Reread: Send + Sync {
    async fn reread(&self) -> Result<Root, Problem>;
}

/// What Terraform changes whenever it changes a state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Revision {
    pub serial: Option<u64>,
    pub lineage: Option<String>,
}

#[derive(Clone, Default)]
pub struct Access {
    pub lock: Option<Arc<dyn StateLock>>,
    /// None if the lock ends with the process.
    pub force_unlock: Option<ForceUnlock>,
    pub reread: Option<Arc<dyn Reread>>,
}

/// How the user breaks a lock that we left behind.
#[derive(Clone)]
pub struct ForceUnlock {
    pub dir: String,
    pub workspace: String,
    pub program: &'static str,
}

impl ForceUnlock {
    pub fn command(&self, id: &str) -> String {
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let mut command = String::new();
        if self.dir != "." {
            let lead = if self.dir.starts_with('-') { "./" } else { "" };
            command += &format!("cd {lead}{} && ", quote(&self.dir));
        }
        if self.workspace != DEFAULT_WORKSPACE {
            command += &format!("TF_WORKSPACE={} ", quote(&self.workspace));
        }
        format!("{command}{} force-unlock {}", self.program, quote(id))
    }
}

impl Revision {
    /// Encrypted state has both in clear too. Blank state has neither.
    pub(super) fn of(state: &[u8]) -> Result<Self, Problem> {
        let json = state.strip_prefix("\u{feff}".as_bytes()).unwrap_or(state).trim_ascii();
        serde_json::from_slice(if json.is_empty() { b"{}" } else { json }).map_err(|_| {
            Problem::new("The state is no longer valid JSON").hint("Restore it from a backup.")
        })
    }
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Access").field("locks", &self.lock.is_some()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_unlock_command_can_be_pasted() {
        for (dir, workspace, expected) in [
            (".", "default", "terraform force-unlock 7"),
            ("a b", "blue", "cd 'a b' && TF_WORKSPACE=blue terraform force-unlock 7"),
            ("-x", "default", "cd ./-x && terraform force-unlock 7"),
        ] {
            let (dir, workspace) = (dir.into(), workspace.into());
            assert_eq!(ForceUnlock { dir, workspace, program: "terraform" }.command("7"), expected);
        }
    }
}
