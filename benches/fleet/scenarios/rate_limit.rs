//! `plan` and `apply` under a limit that the server enforces, against the least time possible.

use std::num::NonZeroU32;

use crate::bench::{Bench, LATENCY, Row, take_requests};
use crate::report::{Section, Target, grouped};
use crate::vms::Vms;

const PER_SECOND: NonZeroU32 = NonZeroU32::new(50).unwrap();
const BURST: u32 = 50;

/// The first waves of repairs with no risk, and how many repairs run at a time.
const WAVES: [usize; 3] = [1, 10, 100];
const PARALLELISM: usize = 10;
/// A fresh read, the write, a wait for its operation, and the read-back.
const REQUESTS_A_REPAIR: usize = 4;

/// Work that must end before the next stage starts.
struct Stage {
    requests: usize,
    /// The most requests that must follow one another.
    chain: usize,
}

pub fn run(bench: &Bench) -> Section {
    let title = format!("A limit of {PER_SECOND} requests a second, {LATENCY:?} a request");
    let mut section = Section { title, rows: Vec::new(), notes: Vec::new(), targets: Vec::new() };
    for (command, differing) in [("plan", 500), ("apply", 150)] {
        let vms = Vms::new(bench.size(1000), bench.size(differing));
        vms.google.set_latency(LATENCY);
        let stages = stages(command, &vms);
        let floor = floor(&stages);
        // Once told the limit, and once left to find it by being throttled.
        let [told, untold] = [1, 2].map(|it| time(bench, &vms, command, it * PER_SECOND.get()));

        section.notes.push(format!(
            "`{command}` needs {} requests, and its floor is {floor:.2} s. \
             With `--rate` at twice the limit, it takes {:.2} times that.",
            stages.iter().map(|stage| stage.requests).sum::<usize>(),
            untold.seconds() / floor,
        ));
        let work = format!("Rate limit: time of `{command}` against its floor");
        section.targets.push(Target::at_most(&work, told.seconds() / floor, 1.2, "×"));
        section.rows.extend([told, untold]);
    }
    section
}

fn time(bench: &Bench, vms: &Vms, command: &str, rate: u32) -> Row {
    let project = vms.project();
    let applies = command == "apply";
    let arguments = format!("{command} --rate {rate}");
    let label = format!("`tfmend {arguments}`, {} of {} VMs", vms.differing, grouped(vms.count));
    let consent = if applies { "--yes" } else { "" };
    let command = bench.tfmend(&project, &format!("{arguments} --json {consent}"));

    let fill_bucket = || vms.google.set_quota(PER_SECOND, BURST);
    fill_bucket();
    bench.time(&label, &command, |output| {
        let output = vms.check_plan(output);
        if applies {
            output.outcomes(&[("repaired", vms.differing)]);
            vms.check_repaired();
            vms.drift();
        }
        fill_bucket();
        take_requests(&vms.google, if applies { vms.differing } else { 0 })
    })
}

/// The least that the design needs, whatever tfmend sends.
fn stages(command: &str, vms: &Vms) -> Vec<Stage> {
    // A page names the next, and a list may lag, so each VM that differs is read too.
    let plan = Stage { requests: vms.pages() + vms.differing, chain: vms.pages() + 1 };
    let mut stages = vec![plan];
    let mut left = if command == "apply" { vms.differing } else { 0 };
    let mut waves = WAVES.into_iter();
    while left > 0 {
        let repairs = waves.next().unwrap_or(left).min(left);
        let chain = repairs.div_ceil(PARALLELISM) * REQUESTS_A_REPAIR;
        stages.push(Stage { requests: repairs * REQUESTS_A_REPAIR, chain });
        left -= repairs;
    }
    stages
}

/// In seconds. No stage beats its chain or a full bucket, and the whole has only one bucket.
fn floor(stages: &[Stage]) -> f64 {
    let latency = LATENCY.as_secs_f64();
    let admitting = |requests: usize| {
        (requests as f64 - f64::from(BURST)).max(0.0) / f64::from(PER_SECOND.get()) + latency
    };
    let alone = |stage: &Stage| admitting(stage.requests).max(stage.chain as f64 * latency);
    let together = admitting(stages.iter().map(|stage| stage.requests).sum());
    together.max(stages.iter().map(alone).sum())
}
