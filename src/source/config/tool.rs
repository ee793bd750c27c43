//! Whether Terraform or OpenTofu runs a root, which decides whether `.tofu` files count.

use std::cell::OnceCell;
use std::path::Path;

use crate::source::layout::{DEFAULT_WORKSPACE, Layout, file_names, read_optional};

/// What each program writes into its files, and whether it is OpenTofu's. The surest come first,
/// as either may be told to use the other's registry.
const TRACES: [(&str, bool); 4] = [
    ("maintained automatically by \"tofu init\"", true),
    ("maintained automatically by \"terraform init\"", false),
    ("registry.opentofu.org/", true),
    ("registry.terraform.io/", false),
];

pub struct Tool<'a> {
    layout: &'a Layout,
    /// Worked out on first use, since few roots have a `.tofu` file.
    is_tofu: OnceCell<bool>,
}

impl<'a> Tool<'a> {
    pub fn of(layout: &'a Layout) -> Self {
        Self { layout, is_tofu: OnceCell::new() }
    }

    /// True unless it is evident that Terraform runs the root.
    pub fn is_tofu(&self) -> bool {
        *self.is_tofu.get_or_init(|| {
            let Layout { root, data_dir, workspace, .. } = self.layout;
            let state = match workspace.as_str() {
                DEFAULT_WORKSPACE => root.join("terraform.tfstate"),
                other => root.join("terraform.tfstate.d").join(other).join("terraform.tfstate"),
            };
            let files =
                [root.join(".terraform.lock.hcl"), data_dir.join("modules/modules.json"), state];
            !has_terraform_files(root) || files.iter().find_map(|file| trace(file)).unwrap_or(true)
        })
    }
}

fn has_terraform_files(dir: &Path) -> bool {
    let names = file_names(dir).unwrap_or_default();
    names.iter().any(|name| name.ends_with(".tf") || name.ends_with(".tf.json"))
}

fn trace(file: &Path) -> Option<bool> {
    let text = read_optional(file).ok()??;
    TRACES.iter().find(|(trace, _)| text.contains(trace)).map(|(_, is_tofu)| *is_tofu)
}
