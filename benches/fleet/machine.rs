//! What `/proc` says about this machine.

use std::fs;

pub fn describe() -> String {
    let processor = field("/proc/cpuinfo", "model name");
    format!(
        "Measured on {} cores of {}, with {} GiB of memory and Linux {}.",
        cores(),
        processor.as_deref().unwrap_or(std::env::consts::ARCH),
        kib("/proc/meminfo", "MemTotal").unwrap().div_ceil(1 << 20),
        fs::read_to_string("/proc/sys/kernel/osrelease").unwrap().trim(),
    )
}

pub fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

/// The number of a core that this process may use.
pub fn first_core() -> String {
    let allowed = field("/proc/self/status", "Cpus_allowed_list").unwrap();
    allowed.chars().take_while(char::is_ascii_digit).collect()
}

/// The size on a line such as `VmRSS:  1640 kB`.
pub fn kib(file: &str, name: &str) -> Option<u64> {
    field(file, name)?.strip_suffix(" kB")?.parse().ok()
}

fn field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim().to_owned())
}
