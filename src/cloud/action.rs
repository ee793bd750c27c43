//! A call that is named rather than addressed. Its name is all that says what it can do.

use serde::Deserialize;

use super::exchange::{Api, Protocol};
use crate::problem::Problem;

/// `DescribeVolumes`, or `secretsmanager.DescribeSecret`. No value of this type removes a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Action(String);

impl Action {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn only_reads(&self) -> bool {
        let mut rests =
            ["Describe", "Get", "List"].iter().filter_map(|verb| self.name().strip_prefix(verb));
        rests.any(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
    }

    /// What follows the prefix.
    pub(super) fn name(&self) -> &str {
        self.0.rsplit_once('.').map_or(&self.0, |(_, name)| name)
    }

    pub(super) fn has_prefix(&self) -> bool {
        self.0.contains('.')
    }
}

impl TryFrom<String> for Action {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        };
        if !text.split('.').all(is_word) {
            return Err("An action is a plain name, such as DescribeVolumes".into());
        }
        let action = Self(text);
        let name = action.name().to_ascii_lowercase();
        if !action.only_reads() && (name.contains("delete") || name.contains("terminate")) {
            return Err(format!(
                "The action {} removes a resource, which no kind may do",
                action.0
            ));
        }
        Ok(action)
    }
}

impl Api {
    /// Checks that this API takes the action, or with none, that it takes a path.
    pub fn check_call(&self, action: Option<&Action>) -> Result<(), Problem> {
        let needed = match (self.protocol, action.map(Action::has_prefix)) {
            (None | Some(Protocol::Rest), None)
            | (Some(Protocol::Ec2 | Protocol::Query), Some(false))
            | (Some(Protocol::Json10 | Protocol::Json11), Some(true)) => return Ok(()),
            (None | Some(Protocol::Rest), _) => "get, post, put or patch",
            (Some(Protocol::Ec2 | Protocol::Query), _) => "an action such as DescribeVolumes",
            (Some(Protocol::Json10 | Protocol::Json11), _) => {
                "an action with its prefix, such as secretsmanager.DescribeSecret"
            }
        };
        Err(Problem::new("A request does not suit the protocol of its api")
            .hint(format!("Use {needed}.")))
    }
}
