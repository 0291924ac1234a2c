//! The user's account, and the system's folders as it has them. A project can set variables, and not these.

use super::calls::from_wide;
use std::ptr;
use tenter_core::paths::AbsolutePath;
use windows_sys::Win32::System::Com::CoTaskMemFree;
use windows_sys::Win32::UI::Shell::{FOLDERID_Profile, FOLDERID_ProgramFiles, SHGetKnownFolderPath};
use windows_sys::core::GUID;

/// The agents go by this one, also under Git Bash.
pub const HOME_VARIABLE: &str = "USERPROFILE";

/// Only an administrator can write there. In `ProgramData`, any user could make the folder, and so run hooks as another.
pub fn machine_folder() -> AbsolutePath {
    program_files().join("tenter")
}

/// Where the machine's packs are kept, for all users.
pub fn machine_packs_folder() -> AbsolutePath {
    machine_folder().join("packs")
}

/// For scripts that ask. Windows has no such numbers, and these are an ordinary user's elsewhere.
pub fn ids() -> (u32, u32) {
    (1000, 1000)
}

pub fn home_folder() -> Option<AbsolutePath> {
    known_folder(&FOLDERID_Profile)
}

pub fn user_name() -> String {
    std::env::var("USERNAME").unwrap_or_default()
}

pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

/// `path`, unless it is where only an administrator can write by default.
pub fn open_to_users(path: &AbsolutePath) -> Option<AbsolutePath> {
    let is_below = |folder: &str| tenter_core::paths::is_within(&path.to_lowercase(), &folder.to_lowercase());
    (!is_below(&program_files())).then(|| path.clone())
}

/// All users can read what is in the administrators' folders, unless someone has set out to change that.
pub fn closed_to_users(_path: &AbsolutePath) -> Option<AbsolutePath> {
    None
}

pub(super) fn program_files() -> AbsolutePath {
    known_folder(&FOLDERID_ProgramFiles).unwrap_or_else(|| AbsolutePath::from_text("/c/Program Files"))
}

fn known_folder(id: &GUID) -> Option<AbsolutePath> {
    let mut text = ptr::null_mut();
    // SAFETY: on success `text` ends with a zero. It is to be freed in any case.
    unsafe {
        let path = (SHGetKnownFolderPath(id, 0, ptr::null_mut(), &mut text) == 0).then(|| from_wide(text));
        CoTaskMemFree(text.cast());
        AbsolutePath::from_os(path?)
    }
}
