//! How blocks are read, whichever syntax they came from.

use crate::hcl::{Attribute, Block, Body, Expr, Value};
use crate::problem::{Place, Problem};

/// A body's attributes, and its blocks read as the maps that they are in Terraform 0.11.
pub fn arguments(body: &Body) -> impl Iterator<Item = Attribute> {
    let maps = body.blocks.iter().map(|block| {
        let entries: Vec<Attribute> = arguments(&block.body).collect();
        let entries = entries
            .into_iter()
            .map(|entry| (Expr::literal(Value::string(entry.name), entry.place), entry.expr));
        let expr = Expr::object(entries.collect(), block.place.clone());
        Attribute { name: block.kind.clone(), expr, place: block.place.clone() }
    });
    body.attributes.iter().cloned().chain(maps)
}

/// The type of the blocks that a static or dynamic block makes.
pub fn block_type(block: &Block) -> &str {
    block.labels.first().filter(|_| block.kind == "dynamic").unwrap_or(&block.kind)
}

/// For config that Terraform would refuse too.
pub fn invalid(message: &str, place: &Place) -> Problem {
    Problem::new(message).at(place.clone()).hint("Run `terraform validate`.")
}
