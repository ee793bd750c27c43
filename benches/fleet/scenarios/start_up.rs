//! The CPU time of commands that read no project.

use crate::bench::Bench;
use crate::measure::children_cpu;
use crate::report::{Section, Target};
use crate::support::{Output, Project};

/// Each command, and something that it must print.
const COMMANDS: [(&str, &str); 2] =
    [("--version", "tfmend "), ("playbook list", "databricks-cluster-zone-auto")];

pub fn run(bench: &Bench) -> Section {
    // CPU time is counted in hundredths of a second, so only a mean is fine enough.
    let runs = bench.size(200);
    let project = Project::default();
    let target = |(arguments, expected)| {
        let mut command = bench.tfmend(&project, arguments);
        let before = children_cpu();
        for _ in 0..runs {
            Output::from(command.output().unwrap()).exits(0).says(expected);
        }
        let millis = (children_cpu() - before).as_secs_f64() * 1000.0 / runs as f64;
        Target::at_most(&format!("`tfmend {arguments}`: CPU time"), millis, 20.0, " ms")
    };
    Section {
        title: "Start-up".to_owned(),
        rows: Vec::new(),
        notes: vec![format!("The figures among the targets are means of {runs} runs.")],
        targets: COMMANDS.map(target).into(),
    }
}
