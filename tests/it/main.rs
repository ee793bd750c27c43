//! Tests of the real binary against simulated clouds.

#![allow(clippy::unwrap_used)]

mod inspect;
mod interop;
pub mod support;
