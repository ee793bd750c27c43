//! Finding and running the tools that `scripts/interop` installs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The directory of a tool named in `scripts/install-tools`. A missing tool fails the test.
pub fn installed(name: &str) -> PathBuf {
    let tools =
        std::env::var_os("TFMEND_INTEROP_TOOLS").expect("run this test with scripts/interop");
    let directory = Path::new(&tools).join(name);
    assert!(directory.is_dir(), "{name} is missing: add it to scripts/install-tools");
    directory
}

/// A command for one of a tool's programs, with no input and an environment of only `HOME`.
pub fn command(tool: &str, program: &str, home: &Path) -> Command {
    let mut command = Command::new(installed(tool).join("bin").join(program));
    command.env_clear().env("HOME", home).current_dir(home).stdin(Stdio::null());
    command
}

/// What a program printed.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command, which must exit with `code`.
#[track_caller]
pub fn run(command: &mut Command, code: i32) -> Printed {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{stdout}\n{stderr}");
    Printed { stdout, stderr }
}
