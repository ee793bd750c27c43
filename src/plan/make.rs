//! Makes a plan from loaded roots.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value as Json;

use super::claim::{self, Claim, Cover, Stated};
use super::object::{Object, Subject};
use super::survey::{Sighting, survey};
use super::{Change, Finding, Gap, Live, Skip, Verdict};
use crate::cloud::{Account, Clouds};
use crate::playbook::{Catalog, Kind, Risk};
use crate::problem::Problem;
use crate::source::{Demand, Instance, Root, RootError, RootInfo, Selector, Standing};

#[derive(Clone, Default)]
pub struct Options {
    pub targets: Vec<Selector>,
    pub excludes: Vec<Selector>,
    /// Instances whose witnesses may differ from state.
    pub renamed: Vec<Selector>,
    pub allow: BTreeSet<Risk>,
    /// The playbooks that the user asked for by name. Each must find something to look at.
    pub named_playbooks: Vec<String>,
}

#[derive(Default)]
pub struct Plan {
    pub roots: Vec<RootInfo>,
    /// Roots, and parts of roots, that could not be read.
    pub problems: Vec<RootError>,
    pub findings: Vec<Finding>,
    pub repairs: Vec<Repair>,
}

/// One write to one object, ready or held for a risk.
#[derive(Clone)]
pub struct Repair {
    /// Indexes into the plan's findings.
    pub findings: Vec<usize>,
    pub object: Arc<Object>,
    pub changes: Vec<Change>,
    pub risks: BTreeSet<Risk>,
}

/// The parts of a config that these playbooks need.
pub fn demand(catalog: &Catalog) -> Demand {
    let mut demand = Demand::default();
    for (playbook, kind) in catalog.entries() {
        let gaps = || playbook.attributes().into_iter().map(str::to_owned);
        let witnesses =
            || kind.witness.iter().filter_map(|path| path.keys().next()).map(str::to_owned);
        for resource in playbook.resources() {
            demand.gaps.entry(resource.clone()).or_default().extend(gaps());
            demand
                .attributes
                .entry(resource.clone())
                .or_default()
                .extend(gaps().chain(witnesses()));
        }
    }
    demand
}

/// Fails only if the options select nothing. Any other trouble is part of the plan.
pub async fn make(
    roots: Vec<Result<Root, RootError>>,
    catalog: &Catalog,
    clouds: &Clouds,
    options: &Options,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Plan, Problem> {
    // What a selector names may be in the part that could not be read, which is an error already.
    if roots.iter().all(|root| root.as_ref().is_ok_and(|root| root.problems.is_empty())) {
        let instances: Vec<&Instance> =
            roots.iter().flatten().flat_map(|root| &root.instances).collect();
        options.check(catalog, &instances)?;
    }

    let covers = covers(catalog);
    let mut planner = Planner {
        clouds,
        options,
        plan: Plan::default(),
        objects: Vec::new(),
        by_key: HashMap::new(),
    };
    for root in roots {
        let Root { info, instances, problems } = match root {
            Ok(root) => root,
            Err(error) => {
                planner.plan.problems.push(error);
                continue;
            }
        };
        let name: Arc<str> = info.name.as_str().into();
        let problems =
            problems.into_iter().map(|problem| RootError { name: info.name.clone(), problem });
        planner.plan.problems.extend(problems);
        planner.plan.roots.push(info);
        for instance in instances {
            if let Some(covers) = covers.get(instance.resource_type.as_str()) {
                planner.add(&name, &instance, covers).await;
            }
        }
    }
    Ok(planner.finish(progress).await)
}

fn covers(catalog: &Catalog) -> HashMap<&str, Vec<Arc<Cover>>> {
    let mut covers: HashMap<&str, Vec<_>> = HashMap::new();
    for (playbook, kind) in catalog.entries() {
        let gap = Gap {
            id: playbook.id.clone(),
            title: playbook.title.clone(),
            about: playbook.about.clone(),
            references: playbook.references.clone(),
            affected: playbook.provider.as_ref().map(|it| format!("{} {}", it.source, it.affected)),
            undone_by: playbook.undone_by(),
        };
        let cover = Arc::new(Cover {
            playbook: Arc::clone(playbook),
            kind: Arc::clone(kind),
            gap: Arc::new(gap),
        });
        for resource in playbook.resources() {
            covers.entry(resource).or_default().push(Arc::clone(&cover));
        }
    }
    covers
}

impl Options {
    fn selects(&self, address: &str) -> bool {
        let any =
            |selectors: &[Selector]| selectors.iter().any(|selector| selector.matches(address));
        (self.targets.is_empty() || any(&self.targets)) && !any(&self.excludes)
    }

    /// A mistyped selector must not pass for a clean result.
    fn check(&self, catalog: &Catalog, instances: &[&Instance]) -> Result<(), Problem> {
        for (flag, selectors) in [
            ("--target", &self.targets),
            ("--exclude", &self.excludes),
            ("--renamed", &self.renamed),
        ] {
            if let Some(idle) =
                selectors.iter().find(|s| !instances.iter().any(|i| s.matches(&i.address)))
            {
                return Err(Problem::new(format!(
                    "{flag} {idle} matches no resource that a playbook covers"
                ))
                .hint("tfmend inspect lists the addresses."));
            }
        }
        if !self.excludes.is_empty() && !instances.iter().any(|i| self.selects(&i.address)) {
            return Err(Problem::new("--exclude leaves no resource to check")
                .hint("Exclude less. tfmend inspect lists the addresses."));
        }
        for (playbook, _) in catalog.entries().filter(|(p, _)| self.named_playbooks.contains(&p.id))
        {
            if !instances
                .iter()
                .any(|instance| playbook.resources().contains(&instance.resource_type))
            {
                let types = playbook.resources().join(" or ");
                return Err(Problem::new(format!(
                    "--playbook {} matches nothing: there is no {types}",
                    playbook.id
                ))
                .hint("Check the directory and the workspace."));
            }
        }
        Ok(())
    }
}

struct Planner<'a> {
    clouds: &'a Clouds,
    options: &'a Options,
    plan: Plan,
    /// Each with the finding of each of its claims; an unselected claim has none.
    objects: Vec<(Object, Vec<Option<usize>>)>,
    by_key: HashMap<(Arc<Account>, String, Json), usize>,
}

impl Planner<'_> {
    async fn add(&mut self, root: &Arc<str>, instance: &Instance, covers: &[Arc<Cover>]) {
        let selected = self.options.selects(&instance.address);
        let blank = |kind: &Kind, verdict| Finding {
            root: Arc::clone(root),
            address: instance.address.clone(),
            noun: Arc::clone(&kind.noun),
            id: None,
            account: None,
            live: Live::default(),
            playbooks: covers.iter().map(|cover| Arc::clone(&cover.gap)).collect(),
            verdict,
            changes: Vec::new(),
            hazards: Vec::new(),
            notes: Vec::new(),
        };
        let (state, all) = match self.stated(instance, covers) {
            Ok(stated) => stated,
            Err(verdict) => {
                let finding =
                    covers.first().filter(|_| selected).map(|cover| blank(&cover.kind, verdict));
                return self.plan.findings.extend(finding);
            }
        };
        for Stated { kind, id, requests } in all {
            // Until the object has been read, nothing is known.
            let mut finding = blank(&kind, Verdict::Unknown(Problem::new("It was not read")));
            finding.playbooks = requests.iter().map(|(cover, _)| Arc::clone(&cover.gap)).collect();
            let subject = Subject { kind, id, claims: Vec::new() };
            finding.id = Some(subject.label());
            let reader = self.clouds.reader(&subject.kind.api, &instance.provider, &state).await;
            let opened = reader.and_then(|reader| {
                Ok((claim::identity(&subject.kind, &state, reader.confirmed())?, reader))
            });
            match opened {
                Ok((identity, reader)) => {
                    finding.account =
                        Some((Arc::clone(reader.account()), Arc::clone(reader.signed_in())));
                    let (root, address) = (Arc::clone(root), instance.address.clone());
                    self.stake(
                        Object { subject, reader },
                        Claim { root, address, selected, requests, identity },
                    );
                }
                Err(problem) => finding.verdict = Verdict::Unknown(problem),
            }
            if selected {
                self.plan.findings.push(finding);
            }
        }
    }

    /// The instance's state and wishes, or the verdict that needs no cloud.
    fn stated(
        &self,
        instance: &Instance,
        covers: &[Arc<Cover>],
    ) -> Result<(Arc<Json>, Vec<Stated>), Verdict> {
        let state = match &instance.standing {
            Standing::Created(attributes) => Arc::new(attributes.json().map_err(Verdict::Unknown)?),
            Standing::NotCreated => return Err(Verdict::Skipped(Skip::NotCreated)),
            Standing::Tainted => return Err(Verdict::Skipped(Skip::Tainted)),
            Standing::Removed => return Err(Verdict::Skipped(Skip::Removed)),
        };
        let all = claim::stated(instance, &state, covers)
            .map_err(Verdict::Unknown)?
            .map_err(Verdict::Skipped)?;
        if !self.options.renamed.iter().any(|selector| selector.matches(&instance.address)) {
            for stated in &all {
                claim::check_witnesses(&stated.kind, instance, &state).map_err(Verdict::Unknown)?;
            }
        }
        Ok((state, all))
    }

    /// Adds a claim to its object. If it is selected, the next finding must be its own.
    fn stake(&mut self, object: Object, claim: Claim) {
        let Subject { kind, id, .. } = &object.subject;
        let key = (Arc::clone(object.reader.account()), kind.name.clone(), id.clone());
        let reader = object.reader.clone();
        let at = *self.by_key.entry(key).or_insert_with(|| {
            self.objects.push((object, Vec::new()));
            self.objects.len() - 1
        });
        let (object, findings) = &mut self.objects[at];
        if claim.selected && findings.iter().all(Option::is_none) {
            object.reader = reader;
        }
        findings.push(claim.selected.then_some(self.plan.findings.len()));
        object.subject.claims.push(claim);
    }

    async fn finish(self, progress: &(dyn Fn(usize, usize) + Sync)) -> Plan {
        let Self { mut plan, objects, options, .. } = self;
        let wanted =
            objects.into_iter().filter(|(_, findings)| findings.iter().any(Option::is_some));
        let (objects, findings): (Vec<_>, Vec<_>) = wanted.unzip();
        let sightings = survey(&objects, progress).await;
        for ((object, findings), sighting) in objects.into_iter().zip(findings).zip(sightings) {
            let mut written = Vec::new();
            for (claim, at) in
                findings.into_iter().enumerate().filter_map(|(claim, at)| Some((claim, at?)))
            {
                let finding = &mut plan.findings[at];
                match &sighting {
                    Sighting::Deleted => finding.verdict = Verdict::Skipped(Skip::Deleted),
                    Sighting::Unknown(problem) => {
                        finding.verdict = Verdict::Unknown(problem.clone())
                    }
                    Sighting::Judged(judgement, live) => {
                        finding.live = live.clone();
                        judgement.tell(claim, &options.allow, finding);
                    }
                }
                if matches!(finding.verdict, Verdict::Repair | Verdict::HeldForRisk) {
                    written.push(at);
                }
            }
            if let (Sighting::Judged(judgement, _), false) = (sighting, written.is_empty()) {
                let (risks, changes) = (judgement.risks(), judgement.edit.changes);
                plan.repairs.push(Repair {
                    findings: written,
                    object: Arc::new(object),
                    changes,
                    risks,
                });
            }
        }
        plan
    }
}
