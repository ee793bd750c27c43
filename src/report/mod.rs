//! Text and JSON views of plans and runs.
