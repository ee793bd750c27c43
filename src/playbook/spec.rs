//! A playbook: one gap in one provider.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::field::Fields;
use super::{Field, Keyed, Node, Path, Rule, Template};
use crate::problem::Problem;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Playbook {
    #[serde(rename = "format")]
    _format: Format,
    pub id: String,
    pub title: String,
    pub about: String,
    #[serde(default)]
    pub references: Vec<String>,
    pub provider: Option<AffectedProvider>,
    resource: Resources,
    pub kind: String,
    pub lasts: Option<Lasts>,
    pub checked: Option<Checked>,
    /// A keyed block whose entries are separate objects.
    pub each: Option<Keyed>,
    /// Replaces the kind's `id`.
    pub object: Option<Template>,
    pub fields: Fields,
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// Of what it and its kind say, however their files are laid out. The catalog sets it.
    #[serde(skip)]
    pub digest: String,
    /// None for a built-in. Loading sets it.
    #[serde(skip)]
    pub file: Option<String>,
}

/// The `format: 1` that opens every document.
#[derive(Debug, Deserialize)]
#[serde(try_from = "u32")]
pub struct Format;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AffectedProvider {
    /// `NAMESPACE/TYPE`
    pub source: String,
    pub affected: semver::VersionReq,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a resource type, or a list of them")]
enum Resources {
    One(String),
    Many(Vec<String>),
}

/// Whether a later `terraform apply` keeps the repair.
#[derive(Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "true, or {undone_by, versions}")]
pub enum Lasts {
    Kept(bool),
    Undone { undone_by: String, versions: Option<String> },
}

/// How far the playbook has been shown to be right.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Checked {
    /// When its sources were last read.
    pub date: Date,
    /// The API definition or SDK source that its requests were checked with.
    pub against: Option<String>,
    /// The version of the real provider with which the gap and its repair were seen.
    pub reproduced: Option<semver::Version>,
}

impl Playbook {
    pub fn resources(&self) -> &[String] {
        match &self.resource {
            Resources::One(resource) => std::slice::from_ref(resource),
            Resources::Many(resources) => resources,
        }
    }

    /// What takes the repair back, if anything does.
    pub fn undone_by(&self) -> Option<String> {
        match self.lasts.as_ref()? {
            Lasts::Kept(true) => None,
            Lasts::Kept(false) => Some("a later terraform apply".to_owned()),
            Lasts::Undone { undone_by, versions: None } => Some(undone_by.clone()),
            Lasts::Undone { undone_by, versions: Some(versions) } => {
                Some(format!("{undone_by} (provider {versions})"))
            }
        }
    }

    /// The resource's own attributes and blocks that the playbook reads.
    pub fn attributes(&self) -> Vec<&str> {
        let paths: Vec<&Path> = match &self.each {
            Some(each) => vec![&each.list],
            None => self.fields.iter().flat_map(Node::config_paths).collect(),
        };
        paths.into_iter().filter_map(|path| path.keys().next()).collect()
    }

    /// Where in the config its fields' paths start.
    pub fn start(&self) -> Path {
        self.each.as_ref().map(|each| each.list.join(&each.within)).unwrap_or_default()
    }

    /// Every field at any depth, with its whole path in the config.
    pub fn all_fields(&self) -> Vec<(Path, &Field)> {
        self.fields.flatten(&self.start())
    }

    pub fn has_groups(&self) -> bool {
        self.fields.iter().any(|node| matches!(node, Node::Group(_)))
    }
}

impl TryFrom<u32> for Format {
    type Error = Problem;

    fn try_from(format: u32) -> Result<Self, Problem> {
        match format {
            1 => Ok(Self),
            _ => Err(Problem::new(format!("This tfmend reads format 1, not {format}"))
                .hint("Upgrade tfmend.")),
        }
    }
}
