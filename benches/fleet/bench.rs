//! The settings of a run, and the timing of one command: repeat it, check it, take the median.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tfmend::sim::{Cloud, Sim};

use crate::measure::{self, Cost};
use crate::support::{Output, Project};

/// What a request takes, in the scenarios that have latency.
pub const LATENCY: Duration = Duration::from_millis(50);
/// Lifts tfmend's own rate limit.
pub const UNLIMITED: &str = "--rate 100000";

/// A command runs this often, unless it has used up [`REPEAT_FOR`] first.
const MOST_RUNS: usize = 5;
const REPEAT_FOR: Duration = Duration::from_secs(4);

#[derive(clap::Args)]
pub struct Bench {
    /// The tfmend to measure
    #[arg(long, env = "TFMEND_BENCH_BINARY", default_value = env!("CARGO_BIN_EXE_tfmend"))]
    binary: PathBuf,
    /// Divide every fleet's size by this, to try the benchmark out
    #[arg(long, value_name = "N", default_value = "1")]
    shrink: NonZeroUsize,
    /// Before a row whose label has this text, print its command and serve until a line of input
    #[arg(long, value_name = "TEXT")]
    serve: Option<String>,
}

/// One command's medians.
pub struct Row {
    pub label: String,
    pub cost: Cost,
    pub requests: usize,
    pub runs: usize,
}

impl Bench {
    pub fn size(&self, full: usize) -> usize {
        full.div_ceil(self.shrink.get())
    }

    pub fn tfmend(&self, project: &Project, arguments: &str) -> Command {
        let template = project.command(arguments);
        let mut command = measure::in_place_of(&template, &self.binary);
        command.args(template.get_args());
        command
    }

    /// `check` follows each run. It must verify the result, put back whatever the run changed, and
    /// return the number of requests that the server got.
    pub fn time(
        &self,
        label: &str,
        command: &Command,
        mut check: impl FnMut(Output) -> usize,
    ) -> Row {
        if self.serve.as_ref().is_some_and(|text| label.contains(text)) {
            serve(command);
        }
        let (mut costs, mut requests) = (Vec::<Cost>::new(), Vec::new());
        let spent = |costs: &[Cost]| costs.iter().map(|cost| cost.wall).sum::<Duration>();
        // An odd number of runs has a middle one.
        while costs.len() % 2 == 0 || costs.len() < MOST_RUNS && spent(&costs) < REPEAT_FOR {
            let (cost, output) = measure::run(command);
            costs.push(cost);
            requests.push(check(output));
        }
        let cost = Cost {
            wall: median(costs.iter().map(|cost| cost.wall)),
            cpu: median(costs.iter().map(|cost| cost.cpu)),
            peak_kib: median(costs.iter().map(|cost| cost.peak_kib)),
        };
        eprintln!("{label}: {:.2?}", cost.wall);
        Row { label: label.to_owned(), cost, requests: median(requests), runs: costs.len() }
    }
}

/// The number of requests since the last call, of which exactly `writes` must have written.
#[track_caller]
pub fn take_requests(sim: &Sim<impl Cloud>, writes: usize) -> usize {
    let accepted = sim.writes().iter().filter(|write| write.status == Some(200)).count();
    assert_eq!(accepted, writes, "accepted writes");
    let requests = sim.requests().len();
    sim.clear_log();
    requests
}

fn median<T: Ord>(values: impl IntoIterator<Item = T>) -> T {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort();
    values.swap_remove(values.len() / 2)
}

/// Ends the benchmark afterwards, since whatever was run by hand has spoilt the counts.
fn serve(command: &Command) -> ! {
    eprintln!("Process {} serves this until you press Enter:\n{command:?}", std::process::id());
    std::io::stdin().read_line(&mut String::new()).unwrap();
    // Unwinding removes the scratch directories and stops moto, which an exit would not.
    std::panic::resume_unwind(Box::new(()))
}
