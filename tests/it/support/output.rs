//! What a command printed. A failed assertion shows all of it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use serde_json::Value as Json;

pub struct Output {
    /// None if a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    json: OnceLock<Json>,
}

impl Output {
    /// Asserts the exit code, and that nothing panicked.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self.never_says("panicked").never_says("This is a bug")
    }

    /// Asserts that either stream has this text, wherever its lines were wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.contains(text), "expected {text:?} in {self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.contains(text), "did not expect {text:?} in {self}");
        self
    }

    /// Asserts how many findings have each status. Statuses left out must have none.
    #[track_caller]
    pub fn counts(self, expected: &[(&str, usize)]) -> Self {
        assert_eq!(self.tally("status"), expected.iter().copied().collect(), "{self}");
        for (status, count) in expected {
            assert_eq!(self.json()["summary"][status], *count, "{self}");
        }
        self
    }

    /// Asserts how many findings have each outcome. Outcomes left out must have none.
    #[track_caller]
    pub fn outcomes(self, expected: &[(&str, usize)]) -> Self {
        assert_eq!(self.tally("outcome"), expected.iter().copied().collect(), "{self}");
        self
    }

    /// Stdout, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> &Json {
        let parse = || serde_json::from_str(&self.stdout);
        self.json.get_or_init(|| parse().unwrap_or_else(|error| panic!("{error} in {self}")))
    }

    #[track_caller]
    pub fn findings(&self) -> &[Json] {
        self.json()["findings"].as_array().unwrap_or_else(|| panic!("no findings in {self}"))
    }

    /// The one finding for this address.
    #[track_caller]
    pub fn finding(&self, address: &str) -> &Json {
        let found: Vec<_> = self.findings().iter().filter(|it| it["address"] == address).collect();
        assert_eq!(found.len(), 1, "findings for {address} in {self}");
        found[0]
    }

    /// A finding's changes, each as `path: live -> wanted`, sorted.
    #[track_caller]
    pub fn changes(&self, address: &str) -> Vec<String> {
        let show = |value: Option<&Json>| value.map_or("absent".to_owned(), Json::to_string);
        let line = |change: &Json| {
            let path = change["path"].as_str().unwrap();
            format!("{path}: {} -> {}", show(change.get("live")), show(change.get("wanted")))
        };
        let changes = self.finding(address)["changes"].as_array().unwrap();
        let mut lines: Vec<_> = changes.iter().map(line).collect();
        lines.sort();
        lines
    }

    fn tally(&self, key: &str) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        for value in self.findings().iter().filter_map(|finding| finding[key].as_str()) {
            *counts.entry(value).or_default() += 1;
        }
        counts
    }

    fn contains(&self, text: &str) -> bool {
        let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        [&self.stdout, &self.stderr].iter().any(|it| unwrapped(it).contains(&unwrapped(text)))
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            json: OnceLock::new(),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr)
    }
}
