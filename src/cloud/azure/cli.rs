//! The login that the az CLI keeps.
//!
//! azure_identity can ask for it too, but through a shell, and with the process's environment in
//! place of the root's.

use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value as Json;
use tokio::process::Command;

use super::credentials::{Token, expires_on};
use super::entra::{identifier, is_identifier};
use crate::cloud::block::Value;
use crate::cloud::rest::text_at;
use crate::env::Env;
use crate::problem::Problem;

const PROGRAM: &str = if cfg!(windows) { "az.cmd" } else { "az" };

#[derive(Hash)]
pub(in crate::cloud) struct Cli {
    program: PathBuf,
    /// `--tenant ID` or `--subscription ID`: the CLI refuses both at once.
    selector: Vec<String>,
    env: Env,
}

impl Cli {
    /// None if the CLI is not installed.
    pub(in crate::cloud) fn find(
        env: &Env,
        tenant: Option<&Value>,
        subscription: Option<&str>,
    ) -> Result<Option<Self>, Problem> {
        let selector = match (tenant, subscription.filter(|id| is_identifier(id))) {
            (Some(tenant), _) => vec!["--tenant".into(), identifier(tenant)?],
            (None, Some(subscription)) => vec!["--subscription".into(), subscription.into()],
            (None, None) => Vec::new(),
        };
        let program = (env.get("PATH").into_iter().flat_map(std::env::split_paths))
            .map(|dir| dir.join(PROGRAM))
            .find(|path| path.is_absolute() && path.is_file());
        Ok(program.map(|program| Self { program, selector, env: env.clone() }))
    }

    /// The caller sets the deadline. Dropping the future ends the process.
    pub(super) async fn token(&self, resource: &str) -> Result<Token, Problem> {
        let output = Command::new(&self.program)
            .args(["account", "get-access-token", "--output", "json"])
            .args(["--scope", &format!("{resource}/.default")])
            .args(&self.selector)
            .env_clear()
            .envs(self.env.iter())
            .stdin(Stdio::null())
            .kill_on_drop(true)
            .output()
            .await
            .map_err(|error| {
                Problem::new(format!("cannot run {}: {error}", self.program.display()))
                    .hint("Install the az CLI again.")
            })?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let is_cause = |line: &&str| !line.trim().is_empty() && !line.starts_with("WARNING");
            let said = stderr.lines().find(is_cause);
            return Err(Problem::new(said.map_or_else(|| output.status.to_string(), Into::into)));
        }
        let reply: Json = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let token = text_at(&reply, "/accessToken")
            .ok_or_else(|| Problem::new("it printed no accessToken"))?;
        Ok(Token::until(token, expires_on(&reply)))
    }
}
