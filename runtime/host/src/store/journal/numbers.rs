//! The number that each line ends with. The next one is found from a file's last few bytes, with nothing parsed.

use super::file_path;
use crate::platform::files::FileExt;
use std::fs::File;
use tenter_core::paths::AbsolutePath;

/// No text in a record can hold this, since its quotes would be escaped.
const KEY: &str = r#","number":"#;
pub const ENDING_BYTES: u64 = 40;
/// How far to look back past lines that are cut short, or that have no number.
const SEARCHED_BYTES: u64 = 1 << 20;

/// Makes a record's JSON a whole line.
pub fn add(record: &mut Vec<u8>, number: u64) {
    record.pop();
    record.extend_from_slice(format!("{KEY}{number}}}\n").as_bytes());
}

pub fn last_in(bytes: &[u8]) -> Option<u64> {
    memchr::memmem::rfind_iter(bytes, KEY).find_map(|start| {
        let rest = &bytes[start + KEY.len()..];
        str::from_utf8(&rest[..memchr::memchr(b'}', rest)?]).ok()?.parse().ok()
    })
}

/// For a current file that is new, or that does not end in a number.
pub fn search(folder: &AbsolutePath, current: &File, length: u64) -> Option<u64> {
    last_in(&end_of(current, length, SEARCHED_BYTES)).or_else(|| {
        let full = File::open(file_path(folder, 1).to_os()).ok()?;
        last_in(&end_of(&full, full.metadata().ok()?.len(), SEARCHED_BYTES))
    })
}

/// Empty if it cannot be read.
pub fn end_of(file: &File, length: u64, wanted: u64) -> Vec<u8> {
    let mut bytes = vec![0; wanted.min(length) as usize];
    if file.read_exact_at(&mut bytes, length.saturating_sub(wanted)).is_ok() { bytes } else { Vec::new() }
}
