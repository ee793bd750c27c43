//! Marks each variable with the reasons why Terraform may have been given another value.
//!
//! State records no variables, so a forgotten flag would turn into repairs that read back
//! perfectly. Most reasons are assumptions, which state or the user can confirm. A default that
//! was very likely overridden is in doubt, and is not compared at all.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::nearby::{Search, find_in_scripts};
use super::script::Script;
use super::source::Source;
use super::unloaded::Unloaded;
use crate::assumption::{Assumption, Assumptions};
use crate::hcl::Value;
use crate::problem::Problem;
use crate::setting::Marks;
use crate::source::checkout::Checkout;
use crate::source::config::Variable;
use crate::source::layout::is_automatic_variable_file;

const NAMED_FILES: usize = 3;

/// What is known of how one root is deployed.
pub struct Suspicion<'a> {
    pub dir: &'a Path,
    pub checkout: &'a Checkout<'a>,
    pub searches: &'a [Arc<Search>],
    pub loaded: &'a [PathBuf],
    pub unloaded: &'a [Unloaded],
    pub names_a_file: bool,
    pub trusts_defaults: bool,
    pub is_hcp: bool,
}

/// One variable, as it stands.
#[derive(Clone, Copy)]
pub struct Suspect<'a> {
    pub name: &'a str,
    pub variable: &'a Variable,
    pub value: &'a Value,
    pub source: Source,
}

impl Suspicion<'_> {
    pub fn marks(&self, suspect: Suspect<'_>) -> Marks {
        let reasons = [self.default(suspect), self.hcp(suspect), self.script(suspect)];
        let reasons = reasons.into_iter().flatten().map(Assumptions::one);
        let assumptions = reasons.chain([self.contradiction(suspect), self.outdated(suspect)]);
        let doubt = self.doubt(suspect).map(|it| Arc::new(it.at(suspect.variable.place.clone())));
        Marks { doubt, assumptions: assumptions.collect(), ..Marks::default() }
    }

    fn doubt(&self, Suspect { name, value, source, .. }: Suspect<'_>) -> Option<Problem> {
        if source != Source::Default || self.trusts_defaults {
            return None;
        }
        if self.is_hcp {
            let message = format!("var.{name} is at its default, but HCP Terraform may set it");
            let hint =
                "Give its value with --var, --var-file or --tf-plan, or pass --trust-defaults.";
            return Some(Problem::new(message).hint(hint));
        }
        let mut files = self.unloaded.iter().filter(|it| it.is_for_root && !self.names_a_file);
        let file = &files.find(|file| file.sets_otherwise(name, value))?.name;
        let message = format!("var.{name} is at its default, but {file} sets it otherwise");
        Some(
            Problem::new(message)
                .hint("Pass the --var-file that Terraform is given, --var or --tf-plan."),
        )
    }

    fn default(&self, Suspect { name, source, .. }: Suspect<'_>) -> Option<String> {
        (source == Source::Default && !self.trusts_defaults).then(|| {
            format!(
                "It rests on the default of var.{name}, which a pipeline may set. \
                 Pass --var, --tf-plan or --trust-defaults."
            )
        })
    }

    /// A workspace's variables override every file that Terraform loads by itself.
    fn hcp(&self, Suspect { name, source, .. }: Suspect<'_>) -> Option<String> {
        (source == Source::Automatic && self.is_hcp && !self.trusts_defaults).then(|| {
            format!(
                "It rests on var.{name}, which the HCP Terraform workspace may set. \
                 Pass --var, --var-file, --tf-plan or --trust-defaults."
            )
        })
    }

    fn contradiction(&self, Suspect { name, value, source, .. }: Suspect<'_>) -> Assumptions {
        const CURE: &str = "Pass the --var-file that Terraform is given, --var or --tf-plan.";
        let otherwise = self.unloaded.iter().filter(|file| file.sets_otherwise(name, value));
        if source == Source::NamedFile {
            let assumption = |Unloaded { name: file, .. }: &Unloaded| {
                let reason = format!(
                    "{file} sets var.{name} otherwise, and state agrees with that file, which was \
                     not loaded. {CURE}"
                );
                Arc::new(Assumption { reason, if_state_fits: Some(Arc::clone(file)) })
            };
            return otherwise.map(assumption).collect();
        }
        let unreadable = self.unloaded.iter().filter(|file| file.values.is_none());
        let reasons = [
            some_of(otherwise).map(|files| {
                format!(
                    "var.{name} is set otherwise in {files}, which tfmend was not given. {CURE}"
                )
            }),
            some_of(unreadable).map(|files| {
                format!("var.{name} may be set otherwise in {files}, which cannot be read. {CURE}")
            }),
        ];
        reasons.into_iter().flatten().map(Assumptions::one).collect()
    }

    fn script(&self, Suspect { name, source, .. }: Suspect<'_>) -> Option<String> {
        let find = |line: &dyn Fn(&Script) -> Option<usize>| {
            find_in_scripts(self.searches, self.dir, self.checkout, line)
        };
        // A named file stands in for what a script passes, unless that overrides the script's own.
        let passing = find(&|script| match source {
            Source::NamedFile => script.overrides_its_files(name),
            _ => script.passes(name),
        });
        if let Some(place) = passing {
            return Some(format!(
                "{place} passes var.{name} to Terraform. Pass --var or --tf-plan."
            ));
        }
        let place = find(&|script| self.unseen_file(script)).filter(|_| !self.names_a_file)?;
        Some(format!(
            "{place} gives Terraform a variable file that tfmend has not seen, and that may set \
             var.{name}. Pass that --var-file, --var or --tf-plan."
        ))
    }

    /// The line where a script of this root passes a file that no search would find, such as one
    /// that Git ignores.
    fn unseen_file(&self, script: &Script) -> Option<usize> {
        let found = || self.searches.iter().flat_map(|search| &search.files);
        let names = || found().filter_map(|file| file.path.file_name());
        let unseen = script.files.iter().find(|it| !names().any(|name| it.name.is_match(name)))?;
        let own = &self.searches.first()?.dir;
        let is_named =
            || own.file_name().is_some_and(|it| script.text.contains(&*it.to_string_lossy()));
        (script.path.starts_with(own) || is_named()).then_some(unseen.line)
    }

    /// Any variable file may have come to set it, and so may one that is not here yet.
    fn outdated(&self, Suspect { variable, source, .. }: Suspect<'_>) -> Assumptions {
        let is_named = source == Source::NamedFile;
        let is_automatic = |path: &&PathBuf| {
            path.file_name().is_some_and(|it| is_automatic_variable_file(&it.to_string_lossy()))
        };
        let files = self.loaded.iter().filter(|path| !(is_named && is_automatic(path)));
        let files = files.map(|path| self.checkout.outdated(&path.to_string_lossy()));
        let new =
            (!is_named).then(|| self.checkout.outdated_in(self.dir, is_automatic_variable_file));
        files.chain(new).chain([self.checkout.outdated(&variable.place.file)]).collect()
    }
}

fn some_of<'a>(mut files: impl Iterator<Item = &'a Unloaded>) -> Option<String> {
    let named: Vec<&str> = files.by_ref().take(NAMED_FILES).map(|file| &*file.name).collect();
    match files.count() {
        _ if named.is_empty() => None,
        0 => Some(named.join(", ")),
        more => Some(format!("{} and {more} more", named.join(", "))),
    }
}
