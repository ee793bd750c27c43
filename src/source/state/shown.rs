//! State as `terraform show -json` prints it, alone or inside a plan.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::{Error, IgnoredAny};
use serde_json::Value as Json;

use super::v4::IndexKey;
use super::{Entry, Resources, insert};
use crate::source::Attributes;
use crate::source::address::{Address, Key, Mode, ModulePath, ResourceName};

#[derive(Deserialize)]
struct File {
    values: Option<Values>,
    /// What a plan started from. Its `planned_values` do not exist yet.
    prior_state: Option<Box<File>>,
    #[serde(default)]
    resource_changes: Vec<ResourceChange>,
}

#[derive(Deserialize)]
struct Values {
    #[serde(default)]
    root_module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    address: String,
    resources: Vec<Object>,
    child_modules: Vec<Module>,
}

#[derive(Deserialize)]
struct Object {
    #[serde(default)]
    address: String,
    mode: String,
    r#type: String,
    name: String,
    index: Option<IndexKey>,
    values: Attributes,
    /// Shaped like `values`, with `true` at each sensitive part.
    #[serde(default)]
    sensitive_values: Json,
    #[serde(default)]
    tainted: bool,
    deposed_key: Option<String>,
}

#[derive(Deserialize)]
struct ResourceChange {
    address: String,
    change: Change,
}

#[derive(Deserialize)]
struct Change {
    importing: Option<IgnoredAny>,
}

pub fn resources(text: &str) -> serde_json::Result<Resources> {
    let file: File = serde_json::from_str(text)?;
    // A plan lists what it would import as if Terraform managed it already.
    let imports = file.resource_changes.into_iter().filter(|it| it.change.importing.is_some());
    let imports: BTreeSet<_> = imports.map(|it| it.address).collect();
    let values = file.values.or(file.prior_state.and_then(|state| state.values));
    let mut modules = Vec::from_iter(values.map(|values| values.root_module));
    let mut resources = Resources::new();
    while let Some(module) = modules.pop() {
        let path = ModulePath::parse(&module.address)
            .ok_or_else(|| Error::custom("a module address is malformed"))?;
        for object in module.resources {
            if object.deposed_key.is_none() && !imports.contains(&object.address) {
                object.add_to(&mut resources, &path)?;
            }
        }
        modules.extend(module.child_modules);
    }
    Ok(resources)
}

impl Object {
    fn add_to(self, resources: &mut Resources, module: &ModulePath) -> serde_json::Result<()> {
        let mode = match self.mode.as_str() {
            "managed" => Mode::Managed,
            "data" => Mode::Data,
            _ => return Ok(()),
        };
        let resource = ResourceName::new(mode, &self.r#type, &self.name);
        let entry = Entry {
            attributes: self.values,
            tainted: self.tainted,
            sensitive: marked(&self.sensitive_values),
        };
        let key = self.index.map_or(Key::Single, Key::from);
        insert(resources, &Address { module: module.clone(), resource }, key, entry)
    }
}

/// The paths to each `true`.
fn marked(marks: &Json) -> Vec<Vec<String>> {
    let below = |step: String, marks| {
        marked(marks).into_iter().map(move |rest| [vec![step.clone()], rest].concat())
    };
    match marks {
        Json::Bool(true) => vec![Vec::new()],
        Json::Array(items) => {
            items.iter().enumerate().flat_map(|(at, it)| below(at.to_string(), it)).collect()
        }
        Json::Object(map) => map.iter().flat_map(|(name, it)| below(name.clone(), it)).collect(),
        _ => Vec::new(),
    }
}
