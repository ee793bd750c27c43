//! The modules that the roots of one run share, so that each is parsed once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Module;
use crate::problem::Problem;
use crate::source::layout::shown;

#[derive(Default)]
pub struct Shelf(Mutex<HashMap<Vec<File>, Arc<Slot>>>);

/// As messages name it, and where it really is. Behind links, one name can stand for two files.
type File = (String, PathBuf);

/// A root that needs a module while another is parsing it waits here.
type Slot = OnceLock<Result<Arc<Module>, Problem>>;

impl Shelf {
    pub(super) fn module(&self, files: &[PathBuf]) -> Result<Arc<Module>, Problem> {
        let real = |file: &PathBuf| file.canonicalize().unwrap_or_else(|_| file.clone());
        let key = files.iter().map(|file| (shown(file), real(file))).collect();
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(slots.entry(key).or_default());
        drop(slots);
        slot.get_or_init(|| {
            log::debug!(
                "Parsing {}",
                files.iter().map(|it| shown(it)).collect::<Vec<_>>().join(", ")
            );
            Module::read(files).map(Arc::new)
        })
        .clone()
    }
}
