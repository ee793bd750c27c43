//! Finds the state that a root's backend and workspace name.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value as Json;

use super::config::{Module, invalid};
use super::layout::{DEFAULT_WORKSPACE, Layout, read_optional, shown};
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

/// Where the state is, or would be. No other file may stand in for it.
pub fn state_path(root: &Module, layout: &Layout) -> Result<PathBuf, Problem> {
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
