//! Which types convert to which, and the one type that several convert to.
//!
//! The rules are Terraform's, with their corners: a bare `null` fits beside a string, but not
//! beside a collection.

use std::sync::Arc;

use super::Type;

impl Type {
    /// The type that all of `types` convert to, if there is one.
    pub(super) fn unify<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
        let (unknown, mut types): (Vec<_>, Vec<_>) =
            types.into_iter().partition(|&of| *of == Self::Unknown);
        types.dedup();
        match types.as_slice() {
            [] | [Self::Any] if !unknown.is_empty() => Some(Self::Unknown),
            [] => Some(Self::Any),
            [only] => Some(Self::clone(only)),
            several => unify_several(several),
        }
    }

    /// Whether some value of this type converts to `to`.
    pub(super) fn fits(&self, to: &Type) -> bool {
        match (self, to) {
            (Self::Any | Self::Unknown, _) | (_, Self::Any | Self::Unknown) => true,
            (Self::String, _) => to.is_primitive(),
            (Self::Bool | Self::Number, _) => self == to || *to == Self::String,
            (Self::List(of) | Self::Set(of), Self::List(to) | Self::Set(to))
            | (Self::Map(of), Self::Map(to)) => of.fits(to),
            (Self::Tuple(_), Self::List(to) | Self::Set(to)) | (Self::Object(_), Self::Map(to)) => {
                self.element_for(to).is_some_and(|to| self.parts().iter().all(|of| of.fits(&to)))
            }
            (Self::Tuple(own), Self::Tuple(to)) => {
                own.len() == to.len() && own.iter().zip(to.iter()).all(|(of, to)| of.fits(to))
            }
            (Self::Object(own), Self::Object(to)) => {
                to.iter().all(|(name, to)| own.get(name).is_some_and(|of| of.fits(to)))
            }
            (Self::Map(of), Self::Object(to)) => to.values().all(|to| of.fits(to)),
            _ => false,
        }
    }

    /// The element type that this collection gets when `wanted` is asked for.
    pub(super) fn element_for(&self, wanted: &Type) -> Option<Type> {
        if !matches!(wanted, Self::Any | Self::Unknown) {
            return Some(wanted.clone());
        }
        let parts = self.parts();
        let common = Self::unify(parts.iter().copied())?;
        let is_mixed = common == Self::Any && parts.iter().any(|&of| *of != Self::Any);
        let has_unknown = parts.contains(&&Self::Unknown);
        (!is_mixed || has_unknown || !matches!(self, Self::Tuple(_))).then_some(common)
    }

    /// This type, with what it leaves open taken from `given`.
    pub(super) fn settled_by(&self, given: &Type) -> Type {
        let element =
            |of: &Type| Type::unify(given.parts()).map_or(of.clone(), |it| of.settled_by(&it));
        match (self, given) {
            (_, Self::Any) => self.clone(),
            (Self::Any | Self::Unknown, _) => given.clone(),
            (_, Self::Unknown) => self.clone(),
            (Self::List(of), _) => Self::list(element(of)),
            (Self::Set(of), _) => Self::set(element(of)),
            (Self::Map(of), _) => Self::map(element(of)),
            _ => self.clone(),
        }
    }

    /// Whether the two are the same, if the unknown parts of each are what they need to be.
    pub(super) fn agrees_with(&self, other: &Type) -> bool {
        self == other || self.has_unknown() || other.has_unknown()
    }

    pub(super) fn has_unknown(&self) -> bool {
        *self == Self::Unknown || self.parts().into_iter().any(Self::has_unknown)
    }

    /// Whether it leaves some part to the values that are converted to it.
    pub(super) fn has_any(&self) -> bool {
        *self == Self::Any || self.parts().into_iter().any(Self::has_any)
    }

    /// Whether it holds sets beside other sequences, and one of them is of no type. Terraform fails
    /// on some such mixtures.
    pub(super) fn mixes_open_sets(&self) -> bool {
        let parts = self.parts();
        let is_open =
            |of: &&Type| matches!(of, Self::List(of) | Self::Set(of) if **of == Self::Any);
        parts.iter().any(is_open)
            && parts.iter().any(|of| matches!(of, Self::Set(_)))
            && parts.iter().any(|of| matches!(of, Self::List(_) | Self::Tuple(_)))
    }

    fn parts(&self) -> Vec<&Type> {
        match self {
            Self::List(of) | Self::Set(of) | Self::Map(of) => vec![of],
            Self::Tuple(types) => types.iter().collect(),
            Self::Object(types) => types.values().collect(),
            _ => Vec::new(),
        }
    }

    /// Lower is tried first when the common type must be one of those given.
    fn preference(&self) -> Vec<u8> {
        let own = match self {
            Self::String | Self::List(_) | Self::Map(_) => 0,
            Self::Set(_) => 1,
            Self::Bool | Self::Number | Self::Tuple(_) | Self::Object(_) => 2,
            Self::Any | Self::Unknown => 3,
        };
        [own].into_iter().chain(self.parts().into_iter().flat_map(Self::preference)).collect()
    }
}

fn unify_several(types: &[&Type]) -> Option<Type> {
    let decided: Vec<_> = types.iter().copied().filter(|&of| *of != Type::Any).collect();
    let all = |test: fn(&Type) -> bool| decided.iter().all(|of| test(of));
    let any = |test: fn(&Type) -> bool| decided.iter().any(|of| test(of));
    let kind = std::mem::discriminant(*decided.first()?);
    if !any(Type::is_primitive) && decided.iter().all(|&of| std::mem::discriminant(of) == kind) {
        return if decided.len() < types.len() { Some(Type::Any) } else { unify_alike(types) };
    }
    let merged = if all(|of| matches!(of, Type::Map(_) | Type::Object(_))) {
        unify_mixed(types, Type::map)
    } else if all(|of| matches!(of, Type::List(_) | Type::Tuple(_))) {
        unify_mixed(types, Type::list)
    } else if any(|of| matches!(of, Type::Tuple(_))) && any(|of| matches!(of, Type::Object(_))) {
        return None;
    } else {
        None
    };
    merged.or_else(|| choose(types))
}

/// Collections that are all of one kind.
fn unify_alike(types: &[&Type]) -> Option<Type> {
    match types.first()? {
        _ if types.windows(2).all(|pair| matches!(pair, [a, b] if same_structure(a, b))) => {
            unify_structures(types)
        }
        Type::Set(_) => collect(types, Type::set),
        Type::Map(_) | Type::Object(_) => collect(types, Type::map),
        _ => collect(types, Type::list),
    }
}

/// Lists with tuples, or maps with objects. The tuples or objects are unified first.
fn unify_mixed(types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
    let (structures, rest): (Vec<&Type>, Vec<&Type>) =
        types.iter().partition(|of| matches!(of, Type::Tuple(_) | Type::Object(_)));
    if structures.iter().all(|of| of.parts().is_empty()) {
        return None;
    }
    let collected = collect(&structures, collection)?;
    Type::unify(rest.into_iter().chain([&collected])).filter(|of| *of != Type::Any)
}

/// One collection that can hold the elements of all.
fn collect(types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
    let common = collection(Type::unify(types.iter().flat_map(|of| of.parts()))?);
    types.iter().all(|of| of.fits(&common)).then_some(common)
}

fn choose(types: &[&Type]) -> Option<Type> {
    let mut candidates = types.to_vec();
    candidates.sort_by_cached_key(|of| of.preference());
    candidates.dedup();
    candidates.iter().copied().find(|to| candidates.iter().all(|of| of.fits(to))).cloned()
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
