//! The user's account.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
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
#[allow(unsafe_code)]
pub fn home_folder() -> Option<AbsolutePath> {
    let mut buffer = vec![0; 16 << 10];
    let mut entry = std::mem::MaybeUninit::<libc::passwd>::uninit();
    let mut found = std::ptr::null_mut();
    // SAFETY: the pointers are to live values of the stated size. An entry that is found has its texts in `buffer`.
    unsafe {
        libc::getpwuid_r(libc::getuid(), entry.as_mut_ptr(), buffer.as_mut_ptr(), buffer.len(), &mut found);
        let home = found.as_ref().map(|entry| entry.pw_dir).filter(|home| !home.is_null())?;
        AbsolutePath::from_os(OsStr::from_bytes(CStr::from_ptr(home).to_bytes()))
    }
}
