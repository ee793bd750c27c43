//! `tfmend playbook list` and `show`. They read only playbooks: no case, config or credential.

use clap::Args;

use crate::cli::external::PlaybookDirs;
use crate::cli::terminal::{Format, Terminal};
use crate::playbook::Profile;
use crate::problem::Problem;
use crate::report::{Exit, playbooks};

#[derive(Args)]
pub struct ShowArgs {
    /// A playbook's id, as tfmend playbook list prints it
    id: String,
    #[command(flatten)]
    external: PlaybookDirs,
}

pub fn list(external: &PlaybookDirs, terminal: &Terminal) -> Result<Exit, Problem> {
    let catalog = external.catalog()?;
    let all: Vec<_> = catalog.all().map(|(it, kind)| Profile::new(it, kind).summary).collect();
    match terminal.format() {
        Format::Text => terminal.show(&playbooks::list_text(&all, terminal.layout())),
        Format::Json => terminal.document(&playbooks::list_json(&all)),
        Format::Markdown => terminal.document(&playbooks::list_markdown(&all)),
    }
    Ok(Exit::Clean)
}

pub fn show(args: &ShowArgs, terminal: &Terminal) -> Result<Exit, Problem> {
    let catalog = args.external.catalog()?;
    let (playbook, kind) = catalog.find(args.id.trim())?;
    let profile = Profile::new(playbook, kind);
    if terminal.is_json() {
        terminal.document(&playbooks::show_json(&profile));
    } else {
        terminal.show(&playbooks::show_text(&profile, terminal.layout()));
    }
    Ok(Exit::Clean)
}
