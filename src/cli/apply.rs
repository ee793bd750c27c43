//! `tfmend apply`: shows the plan, gets consent, and carries it out.

use std::future;
use std::path::PathBuf;

use clap::Parser;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::confirm;
use super::plan::{self, PlanArgs};
use super::progress::Tracker;
use super::terminal::Terminal;
use crate::env::Env;
use crate::plan::{Finding, Plan, Verdict};
use crate::problem::Problem;
use crate::report::{Exit, RunView, Subject, text};
use crate::run::{self, Decision, Run, RunReport};
use crate::source::RootInfo;

const DEFAULT_MAX_FAILURES: usize = 3;

#[derive(Parser)]
pub struct ApplyArgs {
    /// Do not ask; a change with a risk still needs --allow
    #[arg(long, short, alias = "auto-approve")]
    yes: bool,
    /// Ask about each resource, those held for a risk too
    #[arg(long, conflicts_with = "yes")]
    confirm_each: bool,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    plan: PlanArgs,
}

pub async fn run(args: &ApplyArgs, env: &Env, terminal: &Terminal) -> Result<Exit, Problem> {
    if args.dry_run {
        return plan::run(&args.plan, env, terminal).await;
    }
    if !args.yes && !terminal.can_ask() {
        return Err(Problem::new(
            "apply asks before it writes, and there is no terminal to ask on",
        )
        .hint("Pass --yes to repair without asking, or run tfmend plan to see the diff."));
    }
    let plan = plan::make(&args.plan, env, terminal).await?;
    let subject = Subject::of(&plan);
    plan::show(subject, &args.plan, terminal);

    let offered = offered(&plan, args.confirm_each);
    // A diff that could not be printed has not been shown.
    if offered.is_empty() || terminal.is_broken() || !may_begin(args, &offered, terminal).await? {
        return Ok(plan::conclude_unchanged(subject, &args.plan, terminal));
    }
    let options = run::Options {
        home: home(env)?,
        parallelism: args.plan.acting.parallelism,
        max_failures: args.plan.acting.max_failures.unwrap_or(DEFAULT_MAX_FAILURES),
    };
    let run = Run::begin(&plan, options)?;
    terminal.show(&format!("\n{}", text::run_start(run.id(), run.dir())));
    let report = carry_out(run, &plan, &offered, args.confirm_each, terminal).await;

    let view = RunView::new(&plan, &report);
    let subject = Subject { run: Some(&view), ..subject };
    let own = args.plan.command_line();
    Ok(terminal.conclude(subject, |layout| {
        format!("\n{}", text::run(subject, layout, &own, args.plan.full))
    }))
}

/// A write that the user may accept.
pub struct Offer<'a> {
    /// Its index among the plan's repairs.
    pub repair: usize,
    pub roots: Vec<&'a RootInfo>,
    pub findings: Vec<&'a Finding>,
}

/// A risk that `--allow` does not name can be accepted only at its own prompt.
fn offered(plan: &Plan, one_by_one: bool) -> Vec<Offer<'_>> {
    let offers = plan.repairs.iter().enumerate().map(|(repair, write)| {
        let findings: Vec<_> = write.findings.iter().map(|&index| &plan.findings[index]).collect();
        let is_own = |root: &&RootInfo| findings.iter().any(|it| *it.root == root.name);
        Offer { repair, roots: plan.roots.iter().filter(is_own).collect(), findings }
    });
    let is_ready = |offer: &Offer| offer.findings.iter().all(|it| it.verdict == Verdict::Repair);
    offers.filter(|offer| one_by_one || is_ready(offer)).collect()
}

async fn may_begin(
    args: &ApplyArgs,
    offered: &[Offer<'_>],
    terminal: &Terminal,
) -> Result<bool, Problem> {
    if args.yes || args.confirm_each {
        return Ok(true);
    }
    terminal.unless_interrupted(confirm::once(offered, terminal)).await
}

/// Runs the accepted repairs while later ones are still being asked about.
async fn carry_out(
    run: Run,
    plan: &Plan,
    offered: &[Offer<'_>],
    one_by_one: bool,
    terminal: &Terminal,
) -> RunReport {
    let (decide, decisions) = mpsc::unbounded_channel();
    let (tell, mut events) = mpsc::unbounded_channel();
    let tracker = Tracker::new(plan, terminal);
    let attend = async {
        let consent = async {
            consent(offered, one_by_one, decide, &tracker, terminal).await;
            tracker.show_until_dropped().await;
        };
        let follow = async {
            while let Some(event) = events.recv().await {
                tracker.record(event);
            }
        };
        tokio::join!(follow, consent);
        future::pending().await
    };
    let report = tokio::select! {
        report = run.execute(decisions, tell, terminal.interrupt()) => report,
        never = attend => never,
    };
    while let Ok(event) = events.try_recv() {
        tracker.record(event);
    }
    report
}

/// Sends each decision, and closes the channel after the last.
async fn consent(
    offered: &[Offer<'_>],
    one_by_one: bool,
    channel: UnboundedSender<Decision>,
    tracker: &Tracker<'_>,
    terminal: &Terminal,
) {
    let decide = |decision| {
        tracker.decided(decision);
        // A run that has stopped listening says why in its report.
        channel.send(decision).ok();
    };
    if one_by_one {
        let asking = confirm::each(offered, decide, || tracker.so_far(), terminal);
        tokio::select! {
            biased;
            () = tracker.halted() => {}
            _ = terminal.unless_interrupted(asking) => {}
        }
    } else {
        offered.iter().for_each(|offer| decide(Decision::Accept(offer.repair)));
    }
}

/// Where runs are kept.
fn home(env: &Env) -> Result<PathBuf, Problem> {
    let state = || {
        let named = env.get("XDG_STATE_HOME").or(env.get("LOCALAPPDATA")).map(PathBuf::from);
        named.filter(|dir| dir.is_absolute()).or_else(|| Some(env.home()?.join(".local/state")))
    };
    let home = env.get("TFMEND_HOME").map(PathBuf::from).or_else(|| Some(state()?.join("tfmend")));
    home.ok_or_else(|| {
        Problem::new("There is no home directory to keep the journal in")
            .hint("Set TFMEND_HOME to a directory.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_kept_in_tfmend_home_or_the_state_directory() {
        let cases: [(&[(&str, &str)], _); 5] = [
            (&[("TFMEND_HOME", "/runs"), ("HOME", "/me")], Some("/runs")),
            (&[("XDG_STATE_HOME", "/state"), ("HOME", "/me")], Some("/state/tfmend")),
            (&[("XDG_STATE_HOME", "relative"), ("HOME", "/me")], Some("/me/.local/state/tfmend")),
            (&[("TFMEND_HOME", ""), ("HOME", "/me")], Some("/me/.local/state/tfmend")),
            (&[], None),
        ];
        for (variables, expected) in cases {
            let env = variables.iter().copied().collect();
            assert_eq!(home(&env).ok(), expected.map(PathBuf::from));
        }
    }
}
