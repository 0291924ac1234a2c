//! Reads the journal back, and follows it as it grows.

use super::{FILES, Query, Record, file_path};
use crate::{Error, Folders};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;

pub struct Reader {
    folder: String,
    /// The newest file that has been read, and how far. Keeping it open keeps its inode number from being reused.
    position: Option<(File, u64)>,
    /// Lines that were not records, such as one that a crash cut short.
    pub damaged_lines: usize,
}

impl Reader {
    pub fn new(folders: &Folders) -> Result<Self, Error> {
        Ok(Self {
            folder: folders.journal.clone().ok_or(Error::NoFolder("the journal"))?,
            position: None,
            damaged_lines: 0,
        })
    }

    /// The newest `limit` records that `query` admits, oldest first, of those written since the last call.
    pub fn read(&mut self, limit: usize, query: &Query) -> Result<Vec<Record>, Error> {
        let folder = self.folder.clone();
        self.read_back(limit, query).map_err(Error::file("read", &folder))
    }

    fn read_back(&mut self, limit: usize, query: &Query) -> io::Result<Vec<Record>> {
        let last = self
            .position
            .as_ref()
            .map(|(file, offset)| io::Result::Ok((file.metadata()?.ino(), *offset)))
            .transpose()?;
        let needles: Vec<_> =
            query.needles().iter().map(|needle| memchr::memmem::Finder::new(needle).into_owned()).collect();
        let (mut found, mut seen) = (Vec::new(), Vec::new());
        for age in 0..FILES {
            let mut file = match File::open(file_path(&self.folder, age)) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                other => other?,
            };
            let inode = file.metadata()?.ino();
            // The files may be renamed between two of these turns.
            if seen.contains(&inode) {
                continue;
            }
            let resumed = last.filter(|(known, _)| *known == inode).map(|(_, offset)| offset);
            let (start, mut bytes) = (file.seek(SeekFrom::Start(resumed.unwrap_or(0)))?, Vec::new());
            file.read_to_end(&mut bytes)?;
            bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1));
            if seen.is_empty() {
                self.position = Some((file, start + bytes.len() as u64));
            }
            seen.push(inode);
            let lines = lines_backwards(&bytes)
                .filter(|line| !line.is_empty() && needles.iter().all(|needle| needle.find(line).is_some()));
            let records =
                lines.filter_map(|line| serde_json::from_slice(line).inspect_err(|_| self.damaged_lines += 1).ok());
            found.extend(records.filter(|record| query.admits(record)).take(limit - found.len()));
            if found.len() == limit || resumed.is_some() {
                break;
            }
        }
        found.reverse();
        Ok(found)
    }
}

fn lines_backwards(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts = memchr::memrchr_iter(b'\n', bytes).map(|newline| newline + 1).chain([0]);
    starts.scan(bytes.len(), |end, start| Some(&bytes[start..std::mem::replace(end, start.saturating_sub(1))]))
}
