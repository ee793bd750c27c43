//! The command line: flags, prompts, progress and exit codes. Only this module touches the
//! terminal and the process's environment.

mod act;
mod apply;
mod confirm;
mod demo;
mod direct;
mod external;
mod home;
mod inputs;
mod inspect;
mod logger;
mod merge;
pub(crate) mod offer;
mod plan;
mod playbook;
#[cfg(test)]
mod process_tests;
mod progress;
mod recorded;
mod reopen;
mod resume;
mod runs;
mod saved;
mod signals;
mod spelling;
mod terminal;
mod undo;

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::env::Env;
use crate::problem::Problem;
use crate::report::{self, Exit};
use terminal::{Format, OutputArgs, Terminal};

/// Set by a panic on any thread, even one whose task nobody awaits.
static PANICKED: AtomicBool = AtomicBool::new(false);

/// Finds what Terraform providers leave out of sync, and repairs it with direct API calls
#[derive(Parser)]
#[command(name = "tfmend", version, max_term_width = 120, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: OutputArgs,
}

const AFTER_HELP: &str = "\
Terraform's spellings work too: -var-file=FILE, -target=ADDR, -auto-approve.
Exit codes: 0 for success, 1 for any error, 2 when differences remain.";

#[derive(Subcommand)]
enum Command {
    /// Show where the cloud differs from the config, and change nothing
    Plan(plan::PlanCommand),
    /// Show the differences, ask, then repair them and read each one back
    Apply(apply::ApplyArgs),
    /// Join the --json reports of a plan's or an apply's shards into one
    Merge(merge::MergeArgs),
    /// List the runs, or show who changed what in one of them
    Runs(runs::RunsArgs),
    /// Go on with a run that was interrupted, or that left something to do
    Resume(resume::ResumeArgs),
    /// Put back what a run changed, where nobody has changed it since
    Undo(undo::UndoArgs),
    /// Show what the config says and where each value came from; calls no cloud API
    Inspect(inspect::InspectArgs),
    /// List, write and test playbooks
    #[command(subcommand)]
    Playbook(playbook::PlaybookCommand),
    /// Repair 84 simulated clusters and more; needs no account, network or Terraform
    Demo(demo::DemoArgs),
}

impl Command {
    async fn run(self, env: &Env, terminal: &Terminal) -> Result<Exit, Problem> {
        match self {
            Self::Inspect(_) | Self::Demo(_) if terminal.format() == Format::Markdown => {
                Err(Problem::new("This command has no Markdown form").hint("Leave out --markdown."))
            }
            Self::Plan(args) => plan::run(args, env, terminal).await,
            Self::Apply(args) => apply::run(args, env, terminal).await,
            Self::Merge(args) => merge::run(&args, terminal),
            Self::Runs(args) => runs::run(&args, env, terminal),
            Self::Resume(args) => resume::run(&args, env, terminal).await,
            Self::Undo(args) => undo::run(&args, env, terminal).await,
            Self::Inspect(args) => inspect::run(args, env, terminal).await,
            Self::Playbook(command) => playbook::run(command, terminal).await,
            Self::Demo(args) => demo::run(&args, env, terminal).await,
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let env = Env::of_process();
    let arguments = spelling::respell(Cli::command(), std::env::args_os());
    let exit = match Cli::try_parse_from(&arguments.words) {
        // clap sees no conflict between global flags on either side of the command.
        Ok(cli) if cli.output.json && cli.output.markdown => {
            let message = "the argument '--markdown' cannot be used with '--json'";
            usage(&Cli::command().error(ErrorKind::ArgumentConflict, message), Format::Json, &env)
        }
        Ok(cli) => run(cli, &env),
        Err(error) => usage(&error, arguments.format, &env),
    };
    exit.into()
}

fn run(cli: Cli, env: &Env) -> Exit {
    let terminal = Terminal::new(&cli.output, env);
    logger::install(&terminal, cli.output.verbose);
    supervise(&terminal, || execute(cli.command, env, &terminal))
}

/// Gives the exit code, which is 1 after any panic.
fn supervise(terminal: &Terminal, attempt: impl FnOnce() -> Result<Exit, Problem>) -> Exit {
    report_panics(terminal);
    match panic::catch_unwind(AssertUnwindSafe(attempt)) {
        Ok(Ok(_)) if terminal.is_broken() || PANICKED.load(Ordering::Relaxed) => Exit::Error,
        Ok(Ok(exit)) => exit,
        Ok(Err(problem)) => terminal.fail(&problem),
        Err(_) => terminal.fail(&Problem::new("tfmend stopped on an internal error")),
    }
}

fn execute(command: Command, env: &Env, terminal: &Terminal) -> Result<Exit, Problem> {
    let cannot_start = |error| Problem::new(format!("Cannot start: {error}"));
    let runtime = tokio::runtime::Runtime::new().map_err(cannot_start)?;
    let result = runtime.block_on(async {
        signals::listen(terminal).map_err(cannot_start)?;
        command.run(env, terminal).await
    });
    // An interrupted command may leave a thread reading files, which is not worth waiting for.
    runtime.shutdown_background();
    result
}

/// Tells only where a panic happened, since its message may quote a document.
fn report_panics(terminal: &Terminal) {
    let terminal = terminal.clone();
    panic::set_hook(Box::new(move |panic| {
        PANICKED.store(true, Ordering::Relaxed);
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let version = env!("CARGO_PKG_VERSION");
        terminal.alarm(&format!("This is a bug in tfmend {version}{place}. Please report it.\n"));
    }));
}

/// Prints help, or what is wrong with the arguments. That is exit 1, since 2 means differences.
fn usage(error: &clap::Error, format: Format, env: &Env) -> Exit {
    if !error.use_stderr() {
        return error.print().map_or(Exit::Error, |()| Exit::Clean);
    }
    let terminal = Terminal::new(&OutputArgs::of(format), env);
    let text = error.render().to_string();
    terminal.note(&text.lines().map(|line| report::escape(line) + "\n").collect::<String>());
    let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    terminal.fail_document(&Problem::new(message).hint("See tfmend --help."));
    Exit::Error
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn every_flag_that_plans_or_writes_is_documented() {
        let manual = include_str!("../../docs/commands.md");
        let mut cli = Cli::command();
        cli.build();
        let commands =
            ["plan", "apply", "resume", "undo"].map(|it| cli.find_subcommand(it).unwrap());
        let flags = commands.into_iter().flat_map(|command| command.get_arguments());
        for flag in flags.filter_map(|flag| flag.get_long()).filter(|flag| *flag != "help") {
            assert!(manual.contains(&format!("`--{flag}")), "--{flag} is not in the manual");
        }
    }
}
