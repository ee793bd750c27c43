//! Terragrunt's units and trees.

mod tree;

use std::path::Path;

pub use tree::units;

const CONFIG: &str = "terragrunt.hcl";

pub fn is_unit(dir: &Path) -> bool {
    dir.join(CONFIG).is_file()
}
