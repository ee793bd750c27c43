//! `tfmend apply`: shows the plan, gets consent, and carries it out.

use clap::Parser;

use super::act::{ConsentArgs, act};
use super::home::{author, runs};
use super::known_inputs::KnownInputs;
use super::plan::{self, PlanCommand};
use super::plan_args::PlanArgs;
use super::saved;
use super::terminal::Terminal;
use crate::env::Env;
use crate::plan::Plan;
use crate::problem::Problem;
use crate::report::{CommandLine, Exit, RunView, Subject};
use crate::run::Run;

#[derive(Parser)]
pub struct ApplyArgs {
    #[command(flatten)]
    consent: ConsentArgs,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    plan: PlanArgs,
}

pub async fn run(args: ApplyArgs, env: &Env, terminal: &Terminal) -> Result<Exit, Problem> {
    if args.dry_run {
        return plan::run(PlanCommand { plan: args.plan, out: None }, env, terminal).await;
    }
    args.consent.check("apply", terminal)?;
    let resolved = saved::resolve(args.plan, env, terminal)?;
    let mut plan = plan::make(&resolved, env, terminal).await?;
    runs(env).iter().for_each(|runs| runs.hold_unsettled(&mut plan));
    show_and_run(&plan, &resolved.args, &resolved.command_line(), &args.consent, env, terminal)
        .await
}

/// Makes a new run of a plan, if the user agrees to any of it.
pub async fn show_and_run(
    plan: &Plan,
    args: &PlanArgs,
    own: &CommandLine,
    consent: &ConsentArgs,
    env: &Env,
    terminal: &Terminal,
) -> Result<Exit, Problem> {
    let subject = Subject::of(plan);
    plan::show(subject, args, terminal);
    let begin = async |options| {
        KnownInputs::new(env).remember(args);
        let inputs = serde_json::json!(args.record());
        let runs = runs(env)?;
        Ok(Run::begin(runs.create()?, plan, author(env), inputs, options).await?.among(&runs, plan))
    };
    let report = act(plan, consent, &args.acting, own, begin, terminal).await?;
    let view = report.as_ref().map(|report| RunView::new(plan, report));
    Ok(terminal.conclude(Subject { run: view.as_ref(), ..subject }, own, args.full))
}
