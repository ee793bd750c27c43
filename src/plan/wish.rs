//! What one playbook finds stated in one instance's config. Nothing live is needed yet.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value as Json;

use super::Skip;
use super::change::Check;
use crate::playbook::{
    Block, Field, FieldType, Fields, Group, Keyed, Kind, Node, Path, Selector, Step, Vars,
};
use crate::problem::Problem;
use crate::setting::{Data, Setting};
use crate::source::Ignored;

/// Something stated. Paths start at the document's root.
#[derive(Debug)]
pub enum Wish {
    Value(Wanted),
    /// A value that the API never returns. That it is unknown matters only if it must be sent.
    Carried(Path, Result<Json, Problem>),
    Block {
        group: Arc<Group>,
        at: Path,
        wishes: Vec<Wish>,
    },
    Entries(Entries),
}

#[derive(Debug)]
pub struct Wanted {
    pub field: Arc<Field>,
    /// Where the field's own path starts.
    pub base: Path,
    pub check: Check,
    pub source: String,
    pub sensitive: bool,
}

#[derive(Debug)]
pub struct Entries {
    pub group: Arc<Group>,
    pub list: Path,
    pub by: Selector,
    pub within: Path,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Entry {
    pub key: String,
    pub source: String,
    pub wishes: Vec<Wish>,
}

/// Reads wishes out of a config.
pub struct Listener<'a> {
    pub kind: &'a Kind,
    pub ignored: &'a Ignored,
    /// `state`, for the templates of `live` paths.
    pub vars: Vars,
    /// Why the fields that gave no wish gave none.
    pub skip: Skip,
}

/// The same place in the config and in the document.
#[derive(Default)]
pub struct Bases {
    pub config: Path,
    pub live: Path,
}

impl Listener<'_> {
    /// Empty when nothing is stated.
    pub fn wishes(
        &mut self,
        fields: &Fields,
        block: &Setting,
        at: &Bases,
    ) -> Result<Vec<Wish>, Problem> {
        let mut wishes = Vec::new();
        for node in fields.iter() {
            wishes.extend(match node {
                Node::Field(field) if field.carry => self.carried(field, block, at)?,
                Node::Field(field) => self.value(field, block, at)?,
                Node::Group(group) => match &group.config {
                    Block::Single(path) => self.block(group, path, block, at)?,
                    Block::Keyed(keyed) => self.entries(group, keyed, block, at)?,
                },
            });
        }
        if wishes.iter().all(|wish| matches!(wish, Wish::Carried(..))) {
            wishes.clear();
        }
        Ok(wishes)
    }

    fn value(
        &mut self,
        field: &Arc<Field>,
        block: &Setting,
        at: &Bases,
    ) -> Result<Option<Wish>, Problem> {
        let name = at.config.join(&field.config);
        let setting = look_up(block, &field.config);
        if !matches!(setting, Ok(None)) && self.ignored.covers(&name.keys().collect::<Vec<_>>()) {
            return Ok(self.pass(Skip::Ignored));
        }
        refuse_typos(field, block, &name)?;
        let Some(setting) = setting?.filter(|setting| field.removable || !is_null(setting)) else {
            return Ok(None);
        };
        let wanted = want(field, setting)?;
        if let Some(when) = field.when.as_ref().filter(|when| when.reads_only("want"))
            && !when.holds(&Vars::default().with("want", wanted.clone()))?
        {
            return Ok(self.pass(Skip::OutsideGap));
        }
        let check = Check {
            path: self.live_path(field, at)?,
            wanted,
            normalize: field.normalize.clone(),
            is_set: matches!(field.of_type, FieldType::Set(_)),
        };
        Ok(Some(Wish::Value(Wanted {
            field: Arc::clone(field),
            base: at.live.clone(),
            check,
            source: setting.origin.to_string(),
            sensitive: is_sensitive(setting),
        })))
    }

    fn carried(&self, field: &Field, block: &Setting, at: &Bases) -> Result<Option<Wish>, Problem> {
        let setting = look_up(block, &field.config).map(|found| found.filter(|s| !is_null(s)));
        let Some(setting) = setting.transpose() else { return Ok(None) };
        let value = setting.and_then(|setting| want(field, setting));
        Ok(Some(Wish::Carried(self.live_path(field, at)?, value)))
    }

    fn block(
        &mut self,
        group: &Arc<Group>,
        path: &Path,
        block: &Setting,
        at: &Bases,
    ) -> Result<Option<Wish>, Problem> {
        let config = at.config.join(path);
        let Some(inner) = self.open(look_up(block, path), &config)? else { return Ok(None) };
        let live = at.live.join(&group.live.text(&self.vars)?.parse()?);
        let inside = Bases { config, live };
        let wishes = self.wishes(&group.fields, inner, &inside)?;
        let group = Arc::clone(group);
        Ok((!wishes.is_empty()).then_some(Wish::Block { group, at: inside.live, wishes }))
    }

    fn entries(
        &mut self,
        group: &Arc<Group>,
        keyed: &Keyed,
        block: &Setting,
        at: &Bases,
    ) -> Result<Option<Wish>, Problem> {
        let config = at.config.join(&keyed.list);
        let Some(blocks) = self.open(look_up(block, &keyed.list), &config)? else {
            return Ok(None);
        };
        let Keyed { list, key, within } = group.live.text(&self.vars)?.try_into()?;
        let list = at.live.join(&list);
        let by = Selector { key, normalize: group.normalize.clone() };

        let mut entries = Vec::new();
        for (key, entry) in keyed_blocks(blocks, &keyed.key, &by)? {
            let Some(inner) = look_up(entry, &keyed.within)? else { continue };
            // An entry that states nothing needs no key.
            let live = list.entry(&by, key.as_deref().unwrap_or_default()).join(&within);
            let inside = Bases { config: config.join(&keyed.within), live };
            let wishes = self.wishes(&group.fields, inner, &inside)?;
            if !wishes.is_empty() || group.add.is_some() || group.ordered {
                let named = entry.get(&keyed.key)?.unwrap_or(entry);
                entries.push(Entry { key: key?, source: named.origin.to_string(), wishes });
            }
        }
        let group = Arc::clone(group);
        Ok((!entries.is_empty()).then_some(Wish::Entries(Entries {
            group,
            list,
            by,
            within,
            entries,
        })))
    }

    /// A block to look into, unless it is omitted or wholly under `ignore_changes`.
    pub fn open<'s>(
        &mut self,
        block: Result<Option<&'s Setting>, Problem>,
        name: &Path,
    ) -> Result<Option<&'s Setting>, Problem> {
        let name: Vec<&str> = name.keys().collect();
        let is_above =
            |ignored: &Vec<String>| name.get(..ignored.len()).is_some_and(|n| n == ignored);
        if !matches!(block, Ok(None)) && self.ignored.paths.iter().any(is_above) {
            return Ok(self.pass(Skip::Ignored));
        }
        block
    }

    fn live_path(&self, field: &Field, at: &Bases) -> Result<Path, Problem> {
        let path = at.live.join(&field.live.text(&self.vars)?.parse()?);
        self.kind.check_field(&path)?;
        Ok(path)
    }

    fn pass<T>(&mut self, skip: Skip) -> Option<T> {
        self.skip = self.skip.max(skip);
        None
    }
}

fn refuse_typos(field: &Field, block: &Setting, name: &Path) -> Result<(), Problem> {
    for typo in &field.typos {
        if let Some(setting) = look_up(block, typo)? {
            return Err(setting
                .problem(format!("{typo} is not an attribute of this resource"))
                .hint(format!("Its real name is {name}.")));
        }
    }
    Ok(())
}

fn want(field: &Field, setting: &Setting) -> Result<Json, Problem> {
    if is_null(setting) {
        return Ok(Json::Null);
    }
    let converted = field.of_type.convert(setting)?;
    match &field.value {
        Some(value) => value.apply(&converted),
        None => Ok(converted),
    }
}

/// The setting at a path. `None` means provably omitted, which nothing doubtful can prove.
pub fn look_up<'a>(mut setting: &'a Setting, path: &Path) -> Result<Option<&'a Setting>, Problem> {
    for step in path.steps() {
        let next = match step {
            Step::Key(key) => trusted(setting)?.get(key)?,
            Step::Entry(by, wanted) => {
                let mut found = None;
                for (key, block) in keyed_blocks(setting, &by.key, by)? {
                    found = found.or((key? == *wanted).then_some(block));
                }
                found
            }
        };
        let Some(next) = next else { return Ok(None) };
        setting = next;
    }
    trusted(setting).map(Some)
}

fn trusted(setting: &Setting) -> Result<&Setting, Problem> {
    let single = match &setting.data {
        Data::List(blocks) if blocks.len() == 1 => blocks.first(),
        _ => None,
    };
    match [Some(setting), single].into_iter().flatten().find_map(|s| s.marks.doubt.as_deref()) {
        Some(doubt) => Err(doubt.clone()),
        None => Ok(setting),
    }
}

type KeyedBlock<'a> = (Result<String, Problem>, &'a Setting);

/// Each block with its key, spelt as `by` spells it.
pub fn keyed_blocks<'a>(
    blocks: &'a Setting,
    key: &str,
    by: &Selector,
) -> Result<Vec<KeyedBlock<'a>>, Problem> {
    let blocks = match &trusted(blocks)?.data {
        Data::List(blocks) => blocks.as_slice(),
        Data::Null => &[],
        _ => std::slice::from_ref(blocks),
    };
    let keyed: Vec<_> = blocks.iter().map(|block| (key_of(block, key, by), block)).collect();
    let mut seen = BTreeSet::new();
    for (key, block) in &keyed {
        if let Ok(key) = key
            && !seen.insert(key)
        {
            return Err(Problem { place: block.problem("").place, ..by.repeated(key) });
        }
    }
    Ok(keyed)
}

fn key_of(block: &Setting, key: &str, by: &Selector) -> Result<String, Problem> {
    let value = match block.get(key)?.filter(|setting| !is_null(setting)) {
        // The key would be shown as part of a path.
        Some(setting) if setting.marks.sensitive => {
            return Err(setting
                .problem(format!("{key} is sensitive"))
                .hint("Wrap it in nonsensitive()."));
        }
        Some(setting) => FieldType::String.convert(setting)?,
        None => Json::Null,
    };
    by.spell(&value)?
        .ok_or_else(|| block.problem(format!("A block has no {key}")).hint("Give it one."))
}

fn is_null(setting: &Setting) -> bool {
    matches!(setting.data, Data::Null)
}

fn is_sensitive(setting: &Setting) -> bool {
    setting.marks.sensitive
        || match &setting.data {
            Data::List(items) => items.iter().any(is_sensitive),
            Data::Map(map) => map.values().any(is_sensitive),
            _ => false,
        }
}
