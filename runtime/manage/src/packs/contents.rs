//! A pack's files in memory, between a folder and an archive. Every name in it is safe on every system.

use crate::Error;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use tenter_core::paths::{self, AbsolutePath, ResolvedPath};
use tenter_core::{protected, text};
use tenter_host::internals::{files, links};

pub const MAX_BYTES: u64 = 256 << 20;
pub const MAX_FILES: usize = 10_000;
const MAX_NAME_BYTES: usize = 1000;
/// What other programs leave in a folder.
const LITTER: [&str; 4] = [".git", ".DS_Store", "__pycache__", ".venv"];
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

#[derive(Default)]
pub struct Contents {
    pub(super) files: BTreeMap<String, PackFile>,
    /// In lower case, since some disks tell no more.
    taken_names: BTreeSet<String>,
    bytes: u64,
    /// The files of its folder that were not taken, since they may hold secrets.
    pub left_out: Vec<String>,
}

pub(super) struct PackFile {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

impl Contents {
    /// All that is below `folder`, but for secrets, caches and git's files.
    pub fn to_publish(folder: &AbsolutePath) -> Result<Self, Error> {
        let mut contents = Self::default();
        let root = links::resolve(folder);
        let mut pending = vec![(String::new(), root.clone())];
        // Links to folders can make a tree of any size out of a few files.
        let mut room = 2 * MAX_FILES;
        while let Some((above, real)) = pending.pop() {
            for path in files::entries(&real).map_err(Error::file("read", &real))? {
                let name = format!("{above}{}", path.name());
                if LITTER.contains(&path.name()) || path.join("CACHEDIR.TAG").to_os().exists() {
                    continue;
                }
                room = room.checked_sub(1).ok_or_else(|| Error::BadContents(too_many()))?;
                let target = links::resolve(&path);
                if !target.is_within(&root) {
                    return Err(bad_name(&name, "is a link that leads out of the pack; copy what it leads to"));
                }
                if !target.to_os().is_dir() {
                    contents.take(name, &target, &root)?;
                } else if real.is_within(&target) {
                    return Err(bad_name(&name, "is a link to a folder that it is in; remove it"));
                } else {
                    pending.push((name + "/", target));
                }
            }
        }
        contents.left_out.sort();
        Ok(contents)
    }

    fn take(&mut self, name: String, file: &ResolvedPath, root: &ResolvedPath) -> Result<(), Error> {
        // The folders above the pack are no part of it.
        let is_secret = |name: &str| protected::is_secret(&paths::join("/pack", name));
        if is_secret(&name) || is_secret(paths::relative(file, root)) {
            self.left_out.push(name);
            return Ok(());
        }
        let (bytes, metadata) = files::read(file, MAX_BYTES).map_err(Error::file("read", file))?;
        if is_private_key(&bytes) {
            self.left_out.push(name);
            return Ok(());
        }
        // Windows has no such mode.
        let is_executable = bytes.starts_with(b"#!") || (cfg!(unix) && files::mode_of(&metadata) & 0o100 != 0);
        self.add(name, PackFile { bytes, is_executable })
    }

    pub(super) fn add(&mut self, name: String, file: PackFile) -> Result<(), Error> {
        if name.len() > MAX_NAME_BYTES || !name.split('/').all(is_plain) {
            return Err(bad_name(&name, "leads out of the pack, or is a name that not every system can hold"));
        }
        if !self.taken_names.insert(name.to_lowercase()) {
            return Err(bad_name(&name, "is in it twice, or differs from another name only in case"));
        }
        self.check_room_for(file.bytes.len() as u64)?;
        self.bytes += file.bytes.len() as u64;
        self.files.insert(name, file);
        Ok(())
    }

    pub(super) fn check_room_for(&self, bytes: u64) -> Result<(), Error> {
        if self.files.len() >= MAX_FILES {
            return Err(Error::BadContents(too_many()));
        }
        if bytes > MAX_BYTES - self.bytes {
            return Err(Error::BadContents(format!("its files are larger than {} MiB in all", MAX_BYTES >> 20)));
        }
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Makes `folder`, for all who can reach it to read.
    pub(super) fn write_to(&self, folder: &AbsolutePath) -> Result<(), Error> {
        files::create_public_folders(folder).map_err(Error::file("make", folder))?;
        for (name, file) in &self.files {
            let path = folder.join(name);
            file.write_to(&path).map_err(Error::file("write", &path))?;
        }
        Ok(())
    }

    pub(super) fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        for (name, file) in &self.files {
            hasher.update(format!("{name}\0{}\0", file.bytes.len()));
            hasher.update(&file.bytes);
        }
        hex::encode(hasher.finalize())
    }

    /// [`Contents::hash`] of what [`Contents::write_to`] left in `folder`. `None` if that cannot be read.
    pub(super) fn hash_of_kept(folder: &AbsolutePath) -> Option<String> {
        let mut contents = Self::default();
        let mut pending = vec![folder.clone()];
        while let Some(path) = pending.pop() {
            if !fs::symlink_metadata(path.to_os()).ok()?.is_dir() {
                let file = PackFile { bytes: files::read(&path, MAX_BYTES).ok()?.0, is_executable: false };
                contents.add(paths::relative(&path, folder).into(), file).ok()?;
            } else if !is_compiled_python(&path) {
                pending.extend(files::entries(&path).ok()?);
            }
        }
        Some(contents.hash())
    }
}

impl PackFile {
    fn write_to(&self, path: &AbsolutePath) -> io::Result<()> {
        files::create_public_folders(&path.parent())?;
        let mut file = File::create_new(path.to_os())?;
        file.write_all(&self.bytes)?;
        file.sync_data()?;
        files::set_mode(path, if self.is_executable { 0o755 } else { 0o644 })
    }
}

/// Python writes these by itself, so they are neither unpacked nor taken for damage.
pub(super) fn is_compiled_python(path: &str) -> bool {
    path.split('/').any(|name| name == "__pycache__")
}

fn is_plain(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_numbered_device =
        matches!(stem.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    !name.is_empty()
        && !name.ends_with(['.', ' '])
        && !name.contains(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c))
        && !DEVICES.contains(&stem.as_str())
        && !is_numbered_device
}

fn is_private_key(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let first_line = tenter_core::text_file::without_bom(&start).trim_start().lines().next().unwrap_or_default();
    first_line.starts_with("-----BEGIN ") && first_line.contains("PRIVATE KEY")
}

pub(super) fn bad_name(name: &str, fault: &str) -> Error {
    Error::BadContents(format!("`{}` {fault}", text::one_line(&text::revealed(name), 200)))
}

fn too_many() -> String {
    format!("it has more than {MAX_FILES} files")
}
