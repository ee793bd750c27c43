//! A `variable` block, and what it makes of the values that it is given.

use std::sync::Arc;

use super::blocks::{arguments, invalid};
use super::declarations::flag;
use crate::hcl::{self, Block, Constraint, Expr, Failure, Kind, Value};
use crate::problem::{Place, Problem};
use crate::setting::{Origin, Via};

pub struct Variable {
    /// `var.NAME`
    pub label: Arc<str>,
    pub constraint: Option<Constraint>,
    /// Already converted to the variable's type.
    pub default: Option<Value>,
    nullable: bool,
    sensitive: bool,
    pub place: Place,
}

/// The last collection that a variable was given, and what it became. A module with `for_each`
/// often gives every instance the same big one.
#[derive(Default)]
pub struct Conversion(Option<(Kind, Value)>);

impl Variable {
    pub fn read(name: &str, block: &Block) -> Result<Self, Problem> {
        let body = &block.body;
        let mut variable = Self {
            label: format!("var.{name}").into(),
            constraint: body.attribute("type").map(|of| Constraint::parse(&of.expr)).transpose()?,
            default: None,
            nullable: flag(body, "nullable")?.unwrap_or(true),
            sensitive: flag(body, "sensitive")? == Some(true)
                || flag(body, "ephemeral")? == Some(true),
            place: block.place.clone(),
        };
        if let Some(default) = arguments(body).find(|argument| argument.name == "default") {
            let value = variable.constant(&default.expr, &Via::Default(variable.label.clone()));
            variable.default =
                Some(variable.convert(&value, &default.place, &mut Conversion::default()));
        }
        Ok(variable)
    }

    /// A default or a value from a file. Each part keeps its line, and is credited to `via`.
    pub fn constant(&self, expr: &Expr, via: &Via) -> Value {
        match hcl::eval_constant(expr) {
            Ok(value) => value.map_origins(&|origin| match origin.steps().last() {
                Some(step) => Origin::default().through(via.clone(), step.place.clone()),
                None => Origin::default(),
            }),
            Err(failure) => Value::unknown(Problem::from(failure.during(&self.label))),
        }
    }

    /// The variable's value when it is given `value` at `place`.
    pub fn accept(&self, value: &Value, place: &Place) -> Value {
        self.accept_after(&mut Conversion::default(), value, place)
    }

    /// As [`Self::accept`], for a variable that is given a value many times.
    pub fn accept_after(&self, last: &mut Conversion, value: &Value, place: &Place) -> Value {
        match &self.default {
            _ if self.nullable || !value.is_null() => self.convert(value, place, last),
            Some(default) => default.clone().marked(&value.marks),
            None => Value::unknown(invalid(&format!("{} may not be null", self.label), place)),
        }
    }

    fn convert(&self, value: &Value, place: &Place, last: &mut Conversion) -> Value {
        let converted =
            self.constraint.as_ref().map_or(Ok(value.clone()), |to| last.apply(to, value));
        let mut value = converted.unwrap_or_else(|failure| {
            let failure = failure.during(&format!("{} has the wrong type", self.label));
            Value::unknown(Problem::from(failure.at(place)))
        });
        value.marks.sensitive |= self.sensitive;
        value
    }
}

impl Conversion {
    fn apply(&mut self, constraint: &Constraint, value: &Value) -> Result<Value, Failure> {
        let converted = match &self.0 {
            Some((given, converted)) if is_shared(given, &value.kind) => converted.clone(),
            _ => constraint.apply(&Value::new(value.kind.clone()))?,
        };
        self.0 = Some((value.kind.clone(), converted.clone()));
        Ok(value.pass_on(converted))
    }
}

fn is_shared(left: &Kind, right: &Kind) -> bool {
    match (left, right) {
        (Kind::List(_, left), Kind::List(_, right))
        | (Kind::Set(_, left), Kind::Set(_, right))
        | (Kind::Tuple(left), Kind::Tuple(right)) => Arc::ptr_eq(left, right),
        (Kind::Map(_, left), Kind::Map(_, right)) | (Kind::Object(left), Kind::Object(right)) => {
            Arc::ptr_eq(left, right)
        }
        _ => false,
    }
}
