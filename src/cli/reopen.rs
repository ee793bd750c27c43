//! What `resume` and `undo` both start with: a run's journal, and its roots read again.

use clap::Args;
use serde::Deserialize as _;

use super::home::runs;
use super::known_inputs::KnownInputs;
use super::load::{Loaded, Source, load};
use super::plan_args::{GivenArgs, PlanArgs};
use super::recorded::Recorded;
use super::terminal::Terminal;
use crate::env::Env;
use crate::plan::Recall;
use crate::problem::Problem;
use crate::report::{CommandLine, text};
use crate::run::{History, Journal};
use crate::source::{Root, RootError};

#[derive(Args)]
pub struct ReopenArgs {
    /// A run's id or directory, or `last`
    run: String,
    #[command(flatten)]
    given: GivenArgs,
}

pub struct Reopened {
    /// No other process can take the run while this is kept.
    pub journal: Journal,
    pub history: History,
    pub args: PlanArgs,
    pub own: CommandLine,
    pub reread: Reread,
}

/// A run's roots and playbooks, as they are now.
pub struct Reread {
    pub loaded: Loaded,
    /// Stands in for the roots of a run whose objects were picked by id.
    picked: Vec<Result<Root, RootError>>,
}

impl Reread {
    async fn new(loaded: Loaded) -> Result<Self, Problem> {
        let picked = match &loaded.source {
            Source::Roots(_) => Vec::new(),
            Source::Pick(pick) => {
                vec![Ok(pick.root(&loaded.catalog, &loaded.clouds, &loaded.options).await?)]
            }
        };
        Ok(Self { loaded, picked })
    }

    pub fn roots(&self) -> &[Result<Root, RootError>] {
        match &self.loaded.source {
            Source::Roots(roots) => roots,
            Source::Pick(_) => &self.picked,
        }
    }

    pub fn recall(&self) -> Recall<'_> {
        Recall::new(self.roots(), &self.loaded.catalog, &self.loaded.clouds, &self.loaded.options)
    }
}

impl ReopenArgs {
    pub fn is_last(&self) -> bool {
        self.run.trim() == "last"
    }

    /// Refuses roots that read another state than the run did. `doing` is such as `Resuming`.
    pub async fn open(
        &self,
        doing: &str,
        env: &Env,
        terminal: &Terminal,
    ) -> Result<Reopened, Problem> {
        let runs = runs(env)?;
        let dir = runs.find(&self.run)?;
        let (journal, history) = dir.open().await?;
        terminal.show(&text::reopened(doing, &history, terminal.layout()));
        let recorded = Recorded::deserialize(&history.inputs).map_err(|_| {
            Problem::new("The journal's inputs are damaged").hint("Restore it from a copy.")
        })?;
        let args = recorded.restore(&self.given, &KnownInputs::new(env))?;
        let reread = Reread::new(load(&args, env).await?).await?;
        if let [Err(error)] = reread.roots() {
            return Err(recorded.explain(error.problem.clone()));
        }
        let infos: Vec<_> = reread.roots().iter().flatten().map(|root| root.info.clone()).collect();
        history.review.check_lineage(&infos).map_err(|problem| recorded.explain(problem))?;

        let mut given = CommandLine::default();
        self.given.repeat(&mut given);
        let mut own = args.command_line().beside_run(given);
        if !runs.find(&history.id).is_ok_and(|found| found.0 == dir.0) {
            own.name_run(&history.id, &self.run);
        }
        Ok(Reopened { journal, history, args, own, reread })
    }
}
