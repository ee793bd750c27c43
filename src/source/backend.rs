//! Finds the state that a root's backend and workspace name.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value as Json;

use super::address::Mode;
use super::config::{Module, Tree, invalid};
use super::layout::{DEFAULT_WORKSPACE, Layout, read_optional, shown};
use super::root::Purpose;
use super::state::State;
use super::{Inputs, RootInfo};
use crate::hcl::Block;
use crate::problem::{Place, Problem};

const INIT: &str = "Run `terraform init`, or pass --state FILE.";

/// `.terraform/terraform.tfstate`, which despite its name only records the backend.
#[derive(Deserialize)]
struct RecordFile {
    backend: Option<Record>,
}

#[derive(Deserialize)]
struct Record {
    r#type: String,
    /// It includes what `-backend-config` gave.
    #[serde(default)]
    config: Json,
}

/// Whether HCP Terraform runs the root, and so may hold variables that are not on disk.
pub fn is_hcp(root: &Module) -> bool {
    matches!(root.backend.as_ref().map(kind), Some("cloud" | "remote"))
}

/// The state that the flags or the backend name. A root that needs one and has none is refused.
pub fn read_state(
    tree: &Tree,
    layout: &Layout,
    inputs: &Inputs,
    purpose: Purpose<'_>,
    info: &mut RootInfo,
) -> Result<State, Problem> {
    let mut declared = tree.all().into_iter().flat_map(|tree| tree.module.resources.keys());
    let is_needed = !purpose.everything && declared.any(|name| purpose.wants_resource(name));
    let path = match inputs.state.clone().map_or_else(|| state_path(&tree.module, layout), Ok) {
        Ok(path) => path,
        Err(problem) if purpose.everything => {
            info.warnings.push(problem.to_string());
            return Ok(State::default());
        }
        Err(problem) => return Err(problem),
    };
    let refuse = |message: &str| {
        Err(Problem::new(format!("{message}, though the config declares resources to check"))
            .at(Place::file(shown(&path)))
            .hint("Check the directory and --workspace, or pass --state FILE."))
    };
    if inputs.state.is_some() {
        info.warnings
            .push(format!("State comes from --state {}, not from the backend.", shown(&path)));
    } else if matches!(path.try_exists(), Ok(false)) {
        return if is_needed { refuse("There is no state") } else { Ok(State::default()) };
    }
    let state = State::read(&path)?;
    if is_needed && !state.resources.keys().any(|address| address.resource.mode == Mode::Managed) {
        return refuse("The state is empty");
    }
    (info.state, info.serial, info.lineage) =
        (Some(shown(&path)), state.serial, state.lineage.clone());
    Ok(state)
}

/// Where the state is, or would be. No other file may stand in for it.
fn state_path(root: &Module, layout: &Layout) -> Result<PathBuf, Problem> {
    let block = root.backend.as_ref();
    if let Some(remote) = block.filter(|block| kind(block) != "local") {
        return Err(Problem::new(format!(
            "State in the {} backend cannot be read directly",
            kind(remote)
        ))
        .at(remote.place.clone())
        .hint("Run `terraform state pull > FILE` in the root, and pass --state FILE."));
    }
    let record = read_record(layout, block.map(kind))?;
    let setting = |name: &str, default: &str| {
        let recorded = record.get(name).and_then(Json::as_str).filter(|path| !path.is_empty());
        let written = block.and_then(|block| block.body.attribute(name)).map(|path| {
            path.expr
                .as_str()
                .ok_or_else(|| invalid(&format!("{name} must be a literal string"), &path.place))
        });
        Ok::<_, Problem>(layout.root.join(recorded.or(written.transpose()?).unwrap_or(default)))
    };
    match layout.workspace.as_str() {
        DEFAULT_WORKSPACE => setting("path", "terraform.tfstate"),
        other => Ok(setting("workspace_dir", "terraform.tfstate.d")?
            .join(other)
            .join("terraform.tfstate")),
    }
}

fn kind(block: &Block) -> &str {
    block.labels.first().unwrap_or(&block.kind)
}

/// The settings that `terraform init` recorded, which must be for the backend in the config.
fn read_record(layout: &Layout, configured: Option<&str>) -> Result<Json, Problem> {
    let path = layout.data_dir.join("terraform.tfstate");
    let Some(text) = read_optional(&path)? else { return Ok(Json::Null) };
    let message = match serde_json::from_str(&text) {
        Ok(RecordFile { backend: None }) => return Ok(Json::Null),
        Ok(RecordFile { backend: Some(record) }) if Some(&*record.r#type) == configured => {
            return Ok(record.config);
        }
        Ok(RecordFile { backend: Some(record) }) => {
            format!(
                "The root was set up for the {} backend, which its config does not name",
                record.r#type
            )
        }
        Err(_) => "Terraform's record of the backend is damaged".to_owned(),
    };
    Err(Problem::new(message).at(Place::file(shown(&path))).hint(INIT))
}
