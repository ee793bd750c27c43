//! A Terraform directory of its own for each test, with a home directory beside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;
use tfmend::sim::{Databricks, Server};
use walkdir::WalkDir;

use super::{Output, State};

/// Removed when dropped.
pub struct Project {
    scratch: TempDir,
    env: BTreeMap<String, String>,
}

impl Default for Project {
    fn default() -> Self {
        let project = Self { scratch: TempDir::new().unwrap(), env: BTreeMap::new() };
        for dir in [project.dir(), project.home(), project.temp()] {
            fs::create_dir(dir).unwrap();
        }
        project
    }
}

impl Project {
    /// A project with this `main.tf`.
    pub fn new(config: &str) -> Self {
        let project = Self::default();
        project.write("main.tf", config);
        project
    }

    /// A copy of a directory of this repository, such as `examples/databricks-zone-auto`.
    pub fn copy_of(source: &str) -> Self {
        let project = Self::default();
        for (path, contents) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source)) {
            project.write(path, contents);
        }
        project
    }

    /// Where commands run.
    pub fn dir(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    /// `HOME`.
    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    /// `TFMEND_HOME`, which does not exist until a run creates it.
    pub fn tfmend_home(&self) -> PathBuf {
        self.scratch.path().join("tfmend")
    }

    /// `TMPDIR`.
    pub fn temp(&self) -> PathBuf {
        self.scratch.path().join("tmp")
    }

    /// Writes a file and its directories. A relative path starts at [`Self::dir`].
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.dir().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.dir().join(path)).unwrap()
    }

    /// Replaces text that must be in the file.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}");
        self.write(path, text.replace(old, new))
    }

    pub fn write_state(&self, state: &State) -> &Self {
        self.write("terraform.tfstate", format!("{:#}\n", state.document()))
    }

    /// Every file of the project, with its contents.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files(&self.dir())
    }

    /// The text of every file under `TFMEND_HOME`.
    pub fn journals(&self) -> String {
        let home = self.tfmend_home();
        let files = if home.exists() { files(&home) } else { BTreeMap::new() };
        files.values().map(|bytes| String::from_utf8_lossy(bytes)).collect()
    }

    /// Sets a variable for every later command.
    pub fn env(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.env.insert(name.to_owned(), value.to_string());
        self
    }

    /// What [`Self::env`] has set.
    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.env
    }

    /// The binary, with none of this process's environment. Arguments are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tfmend"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.dir())
            .env_clear()
            .env("HOME", self.home())
            .env("TFMEND_HOME", self.tfmend_home())
            .env("TMPDIR", self.temp())
            // With no other credentials, the SDKs would ask a cloud's metadata address.
            .env("GCE_METADATA_HOST", no_metadata())
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .envs(&self.env);
        command
    }

    /// Runs the binary to its end, with no terminal and no input.
    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).stdin(Stdio::null()).output().unwrap().into()
    }

    /// Runs it with `--json`.
    pub fn json(&self, arguments: &str) -> Output {
        self.run(&format!("{arguments} --json"))
    }
}

/// The host of a server of our own that has no credentials to give.
fn no_metadata() -> &'static str {
    // A workspace answers 404 to every path outside its API.
    static SERVER: LazyLock<Server<Databricks>> =
        LazyLock::new(|| Server::start(Databricks::default()).unwrap());
    SERVER.url().trim_start_matches("http://")
}

fn files(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = WalkDir::new(dir).into_iter().map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|file| (file.path().strip_prefix(dir).unwrap().into(), fs::read(file.path()).unwrap()))
        .collect()
}
