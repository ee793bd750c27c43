//! The record of a run: one JSON object a line, appended and synced before it is relied on.

use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value as Json;
use tokio::sync::Mutex;

use super::Ending;
use crate::cloud::{Account, Operation};
use crate::plan::Change;
use crate::playbook::Risk;
use crate::problem::{Place, Problem};
use crate::source::RootInfo;

pub const FORMAT: u32 = 1;
const FILE: &str = "journal.jsonl";

/// Records hold ids and changed values, never a document or a request's body.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Record<'a> {
    Begin {
        format: u32,
        run: &'a str,
        tfmend: &'a str,
        roots: &'a [RootInfo],
    },
    /// A root's state is about to be locked.
    Locking {
        root: &'a str,
        id: &'a str,
        state: &'a str,
    },
    /// That lock was released, or provably never taken.
    Unlocked {
        root: &'a str,
        id: &'a str,
    },
    /// A request is about to be sent.
    Intent {
        repair: usize,
        account: &'a Account,
        kind: &'a str,
        id: &'a Json,
        step: usize,
        request_id: &'a str,
        changes: Vec<Entry<'a>>,
        risks: Vec<Risk>,
    },
    Accepted {
        repair: usize,
        operation: Option<&'a Operation>,
    },
    /// The last intent was not sent, or provably had no effect.
    NoEffect {
        repair: usize,
        reason: &'a str,
    },
    Uncertain {
        repair: usize,
        reason: &'a str,
    },
    End {
        repair: usize,
        #[serde(flatten)]
        ending: &'a Ending,
    },
}

#[derive(Serialize)]
pub struct Entry<'a> {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<&'a Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<&'a Json>,
}

#[derive(Serialize)]
struct Line<'a> {
    at: Timestamp,
    #[serde(flatten)]
    record: &'a Record<'a>,
}

pub struct Journal {
    pub id: String,
    pub dir: PathBuf,
    /// After an error, that error: a record that follows a torn one could not be trusted.
    file: Mutex<Result<Arc<File>, Problem>>,
}

impl Journal {
    /// Makes a new run's directory under `home`, and has it on disk before returning.
    pub fn create(home: &Path, roots: &[RootInfo]) -> Result<Self, Problem> {
        let runs = home.join("runs");
        let create = || {
            private_dir().recursive(true).create(&runs)?;
            let (id, dir) = new_run_dir(&runs)?;
            let file = private_file().create_new(true).append(true).open(dir.join(FILE))?;
            let begin = Record::Begin {
                format: FORMAT,
                run: &id,
                tfmend: env!("CARGO_PKG_VERSION"),
                roots,
            };
            append(&file, &encode(&begin)?)?;
            [&dir, &runs].into_iter().try_for_each(|dir| sync_dir(dir))?;
            Ok(Self { id, dir, file: Mutex::new(Ok(Arc::new(file))) })
        };
        create().map_err(|error| unwritable(&runs, &error))
    }

    pub async fn record(&self, record: &Record<'_>) -> Result<(), Problem> {
        let mut state = self.file.lock().await;
        let file = state.clone()?;
        let write = async {
            let line = encode(record)?;
            tokio::task::spawn_blocking(move || append(&file, &line)).await?
        };
        if let Err(error) = write.await {
            *state = Err(unwritable(&self.dir.join(FILE), &error));
        }
        state.clone().map(drop)
    }
}

impl<'a> From<&'a Change> for Entry<'a> {
    fn from(change: &'a Change) -> Self {
        Self {
            path: change.path.to_string(),
            before: change.live.as_ref(),
            after: change.wanted.as_ref(),
        }
    }
}

fn encode(record: &Record<'_>) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&Line { at: Timestamp::now(), record })?;
    line.push(b'\n');
    Ok(line)
}

fn append(mut file: &File, line: &[u8]) -> io::Result<()> {
    file.write_all(line)?;
    file.sync_data()
}

/// Named like `0412-7f3a`: short enough to type, and it tells the day.
fn new_run_dir(runs: &Path) -> io::Result<(String, PathBuf)> {
    loop {
        let id = format!("{}-{:04x}", Timestamp::now().strftime("%m%d"), fastrand::u16(..));
        let dir = runs.join(&id);
        match private_dir().create(&dir) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|()| (id, dir)),
        }
    }
}

fn private_dir() -> fs::DirBuilder {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// On Unix a new name is durable only once its directory is.
fn sync_dir(dir: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(dir)?.sync_all() } else { Ok(()) }
}

fn unwritable(path: &Path, error: &io::Error) -> Problem {
    Problem::new(format!("Cannot write the journal: {error}")).at(Place::file(path.display())).hint(
        "Nothing is sent without it. Free some space, or set TFMEND_HOME to a writable directory.",
    )
}
