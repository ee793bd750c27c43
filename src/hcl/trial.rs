//! What is met on the way through one argument of `try` or `can`.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use super::Value;
use crate::problem::Problem;
use crate::setting::Marks;

/// Any part of the argument might have failed, even one that the result does not hold. So a
/// success is only as sure as all of them.
#[derive(Default)]
pub(super) struct Trial {
    unknown: OnceCell<Arc<Problem>>,
    marks: RefCell<Marks>,
}

impl Trial {
    pub(super) fn note(&self, part: &Value) {
        self.marks.borrow_mut().absorb(&part.marks.insensitive());
        if let Some(reason) = part.as_unknown() {
            self.unknown.get_or_init(|| reason.clone());
        }
    }

    pub(super) fn settle(self, result: Value) -> Value {
        let settled = match self.unknown.into_inner() {
            Some(reason) if result.as_unknown().is_none() => {
                Value::unknown(reason).marked(&result.deep_marks())
            }
            _ => result,
        };
        settled.marked(&self.marks.into_inner())
    }
}
