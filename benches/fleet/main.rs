//! The benchmark that `scripts/bench` runs. `docs/performance.md` explains the method.

#![allow(
    clippy::unwrap_used,
    clippy::print_stdout,
    clippy::print_stderr,
    reason = "like a test, it prints its results and stops at the first surprise"
)]

mod bench;
mod machine;
mod measure;
mod report;
mod scenarios;
mod vms;

#[path = "../../tests/it/interop/moto.rs"]
#[expect(dead_code, reason = "the integration tests use the rest")]
mod moto;
#[path = "../../tests/it/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the integration tests use the rest")]
mod support;
#[path = "../../tests/it/interop/terraform.rs"]
#[expect(dead_code, reason = "the integration tests use the rest")]
mod terraform;
#[path = "../../tests/it/interop/tool.rs"]
mod tool;

use clap::{Parser, ValueEnum};

use self::bench::Bench;
use self::scenarios::Scenario;

/// Measures tfmend beside its peers, and prints the figures as Markdown.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Arguments {
    /// What to measure [default: everything]
    scenarios: Vec<Scenario>,
    #[command(flatten)]
    settings: Bench,
    /// `cargo bench` passes this, and `cargo test --all-targets` does not.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let Arguments { mut scenarios, settings, .. } = Arguments::parse();
    if scenarios.is_empty() {
        scenarios.extend(Scenario::value_variants());
    }
    let machine = machine::describe();
    let sections: Vec<_> = scenarios.iter().map(|scenario| scenario.run(&settings)).collect();
    println!("{machine}\n{}", report::render(&sections));
}
