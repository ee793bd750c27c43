//! Playbooks and kinds: loading, checking, paths and templates.

mod risk;

pub use risk::Risk;
