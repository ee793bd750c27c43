//! `tfmend playbook`: the catalogue, and the tools for writing a playbook.

mod test;

use clap::Subcommand;

use super::terminal::Terminal;
use crate::problem::Problem;
use crate::report::Exit;

#[derive(Subcommand)]
pub enum PlaybookCommand {
    /// Run the cases beside playbooks, offline
    Test(test::TestArgs),
}

pub async fn run(command: PlaybookCommand, terminal: &Terminal) -> Result<Exit, Problem> {
    match command {
        PlaybookCommand::Test(args) => test::run(args, terminal).await,
    }
}
