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
    /// A directory, a bundle summary or a fleet file [default: tfmend.yaml, or .]
    root: Option<PathBuf>,
    /// Show the root with a name like this, where there are several
    #[arg(long = "root", value_name = "GLOB")]
    chosen: Option<source::RootSelector>,
    #[command(flatten)]
    inputs: InputArgs,
}

pub async fn run(args: InspectArgs, env: &Env, terminal: &Terminal) -> Result<Exit, Problem> {
    // The playbooks say where state may be wrong, so that references read as they do in a plan.
    let (inputs, demand) = (args.inputs.inputs(env), plan::demand(&Catalog::builtin()?));
    let mut targets = source::targets(args.root.as_slice(), &inputs)?;
    if let Some(chosen) = &args.chosen {
        chosen.check(&targets)?;
        targets.retain(|target| chosen.matches(&target.name));
    }
    let Ok([target]) = <[_; 1]>::try_from(targets) else {
        return Err(
            Problem::new("inspect shows one root at a time").hint("Choose one with --root.")
        );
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
