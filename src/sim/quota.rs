//! A rate limit, kept as a token bucket.

use std::num::NonZeroU32;
use std::time::Duration;

pub(super) struct Quota {
    /// The time that one token takes to come back.
    refill: Duration,
    /// The time that an empty bucket takes to fill.
    depth: Duration,
    /// When the bucket will be full again, from the origin's start.
    full_at: Duration,
}

impl Quota {
    pub fn new(per_second: NonZeroU32, burst: u32) -> Self {
        let refill = Duration::from_secs(1) / per_second.get();
        Self { refill, depth: refill * burst, full_at: Duration::ZERO }
    }

    /// Takes a token, if there is one.
    pub fn admits(&mut self, now: Duration) -> bool {
        let full_at = self.full_at.max(now) + self.refill;
        let has_token = full_at <= now + self.depth;
        if has_token {
            self.full_at = full_at;
        }
        has_token
    }
}
