//! What happened, one line of JSON for each event.
//!
//! Of its own accord it holds no prompt or file content, and only the commands and URLs of calls that were stopped.
//! A full file is renamed and the oldest dropped.

mod cursor;
mod numbers;
mod query;
mod reader;
mod record;
mod stopped;
mod summary;

pub use cursor::{Cursor, Lines};
pub use query::Query;
pub use reader::Reader;
pub use record::{Conclusion, Record, Run, RunLimits};
pub use stopped::{Allowed, Objection, Omission, StoppedCall, Subject};
pub use summary::{Summary, Tally};

use crate::platform::files::{self, OpenOptionsExt, Status};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::time::{Duration, Instant};
use tenter_core::paths::AbsolutePath;

const MAX_FILE_BYTES: u64 = 16 << 20;
/// The current file, and the full ones that are kept.
const FILES: usize = 4;
/// A writer that has been stopped while it holds the lock must not hold up the agent.
const MAX_WAIT: Duration = Duration::from_millis(500);

/// Age 0 is the current file.
fn file_path(folder: &AbsolutePath, age: usize) -> AbsolutePath {
    folder.join(&if age == 0 { "events.jsonl".into() } else { format!("events.{age}.jsonl") })
}

pub(crate) fn append(folder: &AbsolutePath, record: &Record) -> io::Result<()> {
    let mut line = serde_json::to_vec(record)?;
    let (mut file, length) = open_current(folder)?;
    let end = numbers::end_of(&file, length, numbers::ENDING_BYTES);
    let last_number = numbers::last_in(&end).or_else(|| numbers::search(folder, &file, length));
    numbers::add(&mut line, last_number.unwrap_or(0).saturating_add(1));
    // A writer that was killed, or that met a full disk, may have left half a line.
    if end.last().is_some_and(|last| *last != b'\n') {
        line.insert(0, b'\n');
    }
    file.write_all(&line).inspect_err(|_| drop(file.set_len(length)))
}

/// The current file, locked and with room in it, and its length.
fn open_current(folder: &AbsolutePath) -> io::Result<(File, u64)> {
    let path = file_path(folder, 0);
    let open = || OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path.to_os());
    loop {
        let file = match open() {
            Err(error) if error.kind() == ErrorKind::NotFound => files::private_folder(folder).and_then(|()| open())?,
            other => other?,
        };
        let start = Instant::now();
        while matches!(files::try_lock(&file), Err(fs::TryLockError::WouldBlock)) && start.elapsed() < MAX_WAIT {
            std::thread::sleep(Duration::from_micros(100));
        }
        let opened = Status::of(&file)?;
        if opened.metadata.len() < MAX_FILE_BYTES {
            return Ok((file, opened.metadata.len()));
        }
        // Another writer may have renamed it while this one waited for the lock.
        if Status::at(&path).is_ok_and(|current| current.id == opened.id) {
            for age in (2..FILES).rev() {
                let _ = fs::rename(file_path(folder, age - 1).to_os(), file_path(folder, age).to_os());
            }
            files::rename(&path, &file_path(folder, 1))?;
        }
    }
}
