//! Turns roots into resource instances: what is wanted, which object it is, and how to reach it.

mod instance;
mod root;

pub use instance::{Attributes, Ignored, Instance, Standing};
pub use root::{Demand, Root, RootInfo};
