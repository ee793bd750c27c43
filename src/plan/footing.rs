//! What a claim rests on in its root, so that a new state need not void it.

use serde_json::{Value as Json, json};

use super::Want;
use super::claim::Stated;
use super::wish::{Voice, Wish};
use crate::digest;

/// Digests, since the values may be large or secret.
pub struct Footing {
    pub wants: Vec<Want>,
    pub wanted: String,
    pub recorded: String,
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
