//! Gets consent to a plan that has been shown, and carries it out.

use std::collections::{BTreeMap, BTreeSet};
use std::future;

use clap::Args;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::confirm;
use super::plan::ActingArgs;
use super::progress::Tracker;
use super::terminal::Terminal;
use crate::plan::{Finding, Plan, Verdict};
use crate::problem::Problem;
use crate::report::{CommandLine, Subject};
use crate::run::{self, Decision, Run, RunReport};
use crate::source::RootInfo;

const DEFAULT_MAX_FAILURES: usize = 3;

#[derive(Args)]
pub struct ConsentArgs {
    /// Do not ask; a change with a risk still needs --allow
    #[arg(long, short, alias = "auto-approve")]
    yes: bool,
    /// Ask about each resource, those held for a risk too
    #[arg(long, conflicts_with = "yes")]
    confirm_each: bool,
}

impl ConsentArgs {
    /// Refuses at once a command that could never get its answer.
    pub fn check(&self, command: &str, terminal: &Terminal) -> Result<(), Problem> {
        if self.yes || terminal.can_ask() {
            return Ok(());
        }
        let message =
            format!("{command} asks before it writes, and there is no terminal to ask on");
        Err(Problem::new(message)
            .hint("Pass --yes to repair without asking, or run tfmend plan to see the diff."))
    }
}

/// `begin` is called once there is something to do. Without that there is no report.
pub async fn act(
    plan: &Plan,
    args: &ConsentArgs,
    acting: &ActingArgs,
    own: &CommandLine,
    begin: impl AsyncFnOnce(run::Options) -> Result<Run, Problem>,
    terminal: &Terminal,
) -> Result<Option<RunReport>, Problem> {
    let offered = offered(plan, args.confirm_each);
    warn_of_unlocked_state(&offered);
    // A diff that could not be printed has not been shown.
    if offered.is_empty() || terminal.is_broken() || !may_begin(args, &offered, terminal).await? {
        return Ok(None);
    }
    let options = run::Options {
        parallelism: acting.parallelism,
        max_failures: acting.max_failures.unwrap_or(DEFAULT_MAX_FAILURES),
    };
    let run = begin(options).await?;
    terminal.begin_run(run.id(), run.dir(), own.resume(run.id(), Subject::of(plan).undoes));
    Ok(Some(carry_out(run, plan, &offered, args.confirm_each, terminal).await))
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
    let is_open = |finding: &&Finding| {
        finding.verdict == Verdict::Repair || one_by_one && finding.verdict == Verdict::HeldForRisk
    };
    offers.filter(|offer| offer.findings.iter().all(is_open)).collect()
}

fn warn_of_unlocked_state(offered: &[Offer<'_>]) {
    let mut by_cause: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for root in offered.iter().flat_map(|offer| &offer.roots) {
        if let Some(cause) = &root.not_locked {
            by_cause.entry(cause).or_default().insert(root.name.as_str());
        }
    }
    for (cause, roots) in by_cause {
        let of = match Vec::from_iter(roots).join(", ") {
            here if here == "." => String::new(),
            roots => format!(" of {roots}"),
        };
        log::warn!("The state{of} is not locked: {cause}. Let nothing deploy it during the run.");
    }
}

async fn may_begin(
    args: &ConsentArgs,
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
