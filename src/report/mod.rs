//! Text, JSON and Markdown views of plans and runs: pure functions from findings to strings.

mod advice;
mod audit;
mod command_line;
mod diff;
mod entries;
mod external;
mod header;
pub mod inspect;
pub mod json;
pub mod markdown;
mod markup;
pub mod merge;
mod next;
mod page;
pub mod playbooks;
pub mod prompt;
pub mod rehearsal;
pub mod runs;
mod subject;
mod summary;
#[cfg(test)]
mod tests;
pub mod text;
mod uncovered;
pub mod waiting;
mod words;

pub use audit::{Audit, Overview};
pub use command_line::CommandLine;
pub use page::{Layout, escape};
pub use subject::{Exit, RunView, Subject};
pub use words::duration;
