//! A pack in a registry: one layer, a gzipped tar of its folder. `oras push` and `oras pull` use the same form.

use super::contents::{self, Contents, MAX_BYTES, MAX_FILES, PackFile};
use crate::Error;
use crate::sharing::artifact::{Artifact, TITLE};
use crate::sharing::registry::Found;
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use oci_client::manifest::OciDescriptor;
use serde_json::json;
use std::io::{self, Read};
use tar::{Archive, Builder, EntryType, Header};

const ARTIFACT_TYPE: &str = "application/vnd.tenter.pack.v1";
const CONFIG_TYPE: &str = "application/vnd.oci.empty.v1+json";
const LAYER_TYPE: &str = "application/vnd.oci.image.layer.v1.tar+gzip";
/// The folder that all of the archive is in.
const FOLDER: &str = "pack";
/// With its headers, and whatever else a tar may hold between files.
pub const MAX_ARCHIVE_BYTES: u64 = MAX_BYTES + 4096 * MAX_FILES as u64;

impl Contents {
    pub fn to_artifact(&self) -> Result<Artifact, Error> {
        Ok(Artifact {
            artifact_type: Some(ARTIFACT_TYPE),
            config_type: CONFIG_TYPE,
            config: json!({}),
            layer_type: LAYER_TYPE,
            layer: self.to_archive().map_err(Error::file("make", "the pack's archive"))?.into(),
            layer_annotations: json!({ TITLE: FOLDER, "io.deis.oras.content.unpack": "true" }),
            annotations: serde_json::Map::new(),
        })
    }

    /// The same files give the same bytes.
    fn to_archive(&self) -> io::Result<Vec<u8>> {
        let mut archive = Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        let mut append = |name: &str, kind, mode, bytes: &[u8]| {
            let mut header = Header::new_gnu();
            header.set_entry_type(kind);
            header.set_mode(mode);
            header.set_size(bytes.len() as u64);
            archive.append_data(&mut header, name, bytes)
        };
        let mut folders = std::collections::BTreeSet::new();
        for (name, file) in &self.files {
            let path = format!("{FOLDER}/{name}");
            for (end, _) in path.match_indices('/') {
                if folders.insert(path[..end].to_owned()) {
                    append(&path[..end], EntryType::Directory, 0o755, &[])?;
                }
            }
            append(&path, EntryType::Regular, if file.is_executable { 0o755 } else { 0o644 }, &file.bytes)?;
        }
        archive.into_inner()?.finish()
    }

    /// `folder` is the one in the archive that holds the pack.
    pub(super) fn from_archive(bytes: &[u8], folder: &str) -> Result<Self, Error> {
        let damaged = |error: io::Error| Error::BadContents(format!("its archive is damaged, or too large: {error}"));
        let mut archive = Archive::new(MultiGzDecoder::new(bytes).take(MAX_ARCHIVE_BYTES));
        let prefix = format!("{}/", folder.trim_start_matches("./").trim_end_matches('/'));
        let mut contents = Self::default();
        for entry in archive.entries().map_err(damaged)? {
            let mut entry = entry.map_err(damaged)?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            match entry.header().entry_type() {
                EntryType::Regular if !contents::is_compiled_python(&path) => {}
                EntryType::Regular | EntryType::Directory | EntryType::XGlobalHeader => continue,
                _ => return Err(contents::bad_name(&path, "is a link or a device, and a pack holds only files")),
            }
            contents.check_room_for(entry.size())?;
            let is_executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
            let mut bytes = Vec::new();
            if entry.read_to_end(&mut bytes).map_err(damaged)? as u64 != entry.size() {
                return Err(damaged(io::ErrorKind::UnexpectedEof.into()));
            }
            let path = path.trim_start_matches("./");
            contents.add(path.strip_prefix(&prefix).unwrap_or(path).into(), PackFile { bytes, is_executable })?;
        }
        if archive.into_inner().limit() == 0 {
            return Err(damaged(io::ErrorKind::FileTooLarge.into()));
        }
        Ok(contents)
    }
}

/// Its archive, and the folder in that. `None` if it is no pack.
pub(super) fn layer_of(found: &Found) -> Option<(&OciDescriptor, &str)> {
    let layer = found.layer(LAYER_TYPE)?;
    let title = layer.annotations.as_ref().and_then(|all| all.get(TITLE));
    Some((layer, title.map_or(FOLDER, String::as_str)))
}
