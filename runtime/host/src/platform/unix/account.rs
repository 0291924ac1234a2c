//! The user's account.

use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use tenter_core::paths::AbsolutePath;

pub const HOME_VARIABLE: &str = "HOME";

/// Only an administrator can write there.
pub fn machine_folder() -> AbsolutePath {
    AbsolutePath::from_text("/etc/tenter")
}

/// Where the machine's packs are kept, for all users.
pub fn machine_packs_folder() -> AbsolutePath {
    AbsolutePath::from_text("/var/lib/tenter/packs")
}

/// The numbers of the user and the group.
pub fn ids() -> (u32, u32) {
    (rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw())
}

/// As the system's list of users has it.
pub fn home_folder() -> Option<AbsolutePath> {
    AbsolutePath::from_os(field_of_entry(|entry| entry.pw_dir)?)
}

/// A static program cannot ask a directory service, and then has only the environment's word.
pub fn user_name() -> String {
    let name = field_of_entry(|entry| entry.pw_name).or_else(|| std::env::var_os("USER"));
    name.map_or_else(|| ids().0.to_string(), |name| name.to_string_lossy().into_owned())
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// The first of `path` and the folders above it that someone other than root could replace or change.
pub fn open_to_users(path: &AbsolutePath) -> Option<AbsolutePath> {
    const STICKY: u32 = 0o1000;
    // In a user namespace, the machine's own root has another number.
    let outer_root = std::fs::metadata("/").map_or(0, |found| found.uid());
    path.ancestors().find(|place| {
        let Ok(found) = std::fs::metadata(place.to_os()) else { return false };
        let writers = if found.gid() == 0 { 0o002 } else { 0o022 };
        ![0, outer_root].contains(&found.uid())
            || (found.mode() & writers != 0 && !(found.is_dir() && found.mode() & STICKY != 0))
    })
}

/// The outermost of `path` and the folders above it that only root can read or enter.
pub fn closed_to_users(path: &AbsolutePath) -> Option<AbsolutePath> {
    let is_closed = |place: &AbsolutePath| {
        let Ok(found) = std::fs::metadata(place.to_os()) else { return false };
        let for_others = if place == path { 0o004 } else { 0o001 };
        let for_group = if found.gid() == 0 { 0 } else { for_others << 3 };
        found.mode() & (for_others | for_group) == 0
    };
    path.ancestors().filter(is_closed).last()
}

#[allow(unsafe_code)]
fn field_of_entry(field: fn(&libc::passwd) -> *mut libc::c_char) -> Option<OsString> {
    let mut buffer = vec![0; 16 << 10];
    let mut entry = std::mem::MaybeUninit::<libc::passwd>::uninit();
    let mut found = std::ptr::null_mut();
    // SAFETY: the pointers are to live values of the stated size. An entry that is found has its texts in `buffer`.
    unsafe {
        libc::getpwuid_r(libc::getuid(), entry.as_mut_ptr(), buffer.as_mut_ptr(), buffer.len(), &mut found);
        let text = found.as_ref().map(field).filter(|text| !text.is_null())?;
        Some(OsStr::from_bytes(CStr::from_ptr(text).to_bytes()).into())
    }
}
