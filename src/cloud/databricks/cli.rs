//! The login that the Databricks CLI keeps.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value as Json;
use tokio::process::Command;

use crate::cloud::block;
use crate::cloud::endpoint::Endpoint;
use crate::cloud::login::time_until;
use crate::cloud::rest::text_at;
use crate::env::Env;
use crate::problem::Problem;
use crate::provider::Provider;

/// For a token that gives no expiry.
const ASK_AGAIN: Duration = Duration::from_secs(600);

#[derive(Hash)]
pub(super) struct Cli {
    program: PathBuf,
    /// `--profile NAME` or `--host ORIGIN`.
    selector: [String; 2],
    env: Env,
}

impl Cli {
    /// None if the CLI is not installed. The block's `databricks_cli_path` is not honoured:
    /// reading a config must not run a program that the config chose.
    pub(super) fn find(
        provider: &Provider,
        endpoint: &Endpoint,
        profile: Option<&str>,
    ) -> Option<Self> {
        let program = match provider.env.get("DATABRICKS_CLI_PATH") {
            Some(path) => PathBuf::from(path),
            None => std::env::split_paths(provider.env.get("PATH")?)
                .map(|dir| dir.join(format!("databricks{}", std::env::consts::EXE_SUFFIX)))
                .find(|path| path.is_absolute() && path.is_file())?,
        };
        let selector = match profile {
            Some(name) => ["--profile".into(), name.into()],
            None => ["--host".into(), endpoint.origin().into()],
        };
        // These would make the CLI answer for another workspace than the one selected.
        let overriding = ["DATABRICKS_HOST", "DATABRICKS_CONFIG_PROFILE"];
        let inherited = provider.env.iter().filter(|(name, _)| !overriding.contains(name));
        let file = block::presumed(provider, "config_file")
            .or_else(|| block::exported(provider, &["DATABRICKS_CONFIG_FILE"]))
            .map(|file| block::path(provider, &file.text).display().to_string());
        let file = file.map(|file| ("DATABRICKS_CONFIG_FILE", file));
        let env = inherited.map(|(name, value)| (name, value.to_owned())).chain(file).collect();
        Some(Self { program, selector, env })
    }

    /// The caller sets the deadline. Dropping the future ends the process.
    pub(super) async fn token(&self) -> Result<(String, Duration), Problem> {
        let output = Command::new(&self.program)
            .args(["auth", "token"])
            .args(&self.selector)
            .env_clear()
            .envs(self.env.iter())
            .stdin(Stdio::null())
            .kill_on_drop(true)
            .output()
            .await
            .map_err(|error| {
                Problem::new(format!("cannot run {}: {error}", self.program.display()))
                    .hint("Check DATABRICKS_CLI_PATH, or install the Databricks CLI.")
            })?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let said = stderr.lines().find(|line| !line.trim().is_empty());
            return Err(Problem::new(said.map_or_else(|| output.status.to_string(), Into::into)));
        }
        let reply: Json = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let token = text_at(&reply, "/access_token")
            .ok_or_else(|| Problem::new("it printed no access_token"))?;
        Ok((token.into(), text_at(&reply, "/expiry").and_then(time_until).unwrap_or(ASK_AGAIN)))
    }
}
