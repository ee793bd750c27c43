//! Databricks Asset Bundles, as the Databricks CLI's `bundle summary` describes them.
//!
//! Only the CLI can merge a bundle's files, variables, presets and Python, so nothing here tries.

mod cli;
mod outline;
mod summary;

use std::io;
use std::path::{Path, PathBuf};

use super::config::is_config;
use super::layout::{file_names, shown};
use super::root::Purpose;
use super::{Inputs, Root, Target, VariableInput, terragrunt};
use crate::problem::{Place, Problem};
use crate::text::{self, MIB};
use outline::Outline;
use summary::{Source, Summary};

const ROOT_FILES: [&str; 4] = ["databricks.yml", "databricks.yaml", "bundle.yml", "bundle.yaml"];
const STDIN: &str = "-";
/// A summary holds a bundle's state, and has the same limit.
const SUMMARY_LIMIT: u64 = 2048 * MIB;

pub fn is_root_file(name: &str) -> bool {
    ROOT_FILES.contains(&name)
}

pub enum Bundle {
    /// With the path of its root file.
    Directory(PathBuf),
    Saved,
}

impl Bundle {
    /// A directory that holds Terraform too is a bundle only when a bundle target is named.
    pub fn find(Target { path, inputs, .. }: &Target) -> Option<Self> {
        if path == Path::new(STDIN) || (path.exists() && !path.is_dir()) {
            return Some(Self::Saved);
        }
        let names = file_names(path).ok()?;
        let file = path.join(names.iter().find(|name| is_root_file(name))?);
        let has_terraform = terragrunt::is_unit(path) || names.iter().any(|name| is_config(name));
        if has_terraform && inputs.bundle_target.is_none() {
            log::warn!(
                "Reading the Terraform beside {}. Pass --bundle-target to read the bundle instead.",
                shown(&file)
            );
            return None;
        }
        Some(Self::Directory(file))
    }

    /// `declare` is told the variables that the bundle takes.
    pub fn load(
        &self,
        target: &Target,
        purpose: Purpose<'_>,
        declare: impl FnOnce(Vec<String>),
    ) -> Result<Root, Problem> {
        let inputs = &target.inputs;
        if inputs.state.is_some() {
            return Err(Problem::new("A bundle takes no --state: its summary holds the ids")
                .hint("Leave it out."));
        }
        let (text, source) = match self {
            Self::Directory(file) => {
                let outline = Outline::read(&target.path, file)?;
                declare(outline.variables.iter().cloned().collect());
                let text =
                    cli::summary(target, &outline).map_err(|it| it.at(Place::file(shown(file))))?;
                (text, Source::Cli(Place::file(shown(file))))
            }
            Self::Saved => read_saved(&target.path)?,
        };
        let mut root = Summary::parse(&text, source)?.into_root(target, purpose)?;
        root.info.warnings.extend(self.unused(inputs));
        Ok(root)
    }

    /// Flags reach every root of a run, and some mean nothing to a bundle.
    fn unused(&self, inputs: &Inputs) -> Vec<String> {
        let is_file = |input: &VariableInput| matches!(input, VariableInput::File(_));
        let sets_variable = !inputs.variables.iter().all(is_file);
        let warnings = [
            (inputs.variables.iter().any(is_file), "A bundle reads no variable file."),
            (inputs.workspace.is_some(), "A bundle has targets, and no Terraform workspace."),
            (
                sets_variable && matches!(self, Self::Saved),
                "A saved summary keeps the variables that it was saved with.",
            ),
        ];
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, it)| it.to_owned()).collect()
    }
}

fn read_saved(path: &Path) -> Result<(String, Source), Problem> {
    if path == Path::new(STDIN) {
        let place = Place::file("standard input");
        let text =
            text::read_from(io::stdin(), SUMMARY_LIMIT).map_err(|it| it.at(place.clone()))?;
        return Ok((text, Source::Saved(place)));
    }
    Ok((text::read(path, SUMMARY_LIMIT)?, Source::Saved(Place::file(shown(path)))))
}
