//! Terraform's functions: one table for each family, and what is common to every call.

mod arguments;
mod binary;
mod cast;
mod encoding;
mod file;
mod float;
mod format;
mod list;
mod map;
mod math;
mod network;
mod pattern;
mod set;
mod text;
mod tfvars;
mod time;
mod yaml;
mod yamlencode;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::value::NODE_BYTES;
use super::{Dialect, Failure, Kind, Value};
use crate::setting::Marks;
pub(super) use arguments::Call;

const FAMILIES: &[&[Function]] = &[
    binary::FUNCTIONS,
    cast::FUNCTIONS,
    encoding::FUNCTIONS,
    file::FUNCTIONS,
    float::FUNCTIONS,
    format::FUNCTIONS,
    list::FUNCTIONS,
    map::FUNCTIONS,
    math::FUNCTIONS,
    network::FUNCTIONS,
    pattern::FUNCTIONS,
    set::FUNCTIONS,
    text::FUNCTIONS,
    tfvars::FUNCTIONS,
    time::FUNCTIONS,
    yaml::FUNCTIONS,
    yamlencode::FUNCTIONS,
];

static BY_NAME: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
    FAMILIES.iter().copied().flatten().map(|function| (function.name, function)).collect()
});

/// Their result differs from one run to the next.
const IMPURE: &[&str] = &["bcrypt", "plantimestamp", "timestamp", "uuid"];

/// `base64gzip` gives the bytes of Go's compressor, and `convert` is newer than Terraform 1.11.
const LACKING: &[&str] = &["base64gzip", "convert"];

/// No upper bound on the number of arguments.
const MANY: usize = usize::MAX;

type Outcome = Result<Value, Failure>;

pub(super) struct Function {
    name: &'static str,
    arity: RangeInclusive<usize>,
    reads: Reads,
    run: fn(&Call<'_>) -> Outcome,
}

/// How much of its arguments a function depends on. That much must be known before it runs, and
/// passes its marks to the result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reads {
    Everything,
    /// It moves elements about without looking inside them.
    Surface,
    /// The function sees to unknowns and marks itself.
    Selectively,
}

/// Why the function has no result that we can know, if so.
pub(super) fn why_unknown(name: &str) -> Option<String> {
    if IMPURE.contains(&name) {
        Some(format!("{name}() gives a new result on every run"))
    } else if LACKING.contains(&name)
        || (name.starts_with("provider::") && !BY_NAME.contains_key(name))
    {
        Some(format!("tfmend does not evaluate {name}()"))
    } else {
        None
    }
}

pub(super) fn find(name: &str, dialect: Dialect) -> Result<&'static Function, Failure> {
    let is_retired = dialect != Dialect::Legacy && matches!(name, "list" | "map");
    let function = BY_NAME.get(name).copied().filter(|_| !is_retired);
    function.ok_or_else(|| Failure::new(format!("There is no function named {name}")))
}

impl Function {
    const fn new(
        name: &'static str,
        arity: RangeInclusive<usize>,
        reads: Reads,
        run: fn(&Call<'_>) -> Outcome,
    ) -> Self {
        Self { name, arity, reads, run }
    }

    pub(super) fn call(&self, call: &Call<'_>) -> Outcome {
        if !self.arity.contains(&call.arguments.len()) {
            return Err(Failure::new(format!("{}() has the wrong number of arguments", self.name)));
        }
        let mut marks = Marks::default();
        let mut unknown = None;
        for argument in &call.arguments {
            match self.reads {
                Reads::Everything => {
                    call.budget.spend(argument.bytes() / NODE_BYTES)?;
                    marks.absorb(&argument.deep_marks());
                    unknown = unknown.or(argument.first_unknown());
                }
                Reads::Surface => {
                    marks.absorb(&argument.marks);
                    unknown = unknown.or(argument.as_unknown());
                }
                Reads::Selectively => {}
            }
        }
        let mut value = match unknown {
            Some(reason) => Value::unknown(reason.clone()),
            None => (self.run)(call)
                .map_err(|failure| failure.during(&format!("In {}()", self.name)).marked(&marks))?,
        };
        call.budget.spend(value.length().unwrap_or(0))?;
        if self.reads == Reads::Everything {
            value = value.revealed();
        }
        // From a list, Terraform may make a list where we make a tuple from a tuple.
        let is_guess =
            matches!(value.kind, Kind::Tuple(_) | Kind::Object(_)) || value.length() == Some(0);
        if is_guess && call.arguments.iter().any(Value::is_untyped) {
            value = value.untyped();
        }
        Ok(value.marked(&marks))
    }
}
