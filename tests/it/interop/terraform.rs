//! Real Terraform in a scratch directory, with an installed provider and no registry.

use std::fs;
use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use super::tool::{self, Printed};

pub struct Terraform {
    home: TempDir,
    root: TempDir,
    proxy: String,
}

impl Terraform {
    /// Writes `main.tf` and runs `terraform init`.
    ///
    /// `proxy` is a simulator, which refuses the calls that providers make to hard-coded hosts.
    /// Left unanswered, they retry for minutes.
    pub fn init(provider: &str, proxy: &str, config: &str) -> Self {
        let (home, root) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let mirror = json!(tool::installed(provider).join("plugins"));
        let settings =
            format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror} }}\n}}\n");
        fs::write(home.path().join(".terraformrc"), settings).unwrap();
        let terraform = Self { home, root, proxy: proxy.to_owned() };
        terraform.configure(config);
        terraform.run(&["init"], 0);
        terraform
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// Replaces `main.tf`.
    pub fn configure(&self, config: &str) {
        fs::write(self.root().join("main.tf"), config).unwrap();
    }

    /// Runs a subcommand, which must exit with `code`.
    #[track_caller]
    pub fn run(&self, args: &[&str], code: i32) -> Printed {
        let mut command = tool::command("terraform", "terraform", self.home.path());
        command.current_dir(self.root()).args(args).arg("-no-color").envs([
            ("CHECKPOINT_DISABLE", "1"),
            ("TF_INPUT", "0"),
            ("HTTPS_PROXY", &self.proxy),
            ("NO_PROXY", "127.0.0.1"),
        ]);
        tool::run(&mut command, code)
    }
}
