//! Loads roots, several at a time, and refuses those that would give an empty or wrong answer.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use super::address::Mode;
use super::config::{ProviderName, Tree, parse_hcl, without_host};
use super::eval::Context;
use super::layout::{Layout, shown};
use super::root::Purpose;
use super::state::State;
use super::variables::{self, Repositories, split_assignment};
use super::{Demand, Inputs, Root, RootError, RootInfo, VariableInput, backend, pairing};
use crate::hcl;
use crate::problem::{Place, Problem};

const ROOT_LIMIT: usize = 10_000;

/// One result for each path, in order. No paths means the current directory. It blocks.
pub fn load(paths: &[PathBuf], inputs: &Inputs, demand: &Demand) -> Vec<Result<Root, RootError>> {
    let here = [PathBuf::from(".")];
    let paths = if paths.is_empty() { &here } else { paths };
    let results = Loader::new(inputs, Purpose { demand, everything: false }).load_all(paths);
    paths.iter().zip(results).map(|(path, result)| named(path, result)).collect()
}

/// Every attribute of every managed resource, with or without state. Of `demand`, only the gaps
/// count. It blocks.
pub fn inspect(path: &Path, inputs: &Inputs, demand: &Demand) -> Result<Root, RootError> {
    let mut results =
        Loader::new(inputs, Purpose { demand, everything: true }).load_all(&[path.to_owned()]);
    named(path, results.pop().unwrap_or_else(|| Err(not_loaded())))
}

fn named(path: &Path, result: Result<Root, Problem>) -> Result<Root, RootError> {
    result.map_err(|problem| RootError { name: shown(path), problem })
}

fn not_loaded() -> Problem {
    Problem::new("No thread could be run to read this root")
        .hint("Check the limits on memory and threads.")
}

struct Loader<'a> {
    inputs: &'a Inputs,
    purpose: Purpose<'a>,
    repositories: Repositories,
    declared: Mutex<Declared>,
}

/// What the roots declare between them. A flag may be meant for only some.
#[derive(Default)]
struct Declared {
    variables: BTreeSet<String>,
    providers: BTreeSet<ProviderName>,
}

impl<'a> Loader<'a> {
    fn new(inputs: &'a Inputs, purpose: Purpose<'a>) -> Self {
        Self { inputs, purpose, repositories: Repositories::default(), declared: Mutex::default() }
    }

    fn load_all(&self, paths: &[PathBuf]) -> Vec<Result<Root, Problem>> {
        let refusal = if paths.len() > ROOT_LIMIT {
            Problem::new("The run passes the limit of 10,000 roots").hint("Split it.")
        } else if paths.len() > 1 && self.inputs.state.is_some() {
            Problem::new("--state takes one root only").hint("Run each root on its own.")
        } else {
            let results = self.load_on_threads(paths);
            let flags = self.check_flags();
            return results
                .into_iter()
                .map(|result| result.and_then(|root| flags.clone().map(|()| root)))
                .collect();
        };
        vec![Err(refusal); paths.len()]
    }

    /// Evaluation recurses further than the caller's stack may allow.
    fn load_on_threads(&self, paths: &[PathBuf]) -> Vec<Result<Root, Problem>> {
        let jobs: Vec<_> = paths.iter().map(|path| (path, OnceLock::new())).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((path, result)) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                result.get_or_init(|| self.load_root(path));
            }
        };
        thread::scope(|scope| {
            for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(paths.len()) {
                if let Err(error) =
                    thread::Builder::new().stack_size(hcl::STACK_SIZE).spawn_scoped(scope, work)
                {
                    log::debug!("cannot start a thread: {error}");
                }
            }
        });
        jobs.into_iter()
            .map(|(_, result)| result.into_inner().unwrap_or_else(|| Err(not_loaded())))
            .collect()
    }

    fn load_root(&self, path: &Path) -> Result<Root, Problem> {
        let terragrunt = path.join("terragrunt.hcl");
        if terragrunt.exists() {
            return Err(Problem::new(
                "Terragrunt supplies this root's inputs, and they cannot be read",
            )
            .at(Place::file(shown(&terragrunt)))
            .hint("Name the module's own directory, with --var-file and --state."));
        }
        let layout = Layout::find(path, self.inputs)?;
        let tree = Tree::load(&layout)?;
        self.note_declarations(&tree);
        let mut info = RootInfo {
            name: shown(path),
            workspace: layout.workspace.clone(),
            ..RootInfo::default()
        };
        match locked_versions(path) {
            Ok(versions) => info.provider_versions = versions,
            Err(problem) => info.warnings.push(problem.to_string()),
        }
        let variables =
            variables::resolve(&tree.module, &layout, self.inputs, &self.repositories, &mut info)?;
        let state = self.read_state(&tree, &layout, &mut info)?;
        let context = Context {
            layout: &layout,
            inputs: self.inputs,
            purpose: self.purpose,
            state: &state,
            variables: &variables,
        };
        let (instances, problems) = pairing::pair(&tree, context);
        Ok(Root { info, instances, problems })
    }

    fn read_state(
        &self,
        tree: &Tree,
        layout: &Layout,
        info: &mut RootInfo,
    ) -> Result<State, Problem> {
        let mut declared = tree.all().into_iter().flat_map(|tree| tree.module.resources.keys());
        let is_needed =
            !self.purpose.everything && declared.any(|name| self.purpose.wants_resource(name));
        let path = match self
            .inputs
            .state
            .clone()
            .map_or_else(|| backend::state_path(&tree.module, layout), Ok)
        {
            Ok(path) => path,
            Err(problem) if self.purpose.everything => {
                info.warnings.push(problem.to_string());
                return Ok(State::default());
            }
            Err(problem) => return Err(problem),
        };
        let refuse = |message: &str| {
            Err(Problem::new(format!("{message}, though the config declares resources to check"))
                .at(Place::file(shown(&path)))
                .hint("Check the directory and --workspace, or pass --state FILE."))
        };
        if self.inputs.state.is_some() {
            info.warnings
                .push(format!("State comes from --state {}, not from the backend.", shown(&path)));
        } else if matches!(path.try_exists(), Ok(false)) {
            return if is_needed { refuse("There is no state") } else { Ok(State::default()) };
        }
        let state = State::read(&path)?;
        if is_needed
            && !state.resources.keys().any(|address| address.resource.mode == Mode::Managed)
        {
            return refuse("The state is empty");
        }
        (info.state, info.serial, info.lineage) =
            (Some(shown(&path)), state.serial, state.lineage.clone());
        Ok(state)
    }

    fn note_declarations(&self, root: &Tree) {
        let mut declared = self.declared.lock().unwrap_or_else(PoisonError::into_inner);
        declared.variables.extend(root.module.variables.keys().cloned());
        for tree in root.all() {
            declared.providers.extend(tree.module.providers.keys().cloned());
        }
    }

    /// A mistyped name would leave the default, or the block's own credentials, in force.
    fn check_flags(&self) -> Result<(), Problem> {
        let declared = self.declared.lock().unwrap_or_else(PoisonError::into_inner);
        for input in &self.inputs.variables {
            let VariableInput::Assignment(assignment) = input else { continue };
            let (name, _) = split_assignment(assignment)?;
            if !declared.variables.contains(name) {
                return Err(Problem::new(format!("--var sets {name}, which no root declares"))
                    .hint("Check its spelling."));
            }
        }
        for alias in self.inputs.profiles.iter().filter_map(|(alias, _)| alias.as_ref()) {
            if !declared.providers.iter().any(|provider| provider.answers_to(alias)) {
                let message =
                    format!("--profile names the alias {alias}, which no provider block has");
                return Err(Problem::new(message).hint("Check its spelling."));
            }
        }
        Ok(())
    }
}

fn locked_versions(root: &Path) -> Result<BTreeMap<String, String>, Problem> {
    let path = root.join(".terraform.lock.hcl");
    if !path.exists() {
        return Ok(BTreeMap::new());
    }
    let lock = parse_hcl(&path)?;
    let versions = lock.blocks_of("provider").filter_map(|provider| {
        let version = provider.body.attribute("version")?.expr.as_str()?;
        Some((without_host(provider.labels.first()?), version.to_owned()))
    });
    Ok(versions.collect())
}
