//! The playbooks of a run, each joined to its kind.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;

use super::files::{self, File};
use super::{Kind, Playbook};
use crate::problem::{Place, Problem};
use crate::text::MIB;
use crate::{digest, yaml};

#[derive(Clone, Debug)]
pub struct Catalog {
    /// In the order of their ids.
    entries: Vec<(Arc<Playbook>, Arc<Kind>)>,
    /// The ids of those in use. None means all.
    chosen: Vec<String>,
}

impl Catalog {
    pub fn builtin() -> Result<Self, Problem> {
        Self::replacing(&[])
    }

    /// The built-ins and these files, whose playbooks and kinds replace those of the same id.
    pub fn replacing(files: &[File]) -> Result<Self, Problem> {
        Self::of_layers(&[&files::built_in(), files])
    }

    /// Reads files, given as name and text.
    #[cfg(test)]
    pub fn parse<'a>(files: impl IntoIterator<Item = (String, &'a str)>) -> Result<Self, Problem> {
        let files = files.into_iter().map(|(name, text)| File { name, text: text.to_owned() });
        Self::of_layers(&[&files.collect::<Vec<_>>()])
    }

    fn of_layers(layers: &[&[File]]) -> Result<Self, Problem> {
        let (mut all_kinds, mut all_playbooks) = (BTreeMap::new(), BTreeMap::new());
        for files in layers {
            let mut kinds = BTreeMap::new();
            let mut playbooks = BTreeMap::new();
            for File { name, text } in *files {
                let here = |problem: Problem| problem.at(Place::file(name));
                if text.len() as u64 > MIB {
                    return Err(here(
                        Problem::new("The file passes the limit of 1 MiB").hint("Split it."),
                    ));
                }
                for document in yaml::documents(text) {
                    let mut outline: Json = yaml::parse(&document, name)?;
                    outline.sort_all_objects();
                    if outline.get("api").is_some() {
                        let kind: Kind = yaml::parse(&document, name)?;
                        kind.check().map_err(here)?;
                        define(&mut kinds, kind.name.clone(), (Arc::new(kind), outline))
                            .map_err(here)?;
                    } else if !outline.is_null() && outline.get("test").is_none() {
                        let playbook: Playbook = yaml::parse(&document, name)?;
                        define(
                            &mut playbooks,
                            playbook.id.clone(),
                            (playbook, outline, name.clone()),
                        )
                        .map_err(here)?;
                    }
                }
            }
            all_kinds.extend(kinds);
            all_playbooks.extend(playbooks);
        }
        let (kinds, playbooks) = (all_kinds, all_playbooks);
        let join = |(mut playbook, outline, file): (Playbook, Json, String)| {
            let here = |problem: Problem| problem.at(Place::file(&file));
            let (kind, kind_outline) = kinds
                .get(&playbook.kind)
                .ok_or_else(|| here(no_such("kind", &playbook.kind, kinds.keys())))?;
            playbook.check(kind).map_err(here)?;
            playbook.digest = digest::of(format!("[{outline},{kind_outline}]"));
            Ok((Arc::new(playbook), Arc::clone(kind)))
        };
        let entries = playbooks.into_values().map(join).collect::<Result<_, Problem>>()?;
        Ok(Self { entries, chosen: Vec::new() })
    }

    /// Only the playbooks with these ids, or all of them if there are none.
    pub fn select(&self, ids: &[String]) -> Result<Self, Problem> {
        let known = || self.entries().map(|(playbook, _)| &playbook.id);
        if let Some(id) = ids.iter().find(|id| !known().any(|known| known == *id)) {
            return Err(no_such("playbook", id, known()));
        }
        Ok(Self { chosen: ids.to_vec(), ..self.clone() })
    }

    pub fn entries(&self) -> impl Iterator<Item = &(Arc<Playbook>, Arc<Kind>)> {
        self.all().filter(|(it, _)| self.chosen.is_empty() || self.chosen.contains(&it.id))
    }

    /// Those that [`Self::select`] left out too.
    pub fn all(&self) -> impl Iterator<Item = &(Arc<Playbook>, Arc<Kind>)> {
        self.entries.iter()
    }
}

fn define<T>(defined: &mut BTreeMap<String, T>, id: String, value: T) -> Result<(), Problem> {
    let twice = Problem::new(format!("{id} is defined twice")).hint("Rename one of them.");
    defined.insert(id, value).map_or(Ok(()), |_| Err(twice))
}

fn no_such<'a>(what: &str, id: &str, known: impl Iterator<Item = &'a String>) -> Problem {
    let problem = Problem::new(format!("There is no {what} {id:?}"));
    match known.min_by_key(|known| strsim::levenshtein(id, known)) {
        Some(nearest) => problem.hint(format!("The nearest is {nearest}.")),
        None => problem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOUND: &str = "
format: 1
id: p
title: t
about: a
resource: r
kind: k
fields: [{ config: size, type: number }]
---
format: 1
kind: k
api: { cloud: databricks }
id: '{{ state.id }}'
read: { get: /x }
secret: [password]
write: [{ post: /x }]
";

    #[test]
    fn a_slip_in_a_playbook_is_refused_with_its_cause() {
        assert_eq!(Catalog::parse([("p.yaml".into(), SOUND)]).unwrap().entries().count(), 1);
        for (from, to, cause) in [
            ("secret:", "secrets:", "secrets"),
            ("type: number", "type: number, wehn: x", "wehn"),
            ("type: number", "type: number, when: 'want =='", "Cannot evaluate"),
            ("type: number", "type: number, ordered: true", "has no `ordered`"),
            ("config: size", "config: password", "read-only or secret"),
            ("{ get: /x }", "{ post: /x }", "must not be able to change"),
            ("{ post: /x }", "{ delete: /x }", "delete"),
            ("{ post: /x }", "{ post: /x, untill: x }", "untill"),
            ("{ post: /x }", "{ post: /x, headers: { Authorization: x } }", "uthorization"),
            ("kind: k\nfields", "kind: j\nfields", "no kind \"j\""),
            ("format: 1\nid", "format: 2\nid", "format 1, not 2"),
        ] {
            let text = SOUND.replace(from, to);
            let problem = Catalog::parse([("p.yaml".into(), &*text)]).unwrap_err().to_string();
            assert!(problem.contains(cause) && problem.contains("p.yaml"), "{to}: {problem}");
        }
    }

    #[test]
    fn a_digest_follows_what_a_playbook_and_its_kind_say_and_not_their_layout() {
        let digest = |text: &str| {
            Catalog::parse([("p.yaml".into(), text)]).unwrap().entries[0].0.digest.clone()
        };
        let sound = SOUND.replace("about: a", "about: |\n  a\n  b");
        for (text, is_same) in [
            (sound.replace('\n', "\r\n"), true),
            (format!("\u{feff}{}", sound.trim_start()), true),
            (sound.replace("id: p\ntitle: t", "title: 't' # why\n\nid: p"), true),
            (sound.replace("type: number", "type: string"), false),
            (sound.replace("post: /x", "post: /y"), false),
        ] {
            assert_eq!(digest(&text) == digest(&sound), is_same, "{text}");
        }
    }

    #[test]
    fn a_playbook_over_a_limit_is_refused_with_the_limit() {
        let doubling = |at| format!("a{}: &a{0} [*a{at}, *a{at}]\n", at + 1);
        for (text, limit) in [
            (format!("{SOUND}#{}", "x".repeat(1 << 20)), "1 MiB"),
            (format!("[{}]", "0,".repeat(100_000)), "100,000 nodes"),
            (format!("a0: &a0 x\n{}", (0..30).map(doubling).collect::<String>()), "100,000 nodes"),
            ("[".repeat(130) + &"]".repeat(130), "128 levels"),
        ] {
            let parse = move || Catalog::parse([("p.yaml".into(), &*text)]).unwrap_err();
            let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(parse);
            let problem = thread.unwrap().join().unwrap().to_string();
            assert!(problem.contains(limit) && problem.contains("p.yaml"), "{problem}");
        }
    }

    #[test]
    fn an_id_may_be_defined_once() {
        let problem = Catalog::parse([("a".into(), SOUND), ("b".into(), SOUND)]).unwrap_err();
        assert_eq!(problem.to_string(), "p is defined twice (b). Rename one of them.");
    }
}
