//! `tfmend plan`: reads config, state and cloud, and shows where they differ.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, Parser};
use tokio::runtime::Handle;

use super::direct::DirectArgs;
use super::inputs::InputArgs;
use super::progress::Meter;
use super::terminal::Terminal;
use crate::cloud::{self, Clouds};
use crate::env::Env;
use crate::plan::{self, Plan};
use crate::playbook::{Catalog, Risk};
use crate::problem::Problem;
use crate::report::{CommandLine, Exit, Subject, text};
use crate::source::{self, Inputs, Remote, RootSelector, Selector};

const READING_CLOUD: &str = "Reading from the cloud";
const MAX_RATE: f64 = 100_000.0;

#[derive(Parser)]
pub struct PlanArgs {
    /// Terraform, Terragrunt or bundle directories, bundle summaries or fleet files [default: tfmend.yaml, or .]
    #[arg(value_name = "ROOT")]
    roots: Vec<PathBuf>,
    /// List every resource, not only counts
    #[arg(long)]
    pub full: bool,
    /// Exit 2 from a plan that finds differences
    #[arg(long)]
    detailed_exitcode: bool,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    inputs: InputArgs,
    /// Accept that this resource's name differs between config and state
    #[arg(long, value_name = "ADDR", help_heading = "Inputs")]
    renamed: Vec<Selector>,
    #[command(flatten)]
    direct: DirectArgs,
    #[command(flatten)]
    pub acting: ActingArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing")]
struct ChoiceArgs {
    /// Use only this playbook
    #[arg(long = "playbook", value_name = "ID")]
    playbooks: Vec<String>,
    /// Check only this resource or module; * matches anything
    #[arg(long = "target", value_name = "ADDR")]
    targets: Vec<Selector>,
    /// Leave out this resource or module
    #[arg(long = "exclude", value_name = "ADDR")]
    excludes: Vec<Selector>,
    /// Check only the roots with a name like this
    #[arg(long = "root", value_name = "GLOB")]
    chosen_roots: Vec<RootSelector>,
}

/// A plan takes these too, so that it shows what `apply` would do with the same flags.
#[derive(Args)]
#[command(next_help_heading = "Acting")]
pub struct ActingArgs {
    /// Accept these risks, separated by commas
    #[arg(long, value_name = "RISK", value_delimiter = ',', value_parser = risk())]
    allow: Vec<Risk>,
    /// Writes at a time, up to 256 [default: 10, or 2 with a risk]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=256))]
    pub parallelism: Option<usize>,
    /// Requests a second to each host [default: the cloud's known limit]
    #[arg(long, value_name = "N", value_parser = rate)]
    rate: Option<f64>,
    /// Start no more writes after this many have failed [default: 3]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub max_failures: Option<usize>,
}

fn risk() -> impl TypedValueParser<Value = Risk> {
    let named = |name: String| Risk::ALL.into_iter().find(|risk| risk.name() == name);
    PossibleValuesParser::new(Risk::ALL.map(Risk::name))
        .try_map(move |name| named(name).ok_or("not a risk"))
}

fn rate(text: &str) -> Result<f64, String> {
    let rate = text.parse().ok().filter(|&rate| rate > 0.0 && rate <= MAX_RATE);
    rate.ok_or_else(|| format!("expected a number above 0 and at most {MAX_RATE}"))
}

fn at_least_one(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&number| number > 0).ok_or("expected a whole number, 1 or more")
}

impl PlanArgs {
    /// The roots and flags that a suggested command must repeat.
    pub fn command_line(&self) -> CommandLine {
        let mut line = CommandLine::default();
        for root in self.roots.iter().map(|root| root.display().to_string()) {
            line.word(&if root.starts_with('-') && root != "-" {
                format!("./{root}")
            } else {
                root
            });
        }
        let (choice, acting) = (&self.choice, &self.acting);
        choice.playbooks.iter().for_each(|id| line.flag("--playbook", id));
        choice.targets.iter().for_each(|address| line.flag("--target", address));
        choice.excludes.iter().for_each(|address| line.flag("--exclude", address));
        choice.chosen_roots.iter().for_each(|glob| line.flag("--root", glob));
        self.inputs.repeat(&mut line);
        self.renamed.iter().for_each(|address| line.flag("--renamed", address));
        self.direct.repeat(&mut line);
        acting.parallelism.iter().for_each(|number| line.flag("--parallelism", number));
        acting.rate.iter().for_each(|number| line.flag("--rate", number));
        acting.max_failures.iter().for_each(|number| line.flag("--max-failures", number));
        line.allow(acting.allow.iter().copied());
        line
    }

    fn options(&self) -> plan::Options {
        plan::Options {
            targets: self.choice.targets.clone(),
            excludes: self.choice.excludes.clone(),
            roots: self.choice.chosen_roots.clone(),
            renamed: self.renamed.clone(),
            wants: self.direct.wants.clone(),
            allow: self.acting.allow.iter().copied().collect(),
            named_playbooks: self.choice.playbooks.clone(),
        }
    }
}

pub async fn run(args: &PlanArgs, env: &Env, terminal: &Terminal) -> Result<Exit, Problem> {
    let plan = make(args, env, terminal).await?;
    let subject = Subject::of(&plan);
    if terminal.is_text() {
        show(subject, args, terminal);
    } else {
        terminal.note(&text::unread(subject, terminal.note_layout()));
    }
    Ok(match conclude_unchanged(subject, args, terminal) {
        Exit::Differences if !args.detailed_exitcode => Exit::Clean,
        exit => exit,
    })
}

/// Reads the roots and the cloud, with progress, unless interrupted.
pub async fn make(args: &PlanArgs, env: &Env, terminal: &Terminal) -> Result<Plan, Problem> {
    let meter = Meter::start(terminal, "Reading config and state");
    terminal.unless_interrupted(meter.during(read(args, env, &meter))).await?
}

async fn read(args: &PlanArgs, env: &Env, meter: &Meter) -> Result<Plan, Problem> {
    let catalog = Catalog::builtin()?.select(&args.choice.playbooks)?;
    let transport = cloud::network()?;
    let clouds = Arc::new(Clouds::new(cloud::Options { rate: args.acting.rate, transport }));
    let remote = Some(Remote::new(clouds.clone(), Handle::current()));
    let (inputs, options) = (Inputs { remote, ..args.inputs.inputs(env) }, args.options());
    let progress = |read, of| meter.count(read, of);
    if let Some(pick) = args.direct.pick(&inputs)? {
        meter.say(READING_CLOUD);
        return plan::make_for(&pick, &catalog, &clouds, &options, &progress).await;
    }

    let (targets, demand) = (source::targets(&args.roots, &inputs)?, plan::demand(&catalog));
    args.choice.chosen_roots.iter().try_for_each(|selector| selector.check(&targets))?;
    let roots = tokio::task::spawn_blocking(move || source::load(&targets, &inputs, &demand))
        .await
        .map_err(|_| Problem::new("Reading the config stopped on an internal error"))?;
    meter.say(READING_CLOUD);
    plan::make(roots, &catalog, &clouds, &options, &progress).await
}

/// Prints the diff, the errors and the summary.
pub fn show(subject: Subject, args: &PlanArgs, terminal: &Terminal) {
    terminal.show(&text::findings(subject, terminal.layout(), args.full));
    terminal.note(&text::unread(subject, terminal.note_layout()));
    terminal.show(&text::summary(subject, terminal.layout()));
}

/// Ends a command that wrote nothing.
pub fn conclude_unchanged(subject: Subject, args: &PlanArgs, terminal: &Terminal) -> Exit {
    terminal.conclude(subject, &args.command_line(), args.full)
}
