//! Finding and running the tools that `scripts/with-tools` installs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::Project;

/// The directory of a tool named in `scripts/install-tools`. A missing tool fails the test.
pub fn installed(name: &str) -> PathBuf {
    let tools = std::env::var_os("TFMEND_INTEROP_TOOLS")
        .expect("run this with scripts/interop or scripts/bench");
    let directory = Path::new(&tools).join(name);
    assert!(directory.is_dir(), "{name} is missing: add it to scripts/install-tools");
    directory
}

/// A command for one of a tool's programs, with no input and none of this process's environment.
pub fn command(tool: &str, program: &str, project: &Project) -> Command {
    let mut command = Command::new(installed(tool).join("bin").join(program));
    command.current_dir(project.dir()).stdin(Stdio::null());
    command.env_clear().env("HOME", project.home());
    command
}
