//! Tests of the real binary against simulated clouds.

#![allow(clippy::unwrap_used)]

mod confirm_each;
mod inspect;
mod interop;
pub mod support;
mod usage;
