//! A root's declarations, read from its files and those of its modules. Nothing here is per
//! instance.

mod blocks;
mod declarations;
mod files;
mod json;
mod json_tree;
mod legacy;
mod module;
mod moved;
mod shelf;
mod tool;
mod tree;
mod variable;

pub use blocks::{arguments, block_type, check_known, invalid};
pub use declarations::{Call, Output, ProviderName, ProviderUse, Repetition, Resource};
pub use files::{is_config, is_override, parse_given_hcl, parse_hcl};
pub use json::parse_constants;
pub use module::{Module, without_host};
pub use moved::{Endpoint, Move};
pub use shelf::Shelf;
pub use tool::Tool;
pub use tree::{Loader, Source, Sources, Tree};
pub use variable::Variable;
