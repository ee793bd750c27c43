//! The types of values.

use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Not decided: the type of a bare `null`, and `any` in a constraint.
    Any,
    /// Decided, but not known to us: the type of an unknown value. It is taken to fit.
    Unknown,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<[Type]>),
    Object(Arc<BTreeMap<Arc<str>, Type>>),
}

impl Type {
    pub fn list(of: Type) -> Self {
        Self::List(Arc::new(of))
    }

    pub fn set(of: Type) -> Self {
        Self::Set(Arc::new(of))
    }

    pub fn map(of: Type) -> Self {
        Self::Map(Arc::new(of))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    pub(super) fn noun(&self) -> &'static str {
        match self {
            Self::Any | Self::Unknown => "a value",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Tuple(_) => "a tuple",
            Self::Object(_) => "an object",
        }
    }
}
