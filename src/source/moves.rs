//! Follows `moved` blocks that Terraform has not applied yet, in our copy of state.
//!
//! An object whose move is blocked or ambiguous stays where it is, and so is reported as unknown.

use std::collections::{HashMap, HashSet};

use super::address::{Address, Key, ModulePath};
use super::config::{Move, Tree};
use super::state::State;

/// The whole address of an instance.
type Object = (Address, Key);

/// Where an object starts and ends.
pub type Journey = (Object, Object);

/// A block, and how many module calls lie above the module that holds it.
type Placed<'a> = (&'a Move, usize);

pub fn follow(tree: &Tree, state: &mut State) -> Vec<Journey> {
    if tree.all().iter().all(|tree| tree.module.moves.is_empty()) {
        return Vec::new();
    }
    let journeys = journeys(tree, state);
    for (from, (address, key)) in journeys.iter().cloned() {
        let entry = state.resources.get_mut(&from.0).and_then(|entries| entries.remove(&from.1));
        state.resources.entry(address).or_default().extend(entry.map(|entry| (key, entry)));
    }
    state.resources.retain(|_, entries| !entries.is_empty());
    let named = state.resources.keys().filter(|address| is_named(tree, address));
    state.moved = named.chain(journeys.iter().map(|(_, (end, _))| end)).cloned().collect();
    journeys
}

/// Whether either end of some block is this resource, or an instance of it.
fn is_named(tree: &Tree, address: &Address) -> bool {
    trees_above(tree, &address.module).enumerate().any(|(depth, tree)| {
        let below = address.module.steps().get(depth..).unwrap_or_default();
        let mut ends = tree.module.moves.iter().flat_map(|block| [&block.from, &block.to]);
        ends.any(|end| {
            end.modules == below
                && end.resource.as_ref().is_some_and(|(name, _)| *name == address.resource)
        })
    })
}

/// From the root module down to the one at `path`.
fn trees_above<'a>(root: &'a Tree, path: &ModulePath) -> impl Iterator<Item = &'a Tree> {
    let mut calls = path.steps().iter();
    let child = move |tree: &&'a Tree| tree.children.get(&calls.next()?.0)?.as_ref().ok();
    std::iter::successors(Some(root), child)
}

/// No end is another's start or end.
fn journeys(tree: &Tree, state: &State) -> Vec<Journey> {
    let modules = state.resources.keys().map(|address| &address.module).collect();
    let mover = Mover { tree, state, modules };
    let mut arrivals = HashMap::<Object, Vec<Object>>::new();
    for (address, entries) in &state.resources {
        for start in entries.keys().map(|key| (address.clone(), key.clone())) {
            let end = mover.destination(&start);
            if end != start {
                arrivals.entry(end).or_default().push(start);
            }
        }
    }
    let alone = |(end, starts)| <[Object; 1]>::try_from(starts).ok().map(|[start]| (start, end));
    arrivals.into_iter().filter_map(alone).collect()
}

struct Mover<'a> {
    tree: &'a Tree,
    state: &'a State,
    /// The module instances that have resources in state.
    modules: HashSet<&'a ModulePath>,
}

impl<'a> Mover<'a> {
    /// Each block acts once, so a cycle ends. The block that names the object most exactly goes
    /// first, as a resource must leave its module before the module is renamed.
    fn destination(&self, start: &Object) -> Object {
        let mut object = start.clone();
        let mut used = HashSet::new();
        loop {
            let blocks = self.blocks_above(&object.0.module).into_iter();
            let next = blocks
                .filter(|&(block, depth)| !used.contains(&(std::ptr::from_ref(block), depth)))
                .filter_map(|placed| Some((placed, moved(placed, &object)?)))
                .max_by_key(|&(placed, _)| exactness(placed));
            let Some(((block, depth), next)) = next else { return object };
            used.insert((std::ptr::from_ref(block), depth));
            if next == *start || !self.is_taken(block, &next) {
                object = next;
            }
        }
    }

    fn blocks_above(&self, path: &ModulePath) -> Vec<Placed<'a>> {
        let trees = trees_above(self.tree, path).enumerate();
        let blocks = trees.flat_map(|(depth, tree)| {
            let blocks = tree.module.moves.iter().filter(|block| can_apply(tree, block));
            blocks.map(move |block| (block, depth))
        });
        blocks.collect()
    }

    /// Terraform moves nothing onto what state already has.
    fn is_taken(&self, block: &Move, (address, key): &Object) -> bool {
        match self.state.resources.get(address) {
            _ if block.from.resource.is_none() => self.modules.contains(&address.module),
            Some(entries) => block.takes_every_instance() || entries.contains_key(key),
            None => false,
        }
    }
}

/// Terraform refuses to move what is still declared, and only a provider can change a type.
fn can_apply(tree: &Tree, block: &Move) -> bool {
    let Move { from, to } = block;
    let mut calls = from.modules.iter();
    let holder = calls.try_fold(tree, |tree, (name, _)| tree.children.get(name)?.as_ref().ok());
    let is_declared = match (&from.resource, &to.resource) {
        (Some((old, _)), Some((new, _))) if old.resource_type != new.resource_type => return false,
        (Some((old, _)), _) => holder.is_some_and(|tree| tree.module.resources.contains_key(old)),
        (None, _) => holder.is_some(),
    };
    // Under a key, whether it is still declared depends on count or for_each, so pairing checks.
    let mut modules = from.modules.iter().chain(&to.modules);
    let has_keys = !block.takes_every_instance() || modules.any(|(_, key)| *key != Key::Single);
    has_keys || !is_declared
}

fn exactness((block, depth): Placed<'_>) -> (bool, usize, bool) {
    let from = &block.from;
    (from.resource.is_some(), depth + from.modules.len(), !block.takes_every_instance())
}

/// Where one block takes an object, if it names it.
fn moved((block, depth): Placed<'_>, (address, key): &Object) -> Option<Object> {
    let (above, inside) = address.module.steps().split_at_checked(depth)?;
    let (named, below) = inside.split_at_checked(block.from.modules.len())?;
    let every = block.takes_every_instance();
    let (mut from, mut to) = (block.from.modules.clone(), block.to.modules.clone());
    let (resource, key) = match (&block.from.resource, &block.to.resource) {
        (Some((old, old_key)), Some((new, new_key))) => {
            let is_named = below.is_empty() && *old == address.resource;
            let key = if every { key } else { (key == old_key).then_some(new_key)? };
            is_named.then_some((new, key))?
        }
        _ => {
            if every {
                let (_, own) = named.last()?;
                (from.last_mut()?.1, to.last_mut()?.1) = (own.clone(), own.clone());
            }
            (&address.resource, key)
        }
    };
    (named == from).then(|| {
        let module = above.iter().chain(&to).chain(below).cloned().collect();
        (Address { module, resource: resource.clone() }, key.clone())
    })
}
