//! One live object, and every claim on it.

use std::sync::Arc;

use serde_json::Value as Json;

use super::Live;
use super::cover::Cover;
use super::footing::Footing;
use super::key::{Key, label};
use super::reversal::Reversal;
use super::snapshot::Snapshot;
use super::wish::Wish;
use crate::cloud::{Account, CloudError, Failure, Reader};
use crate::playbook::{Consequence, Kind, Path, Risk, Vars, scalar_text};
use crate::problem::Problem;

pub struct Object {
    pub subject: Subject,
    pub reader: Reader,
}

/// All that is needed to judge a document, without the means to fetch one.
pub struct Subject {
    pub kind: Arc<Kind>,
    pub id: Json,
    pub(super) claims: Vec<Claim>,
}

/// What one instance wants of one object.
pub struct Claim {
    pub root: Arc<str>,
    pub address: String,
    /// A claim outside `--target` is never written, but can still contradict one inside it.
    pub selected: bool,
    pub requests: Vec<(Arc<Cover>, Vec<Wish>)>,
    /// In an undo, this stands in for the requests.
    pub reversal: Option<Arc<Reversal>>,
    /// What state says that the document holds, if it is still the same object.
    pub identity: Vec<(Path, String)>,
    /// None if it rests on no config or state.
    pub footing: Option<Footing>,
}

impl Object {
    pub fn key(&self) -> Key {
        Key {
            account: Account::clone(self.reader.account()),
            kind: self.subject.kind.name.clone(),
            id: self.subject.id.clone(),
        }
    }

    pub async fn read(&self) -> Result<Snapshot, CloudError> {
        let fault = |problem| CloudError { failure: Failure::Other, problem };
        let request = self.subject.kind.read.request.render(&self.subject.vars()).map_err(fault)?;
        let reply = self.reader.get(&request).await?;
        if self.subject.kind.is_gone(&reply.body).map_err(fault)? {
            let problem = Problem::new(format!("The {} no longer exists", self.subject.kind.noun))
                .hint("Run terraform apply -refresh-only.");
            return Err(CloudError { failure: Failure::NotFound, problem });
        }
        self.subject.snapshot(reply.body, reply.etag).map_err(fault)
    }

    /// Masks this reading's secrets in whatever the cloud says from now on.
    pub fn conceal_secrets(&self, snapshot: &Snapshot) {
        let secrets = self.subject.kind.secrets(&snapshot.document);
        secrets.into_iter().for_each(|secret| self.reader.conceal(secret));
    }
}

impl Subject {
    /// The roots that claim the object.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        self.claims.iter().map(|claim| &*claim.root)
    }

    pub fn vars(&self) -> Vars {
        Vars::default().with("id", self.id.clone())
    }

    /// The id as reports show it.
    pub fn label(&self) -> String {
        label(&self.id)
    }

    pub fn snapshot(&self, response: Json, etag: Option<String>) -> Result<Snapshot, Problem> {
        Ok(self.snapshot_of(self.kind.document(response)?, etag))
    }

    pub(super) fn snapshot_of(&self, document: Json, etag: Option<String>) -> Snapshot {
        let document = Arc::new(document);
        let vars = self.vars().with("live", Arc::clone(&document)).with("etag", Json::from(etag));
        Snapshot { document, vars }
    }

    /// Refuses an object that was recreated under the same name, or that is another account's.
    pub fn check_identity(&self, snapshot: &Snapshot) -> Result<(), Problem> {
        let selected = self.claims.iter().filter(|claim| claim.selected);
        for (path, recorded) in selected.flat_map(|claim| &claim.identity) {
            let live = path.get(&snapshot.document)?.and_then(scalar_text);
            if let Some(live) = live.filter(|live| live != recorded) {
                let noun = &self.kind.noun;
                return Err(Problem::new(format!(
                    "This is not the {noun} that state records: its {path} is {live}, not {recorded}"
                ))
                .hint("Check the credentials. If it was recreated, run terraform apply -refresh-only."));
            }
        }
        Ok(())
    }

    /// Whether a write may lose this risk while nobody edits the object. Only a restart does, and
    /// only one that depends on what the object is doing.
    pub fn may_outgrow(&self, risk: Risk) -> bool {
        let covers = self.claims.iter().flat_map(|claim| &claim.requests);
        let mut rules = covers.flat_map(|(cover, _)| &cover.playbook.rules).chain(&self.kind.rules);
        risk == Risk::Restart
            && rules.any(|rule| rule.then == Consequence::Risk(risk) && rule.reads("live"))
    }

    pub fn live(&self, snapshot: &Snapshot) -> Live {
        Live {
            name: snapshot.describe(self.kind.object_name.as_ref()),
            state: snapshot.describe(self.kind.status.as_ref()),
        }
    }
}
