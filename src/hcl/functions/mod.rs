//! Terraform's functions.

use super::{Budget, Failure, Scope, Value};
use crate::problem::{Place, Problem};

pub(super) struct Call<'a> {
    pub name: &'a str,
    pub arguments: Vec<Value>,
    pub place: &'a Place,
    pub scope: &'a dyn Scope,
    pub budget: &'a Budget,
}

pub(super) fn call(call: &Call<'_>) -> Result<Value, Failure> {
    call.budget.spend(call.arguments.len())?;
    let _ = call.scope;
    let problem = Problem::new(format!("tfmend does not evaluate {}()", call.name));
    Ok(Value::unknown(problem.at(call.place.clone())))
}
