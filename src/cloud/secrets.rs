//! Makes text from outside safe to show.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Mutex;

use super::lock;
use crate::problem::Problem;
use crate::setting::Setting;

const MASK: &str = "***";
/// Masking anything shorter would garble messages, and give the secret away by where it did so.
const SHORTEST_SECRET: usize = 4;
const LONGEST_MESSAGE: usize = 600;

/// Every secret seen so far, longest first, so that one which holds another is masked whole.
#[derive(Default)]
pub(super) struct Secrets(Mutex<BTreeSet<(Reverse<usize>, String)>>);

impl Secrets {
    pub(super) fn add(&self, secret: &str) {
        let secret = secret.trim();
        if secret.len() >= SHORTEST_SECRET {
            lock(&self.0).insert((Reverse(secret.len()), secret.into()));
        }
    }

    /// Adds each string that is marked sensitive.
    pub(super) fn add_marked(&self, setting: &Setting) {
        setting.secrets().into_iter().for_each(|secret| self.add(secret));
    }

    pub(super) fn mask(&self, mut text: String) -> String {
        for (_, secret) in lock(&self.0).iter() {
            if text.contains(secret) {
                text = text.replace(secret, MASK);
            }
        }
        text
    }

    /// Masks the message, then makes it one line of bounded length. Cutting first could leave
    /// half a secret.
    pub(super) fn clean(&self, problem: Problem) -> Problem {
        let mut line = self.mask(problem.message).split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(LONGEST_MESSAGE) {
            line.truncate(end);
            line.push('…');
        }
        Problem { message: line, ..problem }
    }
}
