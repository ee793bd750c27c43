//! A root's declarations, read from its files and those of its modules. Nothing here is per
//! instance.

mod declarations;
mod files;
mod module;
mod tree;

pub use declarations::{Call, Output, ProviderName, Repetition, Resource, Variable, arguments};
pub use files::{block_type, invalid, is_config, parse_hcl};
pub use module::{Module, without_host};
pub use tree::Tree;
