//! JSON with what a config needs kept: lines, the order of keys, repeated keys and every digit.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::problem::{Place, Problem};

const DEPTH_LIMIT: usize = 128;

pub struct Node {
    pub shape: Shape,
    pub place: Place,
}

pub type Member = (String, Node);

pub enum Shape {
    Null,
    Bool(bool),
    Number(String),
    String(String),
    Array(Vec<Node>),
    Object(Vec<Member>),
}

impl Node {
    /// An array's elements, nothing for null, and otherwise the value itself.
    pub fn parts(&self) -> &[Node] {
        match &self.shape {
            Shape::Null => &[],
            Shape::Array(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Those of the objects among its parts.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.parts().iter().flat_map(|part| match &part.shape {
            Shape::Object(members) => members.as_slice(),
            _ => &[],
        })
    }
}

pub fn parse(text: &str, file: &str) -> Result<Node, Problem> {
    let line_breaks = text.match_indices('\n').map(|(at, _)| at).collect();
    let source = Source { text, file: file.into(), line_breaks };
    let whole = serde_json::from_str(text);
    source.node(whole.map_err(|error| malformed(Place::line(file, error.line().max(1))))?, 0)
}

/// serde's own message is left out, since it may quote a value.
fn malformed(place: Place) -> Problem {
    Problem::new("The file is not valid JSON").at(place).hint("Fix the syntax there.")
}

struct Source<'a> {
    text: &'a str,
    file: Arc<str>,
    line_breaks: Vec<usize>,
}

impl Source<'_> {
    /// `raw` borrows from the text, so its address tells its line.
    fn node(&self, raw: &RawValue, depth: usize) -> Result<Node, Problem> {
        let written = raw.get();
        let offset = written.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        let line = self.line_breaks.partition_point(|&at| at < offset) + 1;
        let place = Place::line(self.file.clone(), line);
        if depth > DEPTH_LIMIT {
            let problem = Problem::new("The JSON passes the limit of 128 levels");
            return Err(problem.at(place).hint("Flatten it."));
        }
        let refuse = |_| malformed(place.clone());
        let shape = match written.as_bytes().first() {
            Some(b'{') => {
                let members = serde_json::Deserializer::from_str(written).deserialize_map(Members);
                let member = |(key, raw)| Ok((key, self.node(raw, depth + 1)?));
                let members = members.map_err(refuse)?.into_iter().map(member);
                Shape::Object(members.collect::<Result<_, Problem>>()?)
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(written).map_err(refuse)?;
                let items = items.into_iter().map(|raw| self.node(raw, depth + 1));
                Shape::Array(items.collect::<Result<_, _>>()?)
            }
            Some(b'"') => Shape::String(serde_json::from_str(written).map_err(refuse)?),
            Some(b'n') => Shape::Null,
            Some(b't' | b'f') => Shape::Bool(written == "true"),
            _ => Shape::Number(written.to_owned()),
        };
        Ok(Node { shape, place })
    }
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
