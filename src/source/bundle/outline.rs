//! The little that must be known of a bundle before its CLI is run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::problem::Problem;
use crate::source::glob;
use crate::source::layout::{FILE_LIMIT, shown};
use crate::{text, yaml};

/// The names that the root file and the files it includes declare.
#[derive(Default)]
pub struct Outline {
    pub targets: BTreeSet<String>,
    pub variables: BTreeSet<String>,
}

type Names = Option<BTreeMap<String, IgnoredAny>>;

#[derive(Default, Deserialize)]
struct File {
    include: Option<Vec<String>>,
    targets: Names,
    /// The former name of `targets`.
    environments: Names,
    variables: Names,
}

impl Outline {
    pub fn read(dir: &Path, root_file: &Path) -> Result<Self, Problem> {
        let mut outline = Self::default();
        // Only the root file may include others.
        for pattern in outline.add(root_file)? {
            for path in glob::expand(dir, &pattern)?.iter().map(|found| dir.join(found)) {
                if path.is_file() {
                    outline.add(&path)?;
                }
            }
        }
        Ok(outline)
    }

    /// Returns the file's `include` patterns.
    fn add(&mut self, path: &Path) -> Result<Vec<String>, Problem> {
        let file: Option<File> = yaml::parse(&text::read(path, FILE_LIMIT)?, &shown(path))
            .map_err(|it| it.hint("Correct it, or name a saved bundle summary as the root."))?;
        let File { include, targets, environments, variables } = file.unwrap_or_default();
        let names = |names: Names| names.unwrap_or_default().into_keys();
        self.targets.extend(names(targets).chain(names(environments)));
        self.variables.extend(names(variables));
        Ok(include.unwrap_or_default())
    }
}
