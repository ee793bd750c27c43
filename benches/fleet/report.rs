//! The figures and the targets, as Markdown.

use crate::bench::Row;

/// What one scenario found.
pub struct Section {
    pub title: String,
    pub rows: Vec<Row>,
    /// Sentences that follow the table.
    pub notes: Vec<String>,
    pub targets: Vec<Target>,
}

pub struct Target {
    work: String,
    goal: String,
    figure: String,
    is_met: bool,
}

impl Target {
    pub fn at_most(work: &str, figure: f64, limit: f64, unit: &str) -> Self {
        Self::new(work, format!("at most {limit}{unit}"), figure, unit, figure <= limit)
    }

    pub fn at_least(work: &str, figure: f64, limit: f64, unit: &str) -> Self {
        Self::new(work, format!("at least {limit}{unit}"), figure, unit, figure >= limit)
    }

    fn new(work: &str, goal: String, figure: f64, unit: &str, is_met: bool) -> Self {
        let figure = format!("{}{unit}", (figure * 100.0).round() / 100.0);
        Self { work: work.to_owned(), goal, figure, is_met }
    }

    fn line(&self) -> String {
        let Self { work, goal, figure, is_met } = self;
        format!("| {work} | {goal} | {figure} | {} |\n", if *is_met { "met" } else { "**missed**" })
    }
}

impl Row {
    pub fn seconds(&self) -> f64 {
        self.cost.wall.as_secs_f64()
    }

    pub fn cpu_seconds(&self) -> f64 {
        self.cost.cpu.as_secs_f64()
    }

    pub fn mib(&self) -> f64 {
        self.cost.peak_kib as f64 / 1024.0
    }

    fn line(&self) -> String {
        let (seconds, cpu, mib) = (self.seconds(), self.cpu_seconds(), self.mib());
        let Self { label, requests, runs, .. } = self;
        let requests = grouped(*requests);
        format!("| {label} | {seconds:.2} | {cpu:.2} | {mib:.0} | {requests} | {runs} |\n")
    }
}

pub fn render(sections: &[Section]) -> String {
    let targets = sections.iter().flat_map(|section| &section.targets).map(Target::line);
    let targets =
        table("| Work | Target | Figure | Result |\n|---|---|--:|---|", targets.collect());
    let mut text = if targets.is_empty() { targets } else { format!("\n### Targets\n{targets}") };
    for Section { title, rows, notes, .. } in sections {
        let head =
            "| Run | Wall s | CPU s | Peak MiB | Requests | Runs |\n|---|--:|--:|--:|--:|--:|";
        text += &format!("\n### {title}\n{}", table(head, rows.iter().map(Row::line).collect()));
        if !notes.is_empty() {
            text += &format!("\n{}\n", notes.join("\n"));
        }
    }
    text
}

/// A number with commas, such as `100,000`.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

fn table(head: &str, lines: String) -> String {
    if lines.is_empty() { lines } else { format!("\n{head}\n{lines}") }
}
