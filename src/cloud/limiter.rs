//! Spaces requests out, and slows down when the cloud pushes back.

use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};

use super::lock;

/// How early a request may go. Timers tick in milliseconds, so without this a high rate could
/// never be reached.
const TOLERANCE: Duration = Duration::from_millis(5);
/// Requests in flight are throttled together. They count as one signal.
const ONE_SIGNAL: Duration = Duration::from_secs(1);
const RECOVERY: f64 = 1.1;
const SLOWEST: f64 = 0.001;
const READS_UNDER_WAY: usize = 32;

pub(super) struct Limiter {
    /// Held through a read's retries, so that the reads queued behind it learn from its fate.
    pub reads: Semaphore,
    ceiling: f64,
    /// How far ahead of an even pace a request may go.
    lead: Duration,
    /// Fair, so requests go in order of arrival, and only the first in line sleeps.
    line: tokio::sync::Mutex<()>,
    pace: Mutex<Pace>,
}

struct Pace {
    rate: f64,
    next: Instant,
    slowed: Option<Instant>,
}

impl Pace {
    fn spend(&mut self, now: Instant) {
        self.next = self.next.max(now) + Duration::from_secs_f64(self.rate.recip());
    }
}

impl Limiter {
    /// After a rest, `burst`'s worth of requests may go at once.
    pub(super) fn new(per_second: f64, burst: Duration) -> Self {
        let (ceiling, lead) = (per_second.max(SLOWEST), burst.max(TOLERANCE));
        let pace = Pace { rate: ceiling, next: Instant::now(), slowed: None };
        let reads = Semaphore::new(READS_UNDER_WAY);
        Self { reads, ceiling, lead, line: tokio::sync::Mutex::new(()), pace: Mutex::new(pace) }
    }

    pub(super) async fn slot(&self) {
        let _first_in_line = self.line.lock().await;
        while let Some(wait) = self.take_or_wait() {
            sleep(wait).await;
        }
    }

    /// Counts a request that cannot wait. Those after it wait that much longer.
    pub(super) fn charge(&self) {
        lock(&self.pace).spend(Instant::now());
    }

    fn take_or_wait(&self) -> Option<Duration> {
        let (mut pace, now) = (lock(&self.pace), Instant::now());
        let wait = pace.next.saturating_duration_since(now + self.lead);
        if !wait.is_zero() {
            return Some(wait);
        }
        pace.spend(now);
        None
    }

    /// Halves the rate, down to one a second, ends any burst, and holds everyone for as long as
    /// the server asks.
    pub(super) fn throttled(&self, retry_after: Option<Duration>) {
        let (mut pace, now) = (lock(&self.pace), Instant::now());
        if pace.slowed.is_none_or(|slowed| now >= slowed + ONE_SIGNAL) {
            pace.rate = (pace.rate / 2.0).max(self.ceiling.min(1.0));
            pace.slowed = Some(now);
        }
        pace.next = pace.next.max(now + retry_after.unwrap_or_default() + self.lead);
    }

    pub(super) fn passed(&self) {
        let mut pace = lock(&self.pace);
        pace.rate = (pace.rate * RECOVERY).min(self.ceiling);
    }
}
