//! `tfmend apply`: shows the plan, gets consent, and carries it out.

use clap::Parser;

use super::act::{ConsentArgs, act};
use super::home::home;
use super::plan::{self, PlanArgs, PlanCommand};
use super::saved;
use super::terminal::Terminal;
use crate::env::Env;
use crate::problem::Problem;
use crate::report::{Exit, RunView, Subject};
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
    let args = ApplyArgs { plan: saved::resolve(args.plan, terminal)?, ..args };
    let plan = plan::make(&args.plan, env, terminal).await?;
    let subject = Subject::of(&plan);
    plan::show(subject, &args.plan, terminal);

    let own = args.plan.command_line();
    let begin = async |options| Run::begin(&plan, &home(env)?, options);
    let Some(report) = act(&plan, &args.consent, &args.plan.acting, &own, begin, terminal).await?
    else {
        return Ok(plan::conclude_unchanged(subject, &args.plan, terminal));
    };
    let view = RunView::new(&plan, &report);
    let subject = Subject { run: Some(&view), ..subject };
    Ok(terminal.conclude(subject, &own, args.plan.full))
}
