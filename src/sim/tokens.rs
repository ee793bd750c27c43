//! The bearer tokens that an origin accepts.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

/// Fixed tokens, and those that a login endpoint has issued.
pub struct Tokens {
    /// Each token's expiry, if it has one.
    valid: HashMap<String, Option<SystemTime>>,
    issued: usize,
    pub(super) lifetime: Duration,
}

impl Tokens {
    pub(super) fn new(fixed: &str) -> Self {
        let valid = HashMap::from([(fixed.to_owned(), None)]);
        Self { valid, issued: 0, lifetime: Duration::from_secs(3600) }
    }

    pub(super) fn accept(&mut self, token: &str) {
        self.valid.insert(token.to_owned(), None);
    }

    pub(super) fn revoke_all(&mut self) {
        self.valid.clear();
    }

    pub(super) fn issue(&mut self, now: SystemTime) -> String {
        self.issued += 1;
        let token = format!("issued-token-{:04}", self.issued);
        self.valid.insert(token.clone(), now.checked_add(self.lifetime));
        token
    }

    pub(super) fn allows(&self, token: Option<&str>, now: SystemTime) -> bool {
        let expiry = token.and_then(|token| self.valid.get(token));
        expiry.is_some_and(|expiry| expiry.is_none_or(|expiry| now < expiry))
    }
}
