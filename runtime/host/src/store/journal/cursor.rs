//! Reads the journal forwards, from a place that can be stored and found again after the files have rotated.

use super::{FILES, file_path};
use crate::error::Error;
use crate::platform::files::Status;
use crate::store::folders::Folders;
use crate::store::hash;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom};
use tenter_core::paths::AbsolutePath;

const BUFFER_BYTES: usize = 256 << 10;

/// The start of a line. By default, of the oldest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    /// A hash of its file's first line. Unlike a name or an inode, that stays with the file and goes to no other.
    file: String,
    offset: u64,
}

/// The whole lines of the files that were there when this was made.
pub struct Lines {
    folder: AbsolutePath,
    /// The one that is being read is last.
    files: Vec<JournalFile>,
    cursor: Cursor,
    line: Vec<u8>,
}

struct JournalFile {
    name: String,
    reader: BufReader<File>,
}

impl Lines {
    /// From the oldest line, if the cursor's file has rotated away.
    pub fn after(folders: &Folders, cursor: &Cursor) -> Result<Self, Error> {
        let folder = folders.journal().ok_or(Error::NoFolder("the journal"))?;
        let mut lines = Self { folder, files: Vec::new(), cursor: Cursor::default(), line: Vec::new() };
        lines.open(cursor).map_err(Error::file("read", &lines.folder))?;
        Ok(lines)
    }

    /// Rotation only ever makes a file older, so none is missed in this order.
    fn open(&mut self, cursor: &Cursor) -> io::Result<()> {
        let mut seen = Vec::new();
        for age in 0..FILES {
            let file = match File::open(file_path(&self.folder, age).to_os()) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                other => other?,
            };
            let status = Status::of(&file)?;
            let mut reader = BufReader::with_capacity(BUFFER_BYTES, file);
            if seen.contains(&status.id) || !read_line(&mut reader, &mut self.line)? {
                continue;
            }
            seen.push(status.id);
            let name = hash::sha256(&self.line)[..32].to_owned();
            let is_cursors = name == cursor.file && cursor.offset <= status.metadata.len();
            self.cursor = Cursor { file: name.clone(), offset: if is_cursors { cursor.offset } else { 0 } };
            reader.seek(SeekFrom::Start(self.cursor.offset))?;
            self.files.push(JournalFile { name, reader });
            if is_cursors {
                break;
            }
        }
        Ok(())
    }

    /// Where the next line starts.
    pub fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    pub fn next_line(&mut self) -> Result<Option<&[u8]>, Error> {
        while let Some(file) = self.files.last_mut() {
            if read_line(&mut file.reader, &mut self.line).map_err(Error::file("read", &self.folder))? {
                self.cursor.offset += self.line.len() as u64;
                return Ok(Some(&self.line));
            }
            self.files.pop();
            if let Some(next) = self.files.last() {
                self.cursor = Cursor { file: next.name.clone(), offset: 0 };
            }
        }
        Ok(None)
    }
}

/// A last line without its line break is still being written.
fn read_line(reader: &mut BufReader<File>, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    reader.read_until(b'\n', line)?;
    Ok(line.ends_with(b"\n"))
}
