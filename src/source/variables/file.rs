//! A `.tfvars` or `.tfvars.json` file.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value as Json;

use crate::hcl::{Expr, Value};
use crate::problem::{Place, Problem};
use crate::setting::Via;
use crate::source::config::{Module, arguments, parse_hcl};
use crate::source::layout::{FILE_LIMIT, shown};
use crate::text;

pub struct VariableFile(BTreeMap<String, Expr>);

impl VariableFile {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        if path.extension().is_none_or(|extension| extension != "json") {
            let body = parse_hcl(path)?;
            return Ok(Self(arguments(&body).map(|given| (given.name, given.expr)).collect()));
        }
        let place = Place::file(shown(path));
        let object: BTreeMap<String, Json> = serde_json::from_str(&text::read(path, FILE_LIMIT)?)
            .map_err(|error| {
            Problem::new("The variable file is not a valid JSON object of at most 128 levels")
                .at(Place::line(shown(path), error.line()))
                .hint("Fix the syntax there.")
        })?;
        let literal = |json| Expr::literal(Value::from_json(&json), place.clone());
        Ok(Self(object.into_iter().map(|(name, json)| (name, literal(json))).collect()))
    }

    pub fn names_only_variables_of(&self, root: &Module) -> bool {
        self.0.keys().all(|name| root.variables.contains_key(name))
    }

    /// What it gives the root's variables. Like Terraform, it lets other names pass.
    pub fn values(&self, root: &Module) -> impl Iterator<Item = (String, Value)> {
        self.0.iter().filter_map(|(name, expr)| {
            let variable = root.variables.get(name)?;
            let value = variable.constant(expr, &Via::Name(variable.label.clone()));
            Some((name.clone(), variable.accept(&value, expr.place())))
        })
    }
}
