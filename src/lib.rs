//! tfmend repairs what Terraform providers leave out of sync.
//!
//! The crate is a program. Its modules are free to change in any release.

pub mod cli;
pub mod cloud;
pub mod env;
pub mod hcl;
pub mod plan;
pub mod playbook;
pub mod problem;
pub mod provider;
pub mod report;
pub mod run;
pub mod setting;
#[doc(hidden)]
pub mod sim;
pub mod source;
#[cfg(test)]
mod testing;
pub mod text;
pub mod yaml;
