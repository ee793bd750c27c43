//! Turns roots into resource instances: what is wanted, which object it is, and how to reach it.
//!
//! `config` reads the declarations, `variables` and `state` what comes from outside them, and
//! `eval` works out values on demand. `pairing` sets each instance beside its entry in state.

mod access;
mod address;
mod backend;
mod bundle;
mod checkout;
mod config;
mod eval;
pub(crate) mod fleet;
mod glob;
mod inputs;
mod instance;
mod layout;
mod load;
mod manifest;
mod moves;
mod overlap;
mod pairing;
mod root;
mod secrecy;
mod selector;
mod state;
mod target;
mod terraform;
mod terragrunt;
#[cfg(test)]
mod tests;
mod variables;

pub use access::{Access, ForceUnlock, Reread, Revision, StateLock};
pub use address::address_order;
pub use backend::{Remote, secret_setting};
pub use bundle::is_root_file as is_bundle_file;
pub use inputs::{Inputs, VariableInput, parse_profile};
pub use instance::{Attributes, Ignored, Instance, Spelling, Standing};
pub use load::{inspect, load};
pub use root::{Demand, Root, RootError, RootInfo};
pub use secrecy::Secrecy;
pub use selector::Selector;
pub use target::{RootSelector, Target, targets};
