//! String templates.

use super::Evaluator;
use super::collection::Shape;
use crate::hcl::syntax::Part;
use crate::hcl::value::NODE_BYTES;
use crate::hcl::{Dialect, Failure, Value, legacy, limits};

impl Evaluator<'_> {
    pub(super) fn template(self, parts: &[Part]) -> Result<Value, Failure> {
        let mut shape = Shape::default();
        let mut text = String::new();
        let outcome = self.write(parts, &mut shape, &mut text);
        self.budget.spend(text.len() / NODE_BYTES)?;
        shape.finish(outcome.map(|()| Value::string(text)))
    }

    fn spelt(self, value: Value) -> Value {
        if self.scope.dialect() == Dialect::Legacy { legacy::spelt(&value) } else { value }
    }

    fn write(self, parts: &[Part], shape: &mut Shape, out: &mut String) -> Result<(), Failure> {
        let _level = self.budget.enter_expression()?;
        for part in parts {
            match part {
                Part::Text(text) => out.push_str(text),
                Part::Insert(expr) => {
                    if let Some(value) = shape.known(self.spelt(self.eval(expr)?)) {
                        out.push_str(&value.to_text().map_err(|error| error.at(expr.place()))?);
                    }
                }
                Part::If(test, yes, no) => {
                    if let Some(test) = shape.known(self.eval(test)?) {
                        self.write(if test.to_bool()? { yes } else { no }, shape, out)?;
                    }
                }
                Part::For(head, body) => {
                    self.each(head, shape, &mut |inner, shape| inner.write(body, shape, out))?;
                }
            }
            limits::check_bytes(out.len())?;
        }
        Ok(())
    }
}
