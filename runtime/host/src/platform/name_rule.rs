//! Finds out whether a disk ignores the case of names. No system call says so for every kind of disk, so a name that is
//! there is looked up again in the other case.

use super::files;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use tenter_core::paths::{AbsolutePath, NameRule};

/// How many entries of a disk's top folder are tried, in case some have no letters.
const MAX_TRIED: usize = 16;

/// The rule where `path` is, or would be made. It must hold no links.
pub fn at(path: &AbsolutePath) -> NameRule {
    if ignores_case(path) {
        NameRule::IgnoringCase
    } else if cfg!(target_os = "macos") {
        NameRule::IgnoringForm
    } else {
        NameRule::Exact
    }
}

fn ignores_case(path: &AbsolutePath) -> bool {
    let with_metadata = |path: AbsolutePath| Some((fs::symlink_metadata(path.to_os()).ok()?, path));
    let mut existing = path.ancestors().filter_map(with_metadata).peekable();
    while let Some((found, path)) = existing.next() {
        // A name belongs to the folder that holds it, so it says nothing of a disk that is mounted on it.
        let is_top_of_disk = found.is_dir() && existing.peek().is_none_or(|(parent, _)| parent.dev() != found.dev());
        if is_top_of_disk {
            return ignores_case_in(&path);
        }
        if let Some(answer) = is_found_in_other_case(&path, &found) {
            return answer;
        }
    }
    false
}

fn ignores_case_in(folder: &AbsolutePath) -> bool {
    let Ok(entries) = fs::read_dir(folder.to_os()) else { return false };
    let answer = |entry: fs::DirEntry| {
        is_found_in_other_case(&folder.join(&files::text(entry.file_name())), &entry.metadata().ok()?)
    };
    // Nothing can be told of an empty disk. The other answer could only widen a grant.
    entries.flatten().take(MAX_TRIED).find_map(answer).unwrap_or(false)
}

/// `None` if this name cannot tell.
fn is_found_in_other_case(path: &AbsolutePath, found: &Metadata) -> Option<bool> {
    let name = path.name();
    let other = [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter().find(|other| other != name)?;
    let Ok(twin) = fs::symlink_metadata(path.parent().join(&other).to_os()) else { return Some(false) };
    if (twin.dev(), twin.ino()) != (found.dev(), found.ino()) {
        return Some(false);
    }
    // On FUSE a folder goes by the name of its last lookup, also as another process's current folder.
    let _ = fs::symlink_metadata(path.to_os());
    // The two could be hard links.
    (found.is_dir() || found.nlink() == 1).then_some(true)
}
