//! The values of a root's variables, from every source in Terraform's order.

mod doubt;
mod file;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use doubt::Repositories;

use super::config::{Module, Variable};
use super::inputs::split_assignment;
use super::layout::{Layout, file_names, shown};
use super::{Inputs, RootInfo, VariableInput, backend};
use crate::hcl::{self, Value};
use crate::problem::{Place, Problem};
use crate::setting::{Marks, Origin, Via};
use file::VariableFile;

/// What a wrapper such as Terragrunt gives. It ranks above defaults and below everything else.
#[derive(Default)]
pub struct Supplied {
    /// The text of each `TF_VAR_` variable, and where it is set.
    pub values: BTreeMap<String, (String, Place)>,
    /// Why a variable's value, or its lack of one, is not to be trusted.
    pub doubts: BTreeMap<String, Arc<Problem>>,
    /// The same, for all of them.
    pub doubt: Option<Arc<Problem>>,
}

impl Supplied {
    fn value(&self, name: &str, variable: &Variable) -> Option<Value> {
        let (text, place) = self.values.get(name)?;
        let via = Via::Name(format!("inputs.{name}").into());
        Some(parse(variable, text, place, &Origin::default().through(via, Some(place.clone()))))
    }

    fn marks(&self, name: &str) -> Marks {
        Marks { doubt: self.doubts.get(name).or(self.doubt.as_ref()).cloned(), ..Marks::default() }
    }
}

/// A value for every variable that the root declares, unknown where it has none.
pub fn resolve(
    root: &Module,
    layout: &Layout,
    inputs: &Inputs,
    supplied: &Supplied,
    repositories: &Repositories,
    info: &mut RootInfo,
) -> Result<BTreeMap<String, Value>, Problem> {
    let named = inputs.variables_for(&layout.root)?;
    let automatic = automatic_files(layout)?;
    let mut values = BTreeMap::new();
    for (name, text) in inputs.env.iter() {
        let declared =
            name.strip_prefix("TF_VAR_").and_then(|name| root.variables.get_key_value(name));
        values
            .extend(declared.map(|(key, variable)| (key.clone(), from_text(variable, text, name))));
    }
    let in_order: Vec<_> = automatic.iter().cloned().map(VariableInput::File).collect();
    for input in in_order.iter().chain(&named) {
        match input {
            VariableInput::File(path) => {
                values.extend(VariableFile::read(path)?.values(root));
                info.var_files.push(shown(path));
            }
            VariableInput::Stated { name, value, place } => {
                if let Some(variable) = root.variables.get(name) {
                    let literal = hcl::Expr::literal(Value::from_json(value), place.clone());
                    let value = variable.constant(&literal, &Via::Name(variable.label.clone()));
                    values.insert(name.clone(), variable.accept(&value, place));
                }
            }
            VariableInput::Assignment(assignment) => {
                let (name, text) = split_assignment(assignment)?;
                if let Some(variable) = root.variables.get(name) {
                    values.insert(
                        name.to_owned(),
                        from_text(variable, text, &format!("--var {name}")),
                    );
                }
            }
        }
    }
    let open: Vec<_> = root.variables.iter().filter(|(it, _)| !values.contains_key(*it)).collect();
    for (name, variable) in &open {
        values.extend(supplied.value(name, variable).map(|value| (name.to_string(), value)));
    }
    let names_a_file = named.iter().any(|input| matches!(input, VariableInput::File(_)));
    let rests_on_defaults = root.variables.keys().any(|name| !values.contains_key(name));
    let doubts = if inputs.trust_defaults || !rests_on_defaults {
        BTreeMap::new()
    } else if backend::is_hcp(root) {
        doubt::in_hcp(root)
    } else if names_a_file {
        BTreeMap::new()
    } else {
        doubt::in_unloaded_files(root, &layout.root, &automatic, repositories, &mut info.warnings)
    };
    fill_in(root, &mut values, doubts, &mut info.unset_variables);
    for (name, _) in open {
        values.entry(name.clone()).and_modify(|value| value.marks.absorb(&supplied.marks(name)));
    }
    Ok(values)
}

fn automatic_files(layout: &Layout) -> Result<Vec<PathBuf>, Problem> {
    let is_main = |name: &str| matches!(name, "terraform.tfvars" | "terraform.tfvars.json");
    let mut names = file_names(&layout.root)?;
    names.retain(|name| {
        is_main(name) || name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json")
    });
    names.sort_by_key(|name| !is_main(name));
    Ok(names.iter().map(|name| layout.root.join(name)).collect())
}

fn from_text(variable: &Variable, text: &str, input: &str) -> Value {
    let origin = Origin::default().through(Via::Input(input.into()), None);
    parse(variable, text, &Place::file(input), &origin)
}

/// Text from a flag or the environment is a string, unless the variable's type calls for HCL.
fn parse(variable: &Variable, text: &str, place: &Place, origin: &Origin) -> Value {
    let is_hcl = variable.constraint.as_ref().is_some_and(|of| !of.target().is_primitive());
    let value = if is_hcl {
        let expr = hcl::parse_expression(text, place.clone());
        expr.and_then(|expr| Ok(hcl::eval_constant(&expr)?)).unwrap_or_else(Value::unknown)
    } else {
        Value::string(text)
    };
    variable.accept(&value.map_origins(&|_| origin.clone()), place)
}

/// Gives each variable that has no value its default, or else an unknown.
fn fill_in(
    root: &Module,
    values: &mut BTreeMap<String, Value>,
    mut doubts: BTreeMap<String, Problem>,
    unset: &mut Vec<String>,
) {
    for (name, variable) in &root.variables {
        values.entry(name.clone()).or_insert_with(|| match variable.default.clone() {
            Some(mut default) => {
                default.marks.doubt = doubts.remove(name).map(Arc::new);
                default
            }
            None => {
                unset.push(name.clone());
                let problem = Problem::new(format!("var.{name} has no value"))
                    .at(variable.place.clone())
                    .hint(format!("Pass --var or --var-file, or set TF_VAR_{name}."));
                Value::unknown(problem)
            }
        });
    }
}
