//! State as Terraform 0.12 and later write it.

use serde::Deserialize;
use serde::de::Error;
use serde_json::Value as Json;

use super::{Entry, Resources, flat, insert};
use crate::source::Attributes;
use crate::source::address::{Address, Key, Mode, ModulePath, ResourceName};

#[derive(Deserialize)]
struct File {
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(default)]
    module: String,
    mode: String,
    r#type: String,
    name: String,
    #[serde(default)]
    instances: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    index_key: Option<IndexKey>,
    status: Option<String>,
    deposed: Option<String>,
    attributes: Option<Attributes>,
    attributes_flat: Option<flat::Flat>,
    sensitive_attributes: Option<Vec<SensitivePath>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum IndexKey {
    Index(usize),
    Name(String),
}

impl From<IndexKey> for Key {
    fn from(key: IndexKey) -> Self {
        match key {
            IndexKey::Index(index) => Self::Index(index),
            IndexKey::Name(name) => Self::Name(name.into()),
        }
    }
}

#[derive(Deserialize)]
#[serde(from = "Vec<PathStep>")]
struct SensitivePath(Vec<String>);

#[derive(Deserialize)]
struct PathStep {
    value: Json,
}

impl From<Vec<PathStep>> for SensitivePath {
    /// A step into a set has no name, so the path ends there and covers the whole set.
    fn from(steps: Vec<PathStep>) -> Self {
        let names =
            steps.iter().map_while(|step| match step.value.get("value").unwrap_or(&step.value) {
                Json::String(name) => Some(name.clone()),
                Json::Number(index) => Some(index.to_string()),
                _ => None,
            });
        Self(names.collect())
    }
}

pub fn resources(text: &str) -> serde_json::Result<Resources> {
    let file: File = serde_json::from_str(text)?;
    let mut resources = Resources::new();
    for resource in file.resources.unwrap_or_default() {
        let mode = match resource.mode.as_str() {
            "managed" => Mode::Managed,
            "data" => Mode::Data,
            _ => continue,
        };
        let module = ModulePath::parse(&resource.module)
            .ok_or_else(|| Error::custom("a module address is malformed"))?;
        let address =
            Address { module, resource: ResourceName::new(mode, &resource.r#type, &resource.name) };
        for object in resource.instances {
            if object.deposed.as_ref().is_none_or(String::is_empty) {
                let (key, entry) = object.into_entry()?;
                insert(&mut resources, &address, key, entry)?;
            }
        }
    }
    Ok(resources)
}

impl Object {
    fn into_entry(self) -> serde_json::Result<(Key, Entry)> {
        let key = self.index_key.map_or(Key::Single, Key::from);
        let attributes = match (self.attributes, self.attributes_flat) {
            (Some(nested), _) => nested,
            (None, Some(flat)) => flat::nest(&flat)?,
            (None, None) => return Err(Error::custom("an instance has no attributes")),
        };
        let sensitive =
            self.sensitive_attributes.into_iter().flatten().map(|path| path.0).collect();
        Ok((
            key,
            Entry { attributes, tainted: self.status.as_deref() == Some("tainted"), sensitive },
        ))
    }
}
