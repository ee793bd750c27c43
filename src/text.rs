//! Reads the text files that users hand us.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::file_lock;
use crate::problem::{Place, Problem};

pub const MIB: u64 = 1 << 20;

/// Reads a file of at most `limit` bytes that tfmend came upon by itself.
pub fn read(path: &Path, limit: u64) -> Result<String, Problem> {
    check_regular(path)?;
    read_given(path, limit)
}

/// Reads a file that the user named, which may be a pipe such as `<(command)`.
pub fn read_given(path: &Path, limit: u64) -> Result<String, Problem> {
    read_with(path, limit, str::to_owned)
}

/// Refuses a pipe or a device, since nobody may ever write to it. Reading reports any other fault.
pub fn check_regular(path: &Path) -> Result<(), Problem> {
    // A link to the null device is a common way to switch a file off.
    let is_null = || path.canonicalize().is_ok_and(|real| real == Path::new("/dev/null"));
    if path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) && !is_null() {
        return Err(Problem::new("This is a pipe, a socket or a device, not a regular file")
            .at(Place::file(path.display()))
            .hint("Remove it, or put a file in its place."));
    }
    Ok(())
}

/// Lends `take` the text of a file that is too large to copy. It may be a pipe.
pub fn read_with<T>(path: &Path, limit: u64, take: impl FnOnce(&str) -> T) -> Result<T, Problem> {
    let bytes = read_bytes(path, limit)?;
    let text = decode(&bytes).map_err(|problem| problem.at(Place::file(path.display())))?;
    Ok(take(&text))
}

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Problem> {
    let read = |file: &File| {
        // A file that states its size is refused without being read.
        check_size(file.metadata().map_err(unreadable)?.len(), limit)?;
        bytes(file, limit)
    };
    let bytes = file_lock::reading(path, read).map_err(unreadable).flatten();
    bytes.map_err(|problem| problem.at(Place::file(path.display())))
}

pub fn read_from(reader: impl Read, limit: u64) -> Result<String, Problem> {
    Ok(decode(&bytes(reader, limit)?)?.into_owned())
}

/// UTF-8, or the UTF-16 with a byte order mark that PowerShell writes.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        _ => Err(Problem::new("The file is not valid UTF-8").hint("Save it as UTF-8.")),
    }
}

/// The lines, whether they end in LF, CRLF or a lone CR.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn bytes(reader: impl Read, limit: u64) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

fn check_size(bytes: u64, limit: u64) -> Result<(), Problem> {
    if bytes > limit {
        let message = format!("The file is over the limit of {} MiB", limit / MIB);
        return Err(Problem::new(message).hint("Split it."));
    }
    Ok(())
}

fn unreadable(error: io::Error) -> Problem {
    Problem::new(format!("Cannot read the file: {error}")).hint("Check its path and permissions.")
}
