//! What follows from a change: a refusal, a wait, a risk or a remark.

use serde::Deserialize;

use super::{Condition, Risk, Template, Vars};
use crate::problem::Problem;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    when: Option<Condition>,
    pub then: Consequence,
    reason: Template,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Consequence {
    Blocked,
    Held,
    Note,
    Risk(Risk),
}

impl Rule {
    /// Whether it depends on `variable` that the rule applies.
    pub fn reads(&self, variable: &str) -> bool {
        self.when.as_ref().is_some_and(|when| when.reads(variable))
    }

    /// The reason, if the rule applies.
    pub fn applies(&self, vars: &Vars) -> Result<Option<String>, Problem> {
        match &self.when {
            Some(when) if !when.holds(vars)? => Ok(None),
            _ => self.reason.text(vars).map(Some),
        }
    }
}

impl TryFrom<String> for Consequence {
    type Error = Problem;

    fn try_from(name: String) -> Result<Self, Problem> {
        match name.as_str() {
            "blocked" => Ok(Self::Blocked),
            "held" => Ok(Self::Held),
            "note" => Ok(Self::Note),
            _ => Risk::ALL.into_iter().find(|risk| risk.name() == name).map(Self::Risk).ok_or_else(
                || {
                    let risks = Risk::ALL.map(Risk::name).join(", ");
                    Problem::new(format!("`then` cannot be {name:?}"))
                        .hint(format!("Use blocked, held, note, or a risk: {risks}."))
                },
            ),
        }
    }
}
