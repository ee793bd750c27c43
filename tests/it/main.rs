//! Tests of the real binary against simulated clouds.

#![allow(clippy::unwrap_used)]

mod advice;
mod aws;
mod aws_credentials;
mod azure;
mod backends;
mod bundles;
#[cfg(unix)]
mod checkout;
mod claims;
#[cfg(unix)]
mod confirm_each;
mod contract;
#[cfg(unix)]
mod demo;
mod edited_records;
#[cfg(unix)]
mod examples;
mod fleet;
mod fleet_file;
mod formats;
#[cfg(unix)]
mod guides;
mod help;
mod id_files;
mod inspect;
mod interop;
mod invariants;
mod layout;
#[cfg(target_os = "linux")]
mod limits;
mod links;
#[cfg(unix)]
mod locks;
mod markdown;
mod ordinary_files;
#[cfg(target_os = "linux")]
mod pipes;
mod playbook_dir;
mod playbook_tools;
#[cfg(target_os = "linux")]
mod proxies;
mod reports;
#[cfg(unix)]
mod resume;
mod rollout;
mod runs;
mod safety;
mod samples;
mod saved;
mod scale;
mod schemas;
mod secrets;
mod shards;
pub mod support;
#[cfg(unix)]
mod terragrunt;
mod tf_plan;
mod tutorial;
mod unconfirmed;
mod uncovered;
mod undo;
mod usage;
mod want;
mod wrong_inputs;
