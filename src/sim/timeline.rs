//! A cloud's present time, and what is due to happen later.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

/// Events in the order in which they fall due.
pub struct Timeline<Event> {
    now: SystemTime,
    scheduled: u64,
    events: BTreeMap<(SystemTime, u64), Event>,
}

impl<Event> Timeline<Event> {
    pub fn new() -> Self {
        Self { now: SystemTime::UNIX_EPOCH, scheduled: 0, events: BTreeMap::new() }
    }

    pub fn now(&self) -> SystemTime {
        self.now
    }

    /// The present, in milliseconds since 1970.
    pub fn millis(&self) -> u64 {
        let elapsed = self.now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        elapsed.as_millis().try_into().unwrap_or(u64::MAX)
    }

    /// An event too far off to have a date never happens.
    pub fn schedule(&mut self, after: Duration, event: Event) {
        if let Some(due) = self.now.checked_add(after) {
            self.scheduled += 1;
            self.events.insert((due, self.scheduled), event);
        }
    }

    /// Moves to the next event that is due by `until` and returns it, or else moves to `until`.
    pub fn step(&mut self, until: SystemTime) -> Option<Event> {
        match self.events.first_entry() {
            Some(next) if next.key().0 <= until => {
                self.now = next.key().0;
                Some(next.remove())
            }
            _ => {
                self.now = self.now.max(until);
                None
            }
        }
    }
}

/// A time in RFC 3339 form.
pub fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}
