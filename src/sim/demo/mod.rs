//! The examples as one Terraform project, with the simulated clouds and the state to go with it.

mod apim_zones;
mod automatic_restart;
mod disk_size;
mod local_ssd;
mod stage;
mod target_shape;
mod zone_auto;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use include_dir::{Dir, include_dir};
use tempfile::TempDir;

use self::stage::Stage;

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// Each becomes a module of the demo's root.
const EXAMPLES: &[Example] = &[
    zone_auto::EXAMPLE,
    local_ssd::EXAMPLE,
    target_shape::EXAMPLE,
    automatic_restart::EXAMPLE,
    apim_zones::EXAMPLE,
    disk_size::EXAMPLE,
];

struct Example {
    /// Its directory in `examples/`.
    dir: &'static str,
    module: &'static str,
    /// Creates what Terraform would have left behind, in the cloud and in state.
    seed: fn(&mut Stage) -> io::Result<()>,
}

/// When dropped, the clouds stop and the project is removed, along with its runs.
pub struct Demo {
    scratch: TempDir,
    stage: Stage,
}

impl Demo {
    pub fn start() -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("tfmend-demo-").tempdir()?;
        let mut stage = Stage::new()?;
        stage.export("TFMEND_HOME", scratch.path().join("home").display());
        for example in EXAMPLES {
            stage.enter(example);
            (example.seed)(&mut stage)?;
        }
        let demo = Self { scratch, stage };
        demo.write_project()?;
        Ok(demo)
    }

    /// The Terraform root.
    pub fn dir(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    /// The variables that point a command at the simulated clouds.
    pub fn env(&self) -> &BTreeMap<&'static str, String> {
        self.stage.env()
    }

    fn write_project(&self) -> io::Result<()> {
        let dir = self.dir();
        fs::create_dir(&dir)?;
        SOURCES.extract(&dir)?;
        fs::write(dir.join("main.tf"), self.stage.config())?;
        fs::write(dir.join("terraform.tfstate"), format!("{:#}\n", self.stage.state().document()))
    }
}
