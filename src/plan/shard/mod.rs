//! Splits a plan among processes that never talk to each other.
//!
//! Every shard reads every root and pools every claim, as a whole plan does. Only then does it drop
//! what is another's, so no verdict depends on the split. The cloud is read only for what it keeps.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Plan;
use super::cover::Covers;
use crate::digest;
use crate::problem::Problem;

const MOST: u32 = 1024;

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

/// The shard to plan.
#[derive(Clone)]
pub struct Sharding {
    pub shard: Shard,
    /// The flags that all shards must have in common, in any fixed form.
    pub choices: String,
}

/// What one shard's report says of the whole, so that a merge can tell that it has every part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    pub shard: Shard,
    /// Whether the command only planned.
    pub dry_run: bool,
    /// The chosen roots of all shards, read or not, in the order of a whole plan.
    pub roots: Vec<String>,
    /// A digest of the choosing flags and the playbooks.
    pub choices: String,
    /// A digest of the commits, and of each finding that went to another shard than its root's.
    /// Shards that agree on it leave nothing out and report nothing twice.
    pub view: String,
}

impl Shard {
    pub fn is_valid(self) -> bool {
        self.count <= MOST && (1..=self.count).contains(&self.index)
    }

    pub fn has(self, root: &str) -> bool {
        self.index_of(root) == self.index
    }

    /// Shards of different releases may run side by side, so this must never change.
    fn index_of(self, root: &str) -> u32 {
        let hash = digest::of(portable_name(root));
        let digits = hash.chars().take(8).filter_map(|digit| digit.to_digit(16));
        digits.fold(0, |number, digit| number << 4 | digit) % self.count + 1
    }
}

/// A root's name as every platform spells it. `./` and a trailing slash are gone already.
pub fn portable_name(root: &str) -> String {
    root.replace('\\', "/")
}

impl FromStr for Shard {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let numbers = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        let shard = numbers.ok_or_else(|| {
            Problem::new("A shard is K/N").hint("For the second of four, pass 2/4.")
        })?;
        let Self { index, count } = shard;
        if shard.is_valid() {
            Ok(shard)
        } else if !(1..=MOST).contains(&count) {
            Err(Problem::new(format!("There cannot be {count} shards"))
                .hint(format!("Choose N from 1 to {MOST}.")))
        } else if index == 0 {
            Err(Problem::new(format!("Shards count from 1 to {count}"))
                .hint("Add 1 to an index that counts from 0, such as JOB_COMPLETION_INDEX."))
        } else {
            Err(Problem::new(format!("There is no shard {index} of {count}"))
                .hint(format!("Choose K from 1 to {count}.")))
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Which of a whole plan's findings are this shard's.
pub(super) struct Division {
    share: Share,
    /// By finding.
    is_own: Vec<bool>,
}

impl Division {
    /// `objects` gives the findings of each object, which all go with the first of their roots.
    pub fn new<'a>(
        Sharding { shard, choices }: &Sharding,
        roots: Vec<String>,
        covers: &Covers,
        plan: &Plan,
        objects: impl Iterator<Item = &'a [Option<usize>]>,
    ) -> Self {
        let mut homes = HashMap::new();
        let mut home = |at: usize| {
            let root = &*plan.findings[at].root;
            *homes.entry(root).or_insert_with(|| shard.index_of(root))
        };
        let mut owners: Vec<u32> = (0..plan.findings.len()).map(&mut home).collect();
        let mut moved = BTreeSet::new();
        for findings in objects.filter(|findings| findings.len() > 1) {
            let findings = findings.iter().flatten().copied();
            let name = |at: &usize| portable_name(&plan.findings[*at].root);
            let Some(owner) = findings.clone().min_by_key(name).map(&mut home) else { continue };
            for at in findings.filter(|&at| home(at) != owner) {
                let finding = &plan.findings[at];
                moved.insert((name(&at), &finding.address, &finding.id, owner));
                owners[at] = owner;
            }
        }
        let commits: BTreeSet<_> = plan.roots.iter().flat_map(|root| &root.commit).collect();
        let playbooks = covers.values().flatten().map(|cover| (&cover.gap.id, &cover.gap.digest));
        let share = Share {
            shard: *shard,
            dry_run: false,
            roots,
            choices: digest::of(json!([choices, playbooks.collect::<BTreeSet<_>>()]).to_string()),
            view: digest::of(json!([commits, moved]).to_string()),
        };
        Self { share, is_own: owners.into_iter().map(|owner| owner == shard.index).collect() }
    }

    pub fn has(&self, finding: usize) -> bool {
        self.is_own[finding]
    }

    /// Drops the findings and roots of other shards. The plan has only this shard's repairs.
    pub fn cut(self, plan: &mut Plan) {
        let kept: Vec<usize> = (0..plan.findings.len()).filter(|&at| self.has(at)).collect();
        for at in plan.repairs.iter_mut().flat_map(|repair| &mut repair.findings) {
            *at = kept.partition_point(|earlier| earlier < at);
        }
        let mut is_own = self.is_own.iter();
        plan.findings.retain(|_| is_own.next() == Some(&true));

        // Another shard's root stays if it claims an object here, since a write must lock it.
        let claiming = plan.repairs.iter().flat_map(|repair| repair.object.subject.roots());
        let needed: HashSet<_> = plan.findings.iter().map(|it| &*it.root).chain(claiming).collect();
        plan.roots.retain(|root| self.share.shard.has(&root.name) || needed.contains(&*root.name));

        // What could not be read here may be readable in another shard, which would then take an
        // object that looks like this one's, or know of a claim against it.
        if let Some(unread) = plan.problems.first() {
            let reason = format!(
                "A shard writes only when it can read every root, and {} may claim this too. \
                 Mend that root, or leave it out of every shard with --root.",
                unread.name
            );
            let keys = plan.repairs.iter().map(|repair| repair.object.key()).collect();
            plan.hold(&keys, &reason);
        }
        plan.shard = Some(self.share);
    }
}

#[cfg(test)]
mod tests;
