//! What no case has made true. A condition with a typo inside `at` never is.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::playbook::{Catalog, Condition, Fields, Kind, Node, Rule, Suite};

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Untried {
    /// A playbook's id or a kind's name.
    pub of: String,
    pub what: String,
}

/// Whether each thing was tried, by its description. Copies made with a YAML anchor count as one.
#[derive(Default)]
struct Tally(BTreeMap<String, bool>);

/// Of the playbooks and kinds that the suite's files define, once its cases have been played.
pub fn all(catalog: &Catalog, suite: &Suite) -> Vec<Untried> {
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for (playbook, kind) in catalog.all() {
        if suite.playbooks.contains(&playbook.id) {
            let tally = tallies.entry(&playbook.id).or_default();
            if suite.cases.iter().any(|(_, case)| case.playbook == playbook.id) {
                tally.fields(&playbook.fields);
                tally.rules(&playbook.rules);
            } else {
                tally.add("the whole playbook, which has no case".to_owned(), false);
            }
        }
        if suite.kinds.contains(&kind.name) {
            tallies.entry(&kind.name).or_default().kind(kind);
        }
    }
    let untried = tallies.into_iter().flat_map(|(of, tally)| {
        let untried = tally.0.into_iter().filter(|(_, tried)| !tried);
        untried.map(move |(what, _)| Untried { of: of.to_owned(), what })
    });
    untried.collect()
}

impl Tally {
    fn add(&mut self, what: String, tried: bool) {
        *self.0.entry(what).or_default() |= tried;
    }

    fn condition(&mut self, key: &str, condition: Option<&Condition>) {
        condition.into_iter().for_each(|it| self.add(format!("{key}: {it}"), it.has_held()));
    }

    fn rules(&mut self, rules: &[Rule]) {
        rules.iter().for_each(|rule| self.add(format!("the rule {rule}"), rule.has_applied()));
    }

    fn fields(&mut self, fields: &Fields) {
        for node in fields.iter() {
            match node {
                Node::Field(field) => {
                    self.condition(&format!("{}, when", field.config), field.when.as_ref());
                    self.rules(&field.rules);
                }
                Node::Group(group) => {
                    self.fields(&group.fields);
                    self.rules(&group.rules);
                }
            }
        }
    }

    fn kind(&mut self, kind: &Kind) {
        self.condition("busy", kind.busy.as_ref());
        self.rules(&kind.rules);
        for (number, step) in (1..).zip(&kind.write) {
            self.condition(&format!("write {number}, when"), step.when.as_ref());
            self.condition(
                &format!("write {number}, until"),
                step.until.as_ref().map(|it| &it.condition),
            );
        }
    }
}
