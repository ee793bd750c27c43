//! The modules that a root calls, each directory parsed once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::shelf::Shelf;
use super::tool::Tool;
use super::{Call, Module, files};
use crate::problem::Problem;
use crate::source::layout::{Layout, clean, shown};
use crate::source::manifest::Manifest;

const DEPTH_LIMIT: usize = 64;
/// Modules that each call the next twice would otherwise never finish loading.
const CALL_LIMIT: usize = 1_000_000;

pub struct Tree {
    pub module: Arc<Module>,
    /// From the root, as `path.module` gives it.
    pub dir: PathBuf,
    /// By call. A module that cannot be read costs only itself.
    pub children: BTreeMap<Arc<str>, Result<Tree, Problem>>,
}

struct Loader<'a> {
    root: &'a Path,
    tool: Tool<'a>,
    shelf: &'a Shelf,
    manifest: Result<Manifest, Problem>,
    parsed: HashMap<PathBuf, Result<Arc<Module>, Problem>>,
    calls: usize,
}

/// A call on the way from the root, and the directory that it stands in.
type Ancestor = (Arc<str>, PathBuf);

impl Tree {
    pub fn load(layout: &Layout, shelf: &Shelf) -> Result<Self, Problem> {
        let manifest = Manifest::read(layout);
        let (root, tool) = (&layout.root, Tool::of(layout));
        let mut loader = Loader { root, tool, shelf, manifest, parsed: HashMap::new(), calls: 0 };
        loader.tree(PathBuf::from("."), &mut Vec::new())
    }

    /// This tree and every readable one inside it.
    pub fn all(&self) -> Vec<&Tree> {
        let inside = self.children.values().flatten().flat_map(Tree::all);
        [self].into_iter().chain(inside).collect()
    }
}

impl Loader<'_> {
    fn tree(&mut self, dir: PathBuf, ancestors: &mut Vec<Ancestor>) -> Result<Tree, Problem> {
        let read = || {
            let path = self.root.join(&dir);
            let files = files::of(&path, &self.tool)?;
            // What lies inside a root, as `terraform init` puts it there, is a copy of its own.
            if dir.starts_with("..") || dir.is_absolute() {
                self.shelf.module(files.into())
            } else {
                Module::parse(&files).map(Arc::new)
            }
        };
        let module = self.parsed.entry(dir.clone()).or_insert_with(read).clone()?;
        let mut children = BTreeMap::new();
        for (name, call) in &module.calls {
            ancestors.push((name.clone(), dir.clone()));
            let child = self
                .locate(call, &dir, ancestors)
                .map_err(|problem| problem.at(call.place.clone()));
            children.insert(name.clone(), child.and_then(|dir| self.tree(dir, ancestors)));
            ancestors.pop();
        }
        Ok(Tree { module, dir, children })
    }

    fn locate(
        &mut self,
        call: &Call,
        from: &Path,
        ancestors: &[Ancestor],
    ) -> Result<PathBuf, Problem> {
        self.calls += 1;
        if ancestors.len() > DEPTH_LIMIT || self.calls > CALL_LIMIT {
            let message = "Modules pass the limit of 64 levels or 1,000,000 calls";
            return Err(Problem::new(message).hint("Flatten or split the root."));
        }
        let names: Vec<&str> = ancestors.iter().map(|(name, _)| &**name).collect();
        let (written, version) = (call.source.clone()?, call.version.clone()?);
        let source = written.replace('\\', "/");
        let is_local = matches!(source.split('/').next(), Some("." | ".."));
        let dir = clean(&match &self.manifest {
            _ if is_local => from.join(source),
            Ok(manifest) => manifest.find(&names, &written, &version)?,
            Err(damaged) => return Err(damaged.clone()),
        });
        let name = names.join(".module.");
        let real = |dir: &Path| self.root.join(dir).canonicalize().ok();
        if real(&dir)
            .is_some_and(|it| ancestors.iter().any(|(_, above)| real(above).as_ref() == Some(&it)))
        {
            return Err(
                Problem::new(format!("module.{name} calls itself")).hint("Check its source.")
            );
        }
        let path = self.root.join(&dir);
        if !path.is_dir() {
            let hint = if is_local { "Check its source." } else { "Run `terraform init`." };
            return Err(
                Problem::new(format!("module.{name} is missing from {}", shown(&path))).hint(hint)
            );
        }
        Ok(if is_local { without_links(self.root, &dir) } else { dir })
    }
}

/// Terraform follows the links to a local module, so `path.module` and `../` start from where it
/// really is. The directory must exist, which rules out a loop of links.
fn without_links(root: &Path, dir: &Path) -> PathBuf {
    dir.components().fold(PathBuf::from("."), |real, part| {
        match root.join(&real).join(part).read_link() {
            Ok(target) => without_links(root, &real.join(target)),
            Err(_) => clean(&real.join(part)),
        }
    })
}
