//! What a claim rests on in its root, so that a new state need not void it.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::Want;
use super::claim::{self, Claim, Stated};
use super::object::Subject;
use super::wish::{Voice, Wish};
use crate::digest;
use crate::source::{Instance, Standing};

/// Digests, since the values may be large or secret.
pub struct Footing {
    wants: Vec<Want>,
    wanted: String,
    recorded: String,
}

impl Footing {
    pub fn of(stated: &Stated, state: &Json, voice: Voice<'_>) -> Option<Self> {
        let wanted: Json = stated.requests.iter().map(|(_, wishes)| values(wishes)).collect();
        let compared = stated.requests.iter().flat_map(|(cover, _)| cover.playbook.attributes());
        let identity = stated.kind.identity.iter().filter_map(|(path, _)| path.keys().next());
        let recorded: Vec<_> = compared.chain(identity).map(|name| &state[name]).collect();
        voice.has_config.then(|| Self {
            wants: voice.wants.to_vec(),
            wanted: digest::of(wanted.to_string().as_bytes()),
            recorded: digest::of(json!(recorded).to_string().as_bytes()),
        })
    }
}

/// Without their sources: a value that moves to another line is the same value.
fn values(wishes: &[Wish]) -> Json {
    let value = |wish: &Wish| match wish {
        Wish::Value(it) => json!([it.check.path.to_string(), it.check.wanted, it.sensitive]),
        Wish::Carried(path, value) => {
            json!([path.to_string(), value.as_ref().ok().map(|it| &it.value)])
        }
        Wish::Block { wishes, .. } => values(wishes),
        Wish::Entries(list) => {
            list.entries.iter().map(|entry| json!([entry.key, values(&entry.wishes)])).collect()
        }
    };
    wishes.iter().map(value).collect()
}

impl Subject {
    /// The roots that claim the object.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        self.claims.iter().map(|claim| &*claim.root)
    }

    /// Why a later reading of a root no longer bears out the claims that name it, as a sentence.
    pub fn undercut_by(
        &self,
        by_address: &HashMap<String, Instance>,
        is_named: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let mut own = self.claims.iter().filter(|claim| is_named(&claim.root));
        own.find_map(|claim| {
            let instance = by_address.get(&claim.address);
            let fault = self.check(claim, claim.footing.as_ref()?, instance).err()?;
            Some(format!("{} {fault}.", claim.address))
        })
    }

    fn check(
        &self,
        claim: &Claim,
        then: &Footing,
        instance: Option<&Instance>,
    ) -> Result<(), &'static str> {
        let Some(instance @ Instance { standing: Standing::Created(attributes), .. }) = instance
        else {
            return Err("has been removed, moved or tainted");
        };
        let state = Arc::new(attributes.json().map_err(|_| "can no longer be read from state")?);
        let covers: Vec<_> = claim.requests.iter().map(|(cover, _)| Arc::clone(cover)).collect();
        let voice = Voice { wants: &then.wants, has_config: true };
        let all = claim::stated(instance, &state, &covers, voice)
            .map_err(|_| "can no longer be evaluated")?
            .map_err(|_| "no longer asks for this change")?;
        let stated = all.iter().find(|it| it.kind.name == self.kind.name && it.id == self.id);
        let now = stated.and_then(|stated| Footing::of(stated, &state, voice));
        let now = now.ok_or("now stands for another object")?;
        if now.wanted != then.wanted {
            Err("now wants other values")
        } else if now.recorded != then.recorded {
            Err("now has other values in state")
        } else {
            Ok(())
        }
    }
}
