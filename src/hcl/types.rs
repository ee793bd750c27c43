//! Types, and the one type that several can be converted to.

use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Not decided: the type of a bare `null` or an unknown value, and `any` in a constraint.
    Any,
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
            Self::Any => "a value",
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

    /// Whether [`Type::Any`] occurs anywhere in it.
    pub(super) fn is_open(&self) -> bool {
        *self == Self::Any || self.parts().into_iter().any(Self::is_open)
    }

    /// The type that all of `types` convert to, if there is one.
    pub(super) fn unify<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
        let (open, mut decided): (Vec<_>, Vec<_>) =
            types.into_iter().partition(|&of| *of == Self::Any);
        decided.dedup();
        let unified = match decided.as_slice() {
            [] => return Some(Self::Any),
            [only] => Some(Self::clone(only)),
            several => unify_decided(several),
        };
        if open.is_empty() {
            return unified;
        }
        // Beside an undecided type, Terraform settles on a primitive but leaves collections alone.
        Some(unified.filter(Self::is_primitive).unwrap_or(Self::Any))
    }

    fn parts(&self) -> Vec<&Type> {
        match self {
            Self::List(of) | Self::Set(of) | Self::Map(of) => vec![of],
            Self::Tuple(types) => types.iter().collect(),
            Self::Object(types) => types.values().collect(),
            _ => Vec::new(),
        }
    }
}

fn unify_decided(types: &[&Type]) -> Option<Type> {
    let all = |test: fn(&Type) -> bool| types.iter().all(|of| test(of));
    let first = |test: fn(&Type) -> bool| types.iter().copied().find(|of| test(of));
    let element = || Type::unify(types.iter().flat_map(|of| of.parts()));
    if all(Type::is_primitive) {
        first(|of| *of == Type::String).cloned()
    } else if types.windows(2).all(|pair| matches!(pair, [a, b] if same_structure(a, b))) {
        unify_structures(types)
    } else if all(|of| matches!(of, Type::Map(_) | Type::Object(_))) {
        element().map(Type::map)
    } else if all(|of| matches!(of, Type::List(_) | Type::Tuple(_))) {
        element().map(Type::list)
    } else if all(|of| matches!(of, Type::Set(_))) {
        element().map(Type::set)
    } else if all(|of| matches!(of, Type::List(_) | Type::Tuple(_) | Type::Set(_))) {
        // Terraform picks one of the given types here, once it has seen that the elements fit.
        element()?;
        first(|of| matches!(of, Type::List(_))).or(first(|of| matches!(of, Type::Set(_)))).cloned()
    } else {
        None
    }
}

fn same_structure(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Tuple(left), Type::Tuple(right)) => left.len() == right.len(),
        (Type::Object(left), Type::Object(right)) => left.keys().eq(right.keys()),
        _ => false,
    }
}

/// Unifies tuples of one length, or objects with the same attributes, part by part.
fn unify_structures(types: &[&Type]) -> Option<Type> {
    let rows: Vec<_> = types.iter().map(|of| of.parts()).collect();
    let column = |at| Type::unify(rows.iter().filter_map(|row| row.get(at).copied()));
    let parts = (0..rows.first()?.len()).map(column).collect::<Option<Vec<_>>>()?;
    Some(match types.first()? {
        Type::Object(names) => Type::Object(Arc::new(names.keys().cloned().zip(parts).collect())),
        _ => Type::Tuple(parts.into()),
    })
}
