//! tfmend repairs what Terraform providers leave out of sync.
//!
//! The crate is a program. Its modules are free to change in any release.

mod assumption;
mod cli;
mod cloud;
mod digest;
mod env;
mod file_lock;
#[cfg(test)]
mod generated;
mod hcl;
mod near;
mod plan;
mod playbook;
mod problem;
mod program;
mod provider;
mod rehearsal;
mod report;
mod run;
mod setting;
#[doc(hidden)]
pub mod sim;
mod source;
#[cfg(test)]
mod testing;
mod text;
mod yaml;

pub use cli::main;
