//! The plan that takes a run's writes back.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::deed::Deed;
use super::reversal::gap;
use super::survey::{Glimpses, Sighting, survey};
use super::{Claimant, Finding, Key, Live, Plan, Recall, Repair, Skip, Verdict};
use crate::problem::Problem;

/// A run, and all that it may have written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Undoing {
    pub run: String,
    pub written: Vec<Written>,
    /// By id, the root of each state lock that it left behind. They become the undo's to release.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub locks: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    pub key: Key,
    pub claims: Vec<Claimant>,
    #[serde(flatten)]
    pub deed: Deed,
    /// Whether a write had not been followed to its end, and could still show.
    pub may_yet_land: bool,
}

impl Recall<'_> {
    pub async fn undo(&self, undoing: Undoing, progress: &(dyn Fn(usize, usize) + Sync)) -> Plan {
        let mut plan = Plan::default();
        let claims = undoing.written.iter().flat_map(|written| &written.claims);
        let claiming: HashSet<&str> = claims.map(|claim| &*claim.root).collect();
        for root in self.roots.iter().flatten().filter(|root| claiming.contains(&*root.info.name)) {
            plan.roots.push(root.info.clone());
        }

        let (mut objects, mut findings) = (Vec::new(), Vec::new());
        for written in &undoing.written {
            let start = plan.findings.len();
            let unread =
                written.claims.iter().map(|claim| self.unread(written, claim, &undoing.run));
            plan.findings.extend(unread);
            let own = &mut plan.findings[start..];
            match self.object(written, &undoing.run).await {
                Ok(object) => {
                    let (account, signed_in) = (object.reader.account(), object.reader.signed_in());
                    own.iter_mut()
                        .for_each(|it| it.account = Some((account.clone(), signed_in.clone())));
                    objects.push(object);
                    findings.push(start..plan.findings.len());
                }
                Err(problem) => {
                    own.iter_mut().for_each(|it| it.verdict = Verdict::Unknown(problem.clone()));
                }
            }
        }

        let sightings = survey(&objects, Glimpses::default(), progress).await;
        for ((object, findings), sighting) in objects.into_iter().zip(findings).zip(sightings) {
            let own = &mut plan.findings[findings.clone()];
            own.iter_mut().enumerate().for_each(|(claim, it)| self.tell(&sighting, claim, it));
            if let Sighting::Judged(judgement, _) = sighting
                && !judgement.edit.changes.is_empty()
            {
                let (risks, changes) = (judgement.risks(), judgement.edit.changes);
                let (findings, object) = (findings.collect(), Arc::new(object));
                plan.repairs.push(Repair { findings, object, changes, risks });
            }
        }
        Plan { undoes: Some(undoing), external: self.external.clone(), ..plan }
    }

    fn unread(&self, written: &Written, claim: &Claimant, run: &str) -> Finding {
        let noun = self.kind(&written.key).map(|kind| Arc::clone(&kind.noun));
        let mut playbooks: Vec<_> =
            written.deed.changes.iter().map(|it| gap(&it.playbook, run)).collect();
        playbooks.dedup();
        Finding {
            root: Arc::clone(&claim.root),
            address: claim.address.clone(),
            noun: noun.unwrap_or_else(|_| "resource".into()),
            id: Some(written.key.label()),
            account: None,
            live: Live::default(),
            playbooks,
            verdict: Verdict::Unknown(Problem::new("It was not read")),
            stale: None,
            changes: Vec::new(),
            hazards: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn tell(&self, sighting: &Sighting, claim: usize, finding: &mut Finding) {
        match sighting {
            Sighting::Missing => {
                finding.verdict = Verdict::Skipped(Skip::Deleted);
                finding.stale = Some("It no longer exists.".to_owned());
            }
            Sighting::Unknown(problem) => finding.verdict = Verdict::Unknown(problem.clone()),
            Sighting::Judged(judgement, live) => {
                finding.live = live.clone();
                judgement.tell(claim, &self.options.allow, finding);
                finding.stale.clone_from(&judgement.moved);
                if let (Verdict::InSync, Some(doubt)) = (&finding.verdict, &judgement.doubt) {
                    finding.verdict = Verdict::HeldForRun(doubt.clone());
                }
            }
        }
    }
}
