//! `tfmend inspect`: what the config says, and where each value came from.

use std::path::PathBuf;

use clap::Args;

use super::inputs::InputArgs;
use super::terminal::Terminal;
use crate::env::Env;
use crate::playbook::Catalog;
use crate::problem::Problem;
use crate::report::{Exit, inspect};
use crate::{plan, source};

#[derive(Args)]
pub struct InspectArgs {
    /// A Terraform directory
    #[arg(default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    inputs: InputArgs,
}

pub async fn run(args: InspectArgs, env: &Env, terminal: &Terminal) -> Result<Exit, Problem> {
    // The playbooks say where state may be wrong, so that references read as they do in a plan.
    let (inputs, demand) = (args.inputs.inputs(env), plan::demand(&Catalog::builtin()?));
    let Ok([target]) = <[_; 1]>::try_from(source::targets(&[args.root], &inputs)?) else {
        return Err(Problem::new("inspect shows one root at a time").hint("Name one of them."));
    };
    let reading = tokio::task::spawn_blocking(move || source::inspect(&target, &inputs, &demand));
    let root = terminal
        .unless_interrupted(reading)
        .await?
        .map_err(|_| Problem::new("Reading the config stopped on an internal error"))?
        .map_err(|error| error.problem)?;
    if terminal.is_json() {
        terminal.json(&inspect::json(&root));
    } else {
        terminal.show(&inspect::text(&root, terminal.layout()));
    }
    Ok(Exit::Clean)
}
