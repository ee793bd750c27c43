//! `tfmend playbook test`: runs cases through the real engine, offline.

use std::path::PathBuf;

use clap::Args;

use crate::cli::blocking;
use crate::cli::terminal::Terminal;
use crate::playbook::files;
use crate::problem::{Place, Problem};
use crate::rehearsal::rehearse;
use crate::report::{Exit, rehearsal};

#[derive(Args)]
pub struct TestArgs {
    /// A directory of playbooks, kinds and cases, or one file. They replace built-ins of the same id
    path: PathBuf,
}

pub async fn run(TestArgs { path }: TestArgs, terminal: &Terminal) -> Result<Exit, Problem> {
    let files = files::under(&path)?;
    let rehearsal = terminal.unless_interrupted(blocking(move || rehearse(&files))).await?;
    let played = rehearsal??;
    if played.cases.is_empty() {
        return Err(Problem::new("There is no case to run").at(Place::file(path.display())).hint(
            "Put one in NAME.test.yaml beside the playbook. tfmend playbook new writes an example.",
        ));
    }
    terminal.show(&rehearsal::text(&played, terminal.layout()));
    if terminal.is_json() {
        terminal.document(&rehearsal::json(&played));
    }
    Ok(if played.failures() == 0 { Exit::Clean } else { Exit::Error })
}
