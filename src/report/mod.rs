//! Text and JSON views of plans and runs.

pub mod inspect;
