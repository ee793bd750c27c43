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

    fn full_after_one_more(&self, now: Duration) -> Duration {
        self.full_at.max(now) + self.refill
    }
}

/// Takes a token from each quota, if they all have one.
pub(super) fn admit(quotas: Vec<&mut Quota>, now: Duration) -> bool {
    let have_tokens = quotas.iter().all(|it| it.full_after_one_more(now) <= now + it.depth);
    if have_tokens {
        quotas.into_iter().for_each(|it| it.full_at = it.full_after_one_more(now));
    }
    have_tokens
}
