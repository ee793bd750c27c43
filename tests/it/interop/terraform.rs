//! Real Terraform in a scratch project, with an installed provider and no registry.

use std::process::Command;

use serde_json::json;

use super::tool;
use crate::support::{Output, Project};

pub struct Terraform {
    pub project: Project,
    proxy: String,
}

impl Terraform {
    /// Runs `terraform init` in the project.
    ///
    /// `proxy` is a simulator, which refuses the calls that providers make to hard-coded hosts.
    /// Left unanswered, they retry for minutes.
    pub fn init(project: Project, provider: &str, proxy: &str) -> Self {
        let mirror = json!(tool::installed(provider).join("plugins"));
        let settings =
            format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror} }}\n}}\n");
        project.write(project.home().join(".terraformrc"), settings);
        let terraform = Self { project, proxy: proxy.to_owned() };
        terraform.run("init").exits(0);
        terraform
    }

    /// For a provider whose package holds only the program, and no mirror. It needs no `init`.
    pub fn with_bare_provider(project: Project, source: &str, provider: &str, proxy: &str) -> Self {
        let directory = json!(tool::installed(provider).join("bin"));
        let overrides = format!("dev_overrides {{ {source:?} = {directory} }}");
        let settings = format!("provider_installation {{\n  {overrides}\n}}\n");
        project.write(project.home().join(".terraformrc"), settings);
        Self { project, proxy: proxy.to_owned() }
    }

    /// Runs a subcommand to its end.
    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap().into()
    }

    /// A subcommand. Arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = tool::command("terraform", "terraform", &self.project);
        command.envs(self.project.variables());
        // A flag may not follow a plan file.
        let mut words = arguments.split(' ');
        command.args(words.next()).arg("-no-color").args(words).envs([
            ("CHECKPOINT_DISABLE", "1"),
            ("TF_INPUT", "0"),
            ("HTTPS_PROXY", &self.proxy),
            ("NO_PROXY", "127.0.0.1"),
        ]);
        command
    }
}
