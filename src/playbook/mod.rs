//! Playbooks and kinds: loading, checking, paths and templates.
//!
//! A kind reads one API object as a JSON document and knows how to send changes to it.
//! A playbook maps config attributes to paths in that document.

mod case;
mod catalog;
mod check;
mod expression;
mod field;
mod field_type;
pub mod files;
mod filters;
mod kind;
mod lines;
mod lint;
mod load;
mod path;
mod pattern;
mod profile;
mod reach;
mod request;
mod risk;
mod rule;
mod spec;
pub mod stored_path;
mod strict;
mod syntax;
mod template;
mod until;
mod vocabulary;

pub use case::{Call, Case, Expect, ExpectedChange, Suite};
pub use catalog::Catalog;
pub use expression::{Condition, Vars};
pub use field::{Block, Field, Fields, Group, Node};
pub use field_type::FieldType;
pub use filters::merge;
pub use kind::{Kind, List, Permissions, WriteStep};
pub use load::{Tally, is_blank, review};
pub use path::{Keyed, Path, Selector, Step, scalar_text};
pub use pattern::Pattern;
pub use profile::{CallProfile, External, FieldProfile, Profile, Summary};
pub use risk::Risk;
pub use rule::{Consequence, Rule};
pub use spec::{AffectedProvider, Checked, Playbook};
pub use template::Template;
pub use until::Until;
