//! The few ways in which tenter itself reads and writes files.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::Duration;
use tenter_core::paths::{AbsolutePath, bytes};

pub use super::family::files::*;
pub use super::family::private_folder::ensure as private_folder;

/// A name, argument or variable as the system has it, as text that loses none of its bytes.
pub fn text(name: impl AsRef<OsStr>) -> String {
    bytes::os_to_text(&name).into_owned()
}

/// A path as the system has it, or as an embedder gives it. A relative one starts in the current folder.
pub fn absolute(path: impl AsRef<Path>) -> AbsolutePath {
    let absolute =
        AbsolutePath::from_os(path.as_ref()).or_else(|| AbsolutePath::from_os(std::path::absolute(&path).ok()?));
    absolute.unwrap_or_else(|| AbsolutePath::from_text(text(path.as_ref())))
}

/// [`absolute`], for text.
pub fn absolute_text(path: &str) -> AbsolutePath {
    absolute(bytes::text_to_os(path))
}

/// What is in a folder, in no order.
pub fn entries(folder: &AbsolutePath) -> io::Result<Vec<AbsolutePath>> {
    Ok(fs::read_dir(folder.to_os())?.flatten().map(|entry| folder.join(&text(entry.file_name()))).collect())
}

/// An environment variable that names a path, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(text)
}

pub fn is_file(path: &AbsolutePath) -> bool {
    path.to_os().is_file()
}

/// Reads a regular file of at most `limit` bytes. A FIFO or a device is refused without waiting on it.
pub fn read(path: &AbsolutePath, limit: u64) -> io::Result<(Vec<u8>, Metadata)> {
    let (file, metadata) = open_regular(path, limit)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok((bytes, metadata))
}

/// The first `length` bytes of a regular file, which may be a binary, as text.
pub fn read_start(path: &AbsolutePath, length: u64) -> io::Result<String> {
    let (file, _) = open_regular(path, u64::MAX)?;
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn open_regular(path: &AbsolutePath, limit: u64) -> io::Result<(File, Metadata)> {
    let file = open_without_waiting(path)?;
    let metadata = file.metadata()?;
    check_regular(&metadata, limit).map(|()| (file, metadata))
}

pub fn check_regular(metadata: &Metadata, limit: u64) -> io::Result<()> {
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::new(
            ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {} MiB", limit >> 20),
        ));
    }
    Ok(())
}

/// `None` if there is no such file.
pub fn read_text(path: &AbsolutePath, limit: u64) -> io::Result<Option<String>> {
    match read(path, limit) {
        Ok((bytes, _)) => {
            String::from_utf8(bytes).map(Some).map_err(|_| io::Error::other("it is not UTF-8; save it as UTF-8"))
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Whether a write must also outlast a power cut, which costs milliseconds.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    Process,
    Disk,
}

/// Replaces a file in one step, so that a reader or a crash finds the old content or the new. The caller holds a lock,
/// which lets the temporary name be fixed: a killed writer's leftover is reused, not piled up.
pub fn replace(path: &AbsolutePath, bytes: &[u8], mode: u32, durability: Durability) -> io::Result<()> {
    replace_after(path, bytes, mode, durability, |_| Ok(()))
}

/// [`replace`], for a file that all users can read whatever the umask is.
pub fn publish(path: &AbsolutePath, bytes: &[u8], durability: Durability) -> io::Result<()> {
    replace_after(path, bytes, 0o644, durability, |temporary| set_mode(temporary, 0o644))
}

/// With those above it, each open to all users to read whatever the umask is.
pub fn create_public_folders(path: &AbsolutePath) -> io::Result<()> {
    let missing = Vec::from_iter(path.ancestors().take_while(|folder| !folder.to_os().exists()));
    fs::create_dir_all(path.to_os())?;
    missing.iter().try_for_each(|folder| set_mode(folder, 0o755))
}

fn replace_after(
    path: &AbsolutePath,
    bytes: &[u8],
    mode: u32,
    durability: Durability,
    finish: impl Fn(&AbsolutePath) -> io::Result<()>,
) -> io::Result<()> {
    let temporary = path.with_suffix(".tenter-new");
    let write = || {
        let _ = fs::remove_file(temporary.to_os());
        let mut file = create_new(&temporary, mode)?;
        file.write_all(bytes)?;
        if durability == Durability::Disk {
            file.sync_data()?;
        }
        drop(file);
        finish(&temporary)?;
        rename(&temporary, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(temporary.to_os())))
}

/// [`replace`] with no lock, for a private file that is named by its content, so that any writer will do.
pub fn put(path: &AbsolutePath, bytes: &[u8]) -> io::Result<()> {
    let mut new = tempfile::NamedTempFile::new_in(path.parent().to_os())?;
    new.write_all(bytes)?;
    Ok(new.persist(path.to_os()).map(drop)?)
}

/// How long ago a file was changed.
pub fn age(metadata: io::Result<Metadata>) -> Option<Duration> {
    metadata.ok()?.modified().ok()?.elapsed().ok()
}

/// Whether something can be kept in this private folder now.
pub fn try_writing(folder: &AbsolutePath) -> io::Result<()> {
    private_folder(folder)?;
    tempfile::tempfile_in(folder.to_os())?.write_all(b".")
}

/// Waits for an exclusive lock, which lasts as long as the returned file and ends with the process.
pub async fn lock(file: File) -> io::Result<File> {
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            let (sender, receiver) = tokio::sync::oneshot::channel();
            // Tokio's own blocking threads panic when they cannot be started.
            std::thread::Builder::new().spawn(move || drop(sender.send(file.lock().map(|()| file))))?;
            receiver.await.map_err(io::Error::other)?
        }
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Removes the least recently used files of a folder until the rest fit.
pub fn evict(folder: &AbsolutePath, max_bytes: u64) {
    let entries = fs::read_dir(folder.to_os()).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
    found.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.accessed().ok()));
    let mut total = 0;
    for (metadata, path) in found {
        total += metadata.len().max(4096);
        if total > max_bytes {
            let _ = fs::remove_file(path);
        }
    }
}
