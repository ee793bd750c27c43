//! Loads roots of any sort, several at a time.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::root::Purpose;
use super::terraform::Terraform;
use super::{Demand, Inputs, Root, RootError, Target};
use crate::hcl;
use crate::problem::Problem;

/// One result for each target, in order. `flags` are the inputs that they all share. It blocks.
pub fn load(targets: &[Target], flags: &Inputs, demand: &Demand) -> Vec<Result<Root, RootError>> {
    load_all(targets, flags, Purpose { demand, everything: false })
}

/// Every attribute of every managed resource, with or without state. Of `demand`, only the gaps
/// count. It blocks.
pub fn inspect(target: &Target, flags: &Inputs, demand: &Demand) -> Result<Root, RootError> {
    let purpose = Purpose { demand, everything: true };
    let mut results = load_all(std::slice::from_ref(target), flags, purpose);
    results.pop().unwrap_or_else(|| named(target, Err(not_loaded())))
}

fn load_all(
    targets: &[Target],
    flags: &Inputs,
    purpose: Purpose<'_>,
) -> Vec<Result<Root, RootError>> {
    let terraform = Terraform::new(purpose);
    let results = on_threads(targets, |target| load_root(target, &terraform));
    let flags = terraform.check_flags(flags);
    let checked =
        results.into_iter().map(|result| result.and_then(|root| flags.clone().map(|()| root)));
    targets.iter().zip(checked).map(|(target, result)| named(target, result)).collect()
}

fn load_root(target: &Target, terraform: &Terraform<'_>) -> Result<Root, Problem> {
    terraform.load(target)
}

/// Evaluation recurses further than the caller's stack may allow.
fn on_threads(
    targets: &[Target],
    load: impl Fn(&Target) -> Result<Root, Problem> + Sync,
) -> Vec<Result<Root, Problem>> {
    let jobs: Vec<_> = targets.iter().map(|target| (target, OnceLock::new())).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some((target, result)) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            result.get_or_init(|| load(target));
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(targets.len()) {
            if let Err(error) =
                thread::Builder::new().stack_size(hcl::STACK_SIZE).spawn_scoped(scope, work)
            {
                log::debug!("cannot start a thread: {error}");
            }
        }
    });
    jobs.into_iter()
        .map(|(_, result)| result.into_inner().unwrap_or_else(|| Err(not_loaded())))
        .collect()
}

fn named(target: &Target, result: Result<Root, Problem>) -> Result<Root, RootError> {
    result.map_err(|problem| RootError { name: target.name.clone(), problem })
}

fn not_loaded() -> Problem {
    Problem::new("No thread could be run to read this root")
        .hint("Check the limits on memory and threads.")
}
