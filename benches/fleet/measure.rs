//! What one run of a command costs, with every process that it starts.

use std::ffi::OsStr;
use std::fs;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::support::Output;

const SAMPLE_EVERY: Duration = Duration::from_millis(50);
/// The unit of the times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

/// Fields of `/proc/PID/stat`, numbered as in proc(5).
const PARENT: usize = 4;
const CHILDREN_USER_TIME: usize = 16;
const CHILDREN_SYSTEM_TIME: usize = 17;

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_kib: u64,
}

/// Runs a command to its end.
///
/// GNU time gives the exact peak of the largest process, however short its life. Samples give the
/// peak of all the processes together. Both are lower bounds, so the larger is taken.
pub fn run(command: &Command) -> (Cost, Output) {
    let largest = NamedTempFile::new().unwrap();
    let options = ["--quiet", "--format=%M", "--output", largest.path().to_str().unwrap()];
    let mut timed = under("/usr/bin/time", &options, command);
    timed.stdout(Stdio::piped()).stderr(Stdio::piped());

    let (cpu_before, started) = (children_cpu(), Instant::now());
    let child = timed.spawn().expect("GNU time must be installed as /usr/bin/time");
    let (pid, (running, ended)) = (child.id(), mpsc::channel());
    let sampler = thread::spawn(move || sample_peak_kib(pid.into(), &ended));
    let output = child.wait_with_output().unwrap();
    let (wall, cpu) = (started.elapsed(), children_cpu() - cpu_before);
    drop(running);

    let largest: u64 = fs::read_to_string(largest.path()).unwrap().trim().parse().unwrap();
    (Cost { wall, cpu, peak_kib: largest.max(sampler.join().unwrap()) }, output.into())
}

/// The CPU time of all the processes that this one has waited for, and of theirs.
pub fn children_cpu() -> Duration {
    let ticks = |field| stat(std::process::id().into(), field).unwrap();
    TICK * u32::try_from(ticks(CHILDREN_USER_TIME) + ticks(CHILDREN_SYSTEM_TIME)).unwrap()
}

/// `command`, run by a program such as `taskset`.
pub fn under(program: &str, options: &[&str], command: &Command) -> Command {
    let mut outer = in_place_of(command, program);
    outer.args(options).arg(command.get_program()).args(command.get_args());
    outer
}

/// Another program, with the directory of `command` and only the variables that it sets.
pub fn in_place_of(command: &Command, program: impl AsRef<OsStr>) -> Command {
    let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let mut other = Command::new(program);
    other.current_dir(command.get_current_dir().unwrap()).stdin(Stdio::null());
    other.env_clear().envs(variables);
    other
}

fn sample_peak_kib(ancestor: u64, ended: &Receiver<()>) -> u64 {
    let mut peak = 0;
    while ended.recv_timeout(SAMPLE_EVERY) == Err(RecvTimeoutError::Timeout) {
        peak = peak.max(resident_kib_below(ancestor, &parents()));
    }
    peak
}

fn resident_kib_below(ancestor: u64, parents: &[(u64, u64)]) -> u64 {
    let children = parents.iter().filter(|(_, parent)| *parent == ancestor);
    children
        .map(|&(pid, _)| resident_kib(pid).unwrap_or(0) + resident_kib_below(pid, parents))
        .sum()
}

/// Each process, with its parent.
fn parents() -> Vec<(u64, u64)> {
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter_map(|pid| Some((pid, stat(pid, PARENT)?))).collect()
}

/// None if the process has ended.
fn stat(pid: u64, field: usize) -> Option<u64> {
    let line = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // The second field is a name in brackets, which may hold spaces.
    line.rsplit_once(") ")?.1.split(' ').nth(field - 3)?.parse().ok()
}

fn resident_kib(pid: u64) -> Option<u64> {
    crate::machine::kib(&format!("/proc/{pid}/status"), "VmRSS")
}
