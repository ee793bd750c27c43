//! `tfmend plan`: reads config, state and cloud, and shows where they differ.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, Parser, ValueHint};
use tokio::runtime::Handle;

use super::direct::DirectArgs;
use super::external::PlaybookDirs;
use super::inputs::InputArgs;
use super::progress::Meter;
use super::recorded::{GivenArgs, portable};
use super::saved::{self, Opened};
use super::terminal::Terminal;
use crate::cloud::{self, Clouds};
use crate::env::Env;
use crate::plan::{self, Pick, Plan, Shard, Sharding};
use crate::playbook::{Catalog, Risk};
use crate::problem::Problem;
use crate::report::{CommandLine, Exit, Subject, text};
use crate::source::{self, Inputs, Remote, Root, RootError, RootSelector, Selector};

pub const READING_ROOTS: &str = "Reading config and state";
pub const READING_CLOUD: &str = "Reading from the cloud";
const MAX_RATE: f64 = 100_000.0;

#[derive(Parser)]
pub struct PlanCommand {
    /// Save the plan, so that tfmend apply FILE does only what it shows
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub plan: PlanArgs,
}

#[derive(Parser)]
pub struct PlanArgs {
    /// Terraform, Terragrunt or bundle directories, bundle summaries or fleet files; or one saved plan [default: tfmend.yaml, or .]
    #[arg(value_name = "ROOT")]
    pub roots: Vec<PathBuf>,
    /// List every resource, not only counts
    #[arg(long)]
    pub full: bool,
    /// Exit 2 from a plan that finds differences
    #[arg(long)]
    pub detailed_exitcode: bool,
    #[command(flatten)]
    pub choice: ChoiceArgs,
    #[command(flatten, next_help_heading = "Choosing")]
    pub external: PlaybookDirs,
    #[command(flatten)]
    pub inputs: InputArgs,
    /// Accept that this resource's name differs between config and state
    #[arg(long, value_name = "ADDR", help_heading = "Inputs")]
    pub renamed: Vec<Selector>,
    #[command(flatten)]
    pub direct: DirectArgs,
    #[command(flatten)]
    pub acting: ActingArgs,
    /// Set once a saved plan has been found in place of the roots.
    #[arg(skip)]
    pub saved: Option<Box<Opened>>,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing")]
pub struct ChoiceArgs {
    /// Use only this playbook
    #[arg(long = "playbook", value_name = "ID")]
    pub playbooks: Vec<String>,
    /// Check only this resource or module; * matches anything
    #[arg(long = "target", value_name = "ADDR")]
    pub targets: Vec<Selector>,
    /// Leave out this resource or module
    #[arg(long = "exclude", value_name = "ADDR")]
    pub excludes: Vec<Selector>,
    /// Check only the roots with a name like this
    #[arg(long = "root", value_name = "GLOB")]
    pub chosen_roots: Vec<RootSelector>,
    /// Take only part K of N of the roots, counted from 1; tfmend merge joins the reports
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

/// A plan takes these too, so that it shows what `apply` would do with the same flags.
#[derive(Args, Clone)]
#[command(next_help_heading = "Acting")]
pub struct ActingArgs {
    /// Accept these risks, separated by commas
    #[arg(long, value_name = "RISK", value_delimiter = ',', value_parser = risk())]
    pub allow: Vec<Risk>,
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

impl ActingArgs {
    /// Adds these flags to a command that will be suggested.
    pub fn repeat(&self, line: &mut CommandLine) {
        self.parallelism.iter().for_each(|number| line.lasting("--parallelism", number));
        self.rate.iter().for_each(|number| line.lasting("--rate", number));
        self.max_failures.iter().for_each(|number| line.lasting("--max-failures", number));
        line.allow(self.allow.iter().copied());
    }
}

impl PlanArgs {
    /// The roots and flags that a suggested command must repeat.
    pub fn command_line(&self) -> CommandLine {
        match &self.saved {
            Some(saved) => saved.command_line().or_afresh(self.in_full()),
            None => self.in_full(),
        }
    }

    /// The flags that may be given beside a saved plan.
    pub fn given(&self) -> GivenArgs {
        GivenArgs {
            full: self.full,
            external: self.external.clone(),
            inputs: self.inputs.clone(),
            renamed: self.renamed.clone(),
            acting: self.acting.clone(),
        }
    }

    fn in_full(&self) -> CommandLine {
        let mut line = CommandLine::default();
        self.roots.iter().for_each(|root| line.path(root));
        self.external.repeat(&mut line);
        let choice = &self.choice;
        choice.playbooks.iter().for_each(|id| line.flag("--playbook", id));
        choice.targets.iter().for_each(|address| line.flag("--target", address));
        choice.excludes.iter().for_each(|address| line.flag("--exclude", address));
        choice.chosen_roots.iter().for_each(|glob| line.flag("--root", glob));
        choice.shard.iter().for_each(|shard| line.flag("--shard", shard));
        self.inputs.repeat(&mut line);
        self.renamed.iter().for_each(|address| line.flag("--renamed", address));
        self.direct.repeat(&mut line);
        self.acting.repeat(&mut line);
        line
    }

    fn options(&self) -> plan::Options {
        plan::Options {
            targets: self.choice.targets.clone(),
            excludes: self.choice.excludes.clone(),
            roots: self.choice.chosen_roots.clone(),
            sharding: (self.choice.shard)
                .map(|shard| Sharding { shard, choices: self.record().choices() }),
            renamed: self.renamed.clone(),
            wants: self.direct.wants.clone(),
            allow: self.acting.allow.iter().copied().collect(),
            named_playbooks: self.choice.playbooks.clone(),
        }
    }
}

pub async fn run(command: PlanCommand, env: &Env, terminal: &Terminal) -> Result<Exit, Problem> {
    let (args, out) = (saved::resolve(command.plan, terminal)?, command.out.as_deref());
    if out.is_some() && args.saved.is_some() {
        return Err(Problem::new("--out saves a new plan, and this is a saved one")
            .hint("Name the roots instead."));
    }
    out.map_or(Ok(()), plan::check_destination)?;
    let mut plan = make(&args, env, terminal).await?;
    plan.shard.iter_mut().for_each(|share| share.dry_run = true);
    let subject = Subject::of(&plan);
    if terminal.is_text() {
        show(subject, &args, terminal);
    } else {
        terminal.note(&text::unread(subject, terminal.note_layout()));
    }
    let next = match out {
        Some(path) => saved::save(&plan, &args, path, terminal)?,
        None => args.command_line(),
    };
    Ok(match terminal.conclude(subject, &next, args.full) {
        Exit::Differences if !args.detailed_exitcode => Exit::Clean,
        exit => exit,
    })
}

/// Reads the roots and the cloud, with progress, unless interrupted.
pub async fn make(args: &PlanArgs, env: &Env, terminal: &Terminal) -> Result<Plan, Problem> {
    let meter = Meter::start(terminal, READING_ROOTS);
    let read = async { load(args, env).await?.plan(&meter).await };
    let mut plan = terminal.unless_interrupted(meter.during(read)).await??;
    if let Some(saved) = &args.saved {
        saved.confine(&mut plan)?;
    }
    Ok(plan)
}

/// All that a plan is made from, but for the live objects.
pub struct Loaded {
    pub catalog: Catalog,
    pub clouds: Arc<Clouds>,
    pub options: plan::Options,
    pub source: Source,
}

/// Where the objects to check come from.
pub enum Source {
    Roots(Vec<Result<Root, RootError>>),
    Pick(Pick),
}

pub async fn load(args: &PlanArgs, env: &Env) -> Result<Loaded, Problem> {
    let catalog = args.external.catalog()?.select(&args.choice.playbooks)?;
    let transport = cloud::network()?;
    let clouds = Arc::new(Clouds::new(cloud::Options { rate: args.acting.rate, transport }));
    let remote = Some(Remote::new(clouds.clone(), Handle::current()));
    let inputs = Inputs { remote, ..args.inputs.inputs(env) };
    let source = match args.direct.pick(&inputs)? {
        Some(pick) => Source::Pick(pick),
        None => Source::Roots(load_roots(args, inputs, &catalog).await?),
    };
    Ok(Loaded { catalog, clouds, options: args.options(), source })
}

async fn load_roots(
    args: &PlanArgs,
    inputs: Inputs,
    catalog: &Catalog,
) -> Result<Vec<Result<Root, RootError>>, Problem> {
    // A root is named by its path, and must have the same name when planned from the record.
    let paths: Vec<_> = args.roots.iter().map(|root| portable(root)).collect();
    let (targets, demand) = (source::targets(&paths, &inputs)?, plan::demand(catalog));
    args.choice.chosen_roots.iter().try_for_each(|selector| selector.check(&targets))?;
    tokio::task::spawn_blocking(move || source::load(&targets, &inputs, &demand))
        .await
        .map_err(|_| Problem::new("Reading the config stopped on an internal error"))
}

impl Loaded {
    pub async fn plan(self, meter: &Meter) -> Result<Plan, Problem> {
        let Self { catalog, clouds, options, source } = self;
        let progress = |read, of| meter.count(read, of);
        meter.say(READING_CLOUD);
        match source {
            Source::Roots(roots) => plan::make(roots, &catalog, &clouds, &options, &progress).await,
            Source::Pick(pick) => {
                plan::make_for(&pick, &catalog, &clouds, &options, &progress).await
            }
        }
    }
}

/// Prints the diff, the errors and the summary.
pub fn show(subject: Subject, args: &PlanArgs, terminal: &Terminal) {
    terminal.show(&text::findings(subject, terminal.layout(), args.full));
    terminal.note(&text::unread(subject, terminal.note_layout()));
    terminal.show(&text::summary(subject, terminal.layout()));
}
