//! Finds again the objects that a journal names. The journal says which object and what was done
//! to it. Where requests go, and who signs them, still comes from the roots.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value as Json;

use super::claim;
use super::cover::{Covers, covers};
use super::deed::Deed;
use super::key::label;
use super::object::{Claim, Object, Subject};
use super::reversal::Reversal;
use super::secret_names::{SecretNames, is_stand_in, stand_in};
use super::wish::Voice;
use super::{Claimant, Key, Options, Written};
use crate::assumption::Assumptions;
use crate::cloud::Clouds;
use crate::playbook::{Catalog, External, Kind, Path, scalar_text};
use crate::problem::Problem;
use crate::source::{Instance, Root, RootError, Standing};

pub struct Recall<'a> {
    pub roots: &'a [Result<Root, RootError>],
    /// By root and address.
    instances: HashMap<(&'a str, &'a str), &'a Instance>,
    covers: Covers,
    pub(super) external: Vec<External>,
    clouds: &'a Clouds,
    pub(super) options: &'a Options,
}

impl<'a> Recall<'a> {
    pub fn new(
        roots: &'a [Result<Root, RootError>],
        catalog: &Catalog,
        clouds: &'a Clouds,
        options: &'a Options,
    ) -> Self {
        let instances = roots.iter().flatten().flat_map(|root| {
            root.instances.iter().map(|it| ((root.info.name.as_str(), it.address.as_str()), it))
        });
        let (covers, external) = (covers(catalog), catalog.external());
        Self { roots, instances: instances.collect(), covers, external, clouds, options }
    }

    /// The object, with a claim from each of its instances to take the deed back.
    pub async fn object(&self, written: &Written, run: &str) -> Result<Object, Problem> {
        let Written { key, claims: claimants, deed, .. } = written;
        let kind = self.kind(key)?;
        let first = claimants.first().ok_or_else(|| {
            Problem::new("The journal names no resource for it").hint("Restore it from a copy.")
        })?;
        let instance = self.instance(first)?;
        let Standing::Created(attributes) = &instance.standing else {
            return Err(gone(first));
        };
        let state = Arc::new(attributes.json()?);
        let reader = self.clouds.reader(&kind.api, &instance.provider, &state).await?;
        instance.secrets(&state).into_iter().for_each(|secret| reader.conceal(secret));
        if **reader.account() != key.account {
            let message = format!("It was written at {}, under other settings", key.account.origin);
            return Err(Problem::new(message)
                .hint("Use the provider settings and the credentials that the run had."));
        }

        // A picked object has its kind for a type, and no config.
        let voice =
            Voice { wants: &self.options.wants, has_config: instance.resource_type != key.kind };
        let covers = self.covers.get(&instance.resource_type).map_or(&[][..], Vec::as_slice);
        let stored = key.id.as_str().filter(|id| is_stand_in(id));
        let mut recorded = covers.iter().flat_map(|it| claim::recorded_ids(instance, &state, it));
        let id: Json = match stored {
            Some(stored) => {
                recorded.find(|id| stand_in(&label(id)) == stored).ok_or_else(|| gone(first))?
            }
            None => key.id.clone(),
        };
        let stated = claim::stated(instance, &state, covers, voice, |_| Assumptions::default());
        let stated = stated.ok().and_then(Result::ok);
        let stated = stated.iter().flatten().filter(|it| it.kind.name == key.kind && it.id == id);
        let wishes = stated.flat_map(|it| &it.requests).map(|(_, wishes)| wishes.as_slice());
        let reversal = Arc::new(Reversal::new(written, wishes, run));

        let claim = |Claimant { root, address }: &Claimant| Claim {
            root: Arc::clone(root),
            address: address.clone(),
            selected: true,
            requests: Vec::new(),
            reversal: Some(Arc::clone(&reversal)),
            identity: identity(deed),
            footing: None,
        };
        let claims = claimants.iter().map(claim).collect();
        let mut secret_names = SecretNames::of(kind, instance, &state);
        for other in claimants.iter().skip(1).filter_map(|it| self.instance(it).ok()) {
            if let Standing::Created(attributes) = &other.standing {
                secret_names.absorb(SecretNames::of(kind, other, &attributes.json()?));
            }
        }
        secret_names.conceal(&reader);
        // The object keeps the key that the journal knows it by.
        let (kind, stand_in) = (Arc::clone(kind), stored.map(str::to_owned));
        Ok(Object { subject: Subject { kind, id, stand_in, secret_names, claims }, reader })
    }

    pub(super) fn kind(&self, key: &Key) -> Result<&Arc<Kind>, Problem> {
        let cover = self.covers.get(&key.kind).and_then(|covers| covers.first());
        cover.map(|cover| &cover.kind).ok_or_else(|| {
            Problem::new(format!("No playbook has the kind {} any more", key.kind))
                .hint("Use the playbooks that the run had.")
        })
    }

    fn instance(&self, claimant: &Claimant) -> Result<&Instance, Problem> {
        let found = self.instances.get(&(&*claimant.root, claimant.address.as_str())).copied();
        found.ok_or_else(|| {
            let mut errors = self.roots.iter().filter_map(|root| root.as_ref().err());
            let error = errors.find(|error| *error.name == *claimant.root);
            error.map_or_else(|| gone(claimant), |error| error.problem.clone())
        })
    }
}

/// As it was at the write: state may since have learned of an object recreated under that name.
fn identity(deed: &Deed) -> Vec<(Path, String)> {
    let known = deed.identity.iter();
    known.filter_map(|it| Some((it.path.clone(), scalar_text(it.value.as_ref()?)?))).collect()
}

fn gone(Claimant { root, address }: &Claimant) -> Problem {
    Problem::new(format!("{address} is no longer in the config and state of {root}"))
        .hint("Run this from a checkout that has it.")
}
