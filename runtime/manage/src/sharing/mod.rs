//! Registries, signatures, and components that come from elsewhere. Nothing here is called while an event is handled.
//!
//! A fetched component is kept under its SHA-256, which is also what an entry's `digest` pins.

pub(crate) mod artifact;
pub(crate) mod component;
pub(crate) mod cosign;
pub(crate) mod download;
mod keys;
mod login;
pub(crate) mod registry;
pub(crate) mod transport;

pub use artifact::Artifact;
pub use keys::SigningKey;

use crate::Error;
use crate::inspect::Inspection;
use std::time::Duration;
use tenter_core::config::{Digest, Grant, OCI_SCHEME, Source};
use tenter_host::internals::cache::MAX_FILE_BYTES;
use tenter_host::internals::{files, hash};
use tenter_host::{Entry, Folders};

const CONNECT_TIME: Duration = Duration::from_secs(15);
/// How long a transfer may stand still.
const STALL_TIME: Duration = Duration::from_secs(60);

/// Told the bytes so far, and the total if that is known.
pub type Progress<'a> = &'a (dyn Fn(u64, Option<u64>) + Sync);

/// A component that this tenter can run, in memory until it is kept.
pub struct Fetched {
    pub inspection: Inspection,
    bytes: Vec<u8>,
    is_remote: bool,
}

/// `place` is `oci://REF`, a URL or a file. With a `pin`, only those bytes will do, wherever a tag points by now.
pub async fn fetch(place: &str, pin: Option<&Digest>, progress: Progress<'_>) -> Result<Fetched, Error> {
    let failed = |cause| Error::Fetch { place: place.into(), cause };
    let is_remote = Source::is_remote(place);
    let bytes = if place.starts_with(OCI_SCHEME) {
        component::pull(place, pin, progress).await.map_err(failed)?
    } else if is_remote {
        download::url(place, progress).await.map_err(failed)?
    } else {
        let (bytes, _) =
            files::read(&files::absolute_text(place), MAX_FILE_BYTES).map_err(Error::file("read", place))?;
        bytes
    };
    if let Some(pin) = pin
        && pin.hex() != hash::sha256(&bytes)
    {
        return Err(Error::DigestMismatch { place: place.into(), digest: pin.to_string() });
    }
    Ok(Fetched { inspection: Inspection::of_usable(&bytes, place)?, bytes, is_remote })
}

impl Fetched {
    pub fn digest(&self) -> Digest {
        Digest::of_hex(&self.inspection.sha256)
    }

    /// What its manifest asks for.
    pub fn wants(&self) -> Grant {
        self.inspection.manifest.as_ref().map(|manifest| manifest.grant.clone()).unwrap_or_default()
    }

    /// Stores it whole or not at all. A local file is kept too, so that an update can tell what it used to ask for.
    pub fn keep(&self, folders: &Folders) -> Result<(), Error> {
        let Some(path) = folders.component_file(&self.digest()) else {
            if self.is_remote {
                return Err(tenter_host::Error::NoFolder("fetched components").into());
            }
            return Ok(());
        };
        files::private_folder(&path.parent())
            .and_then(|()| files::put(&path, &self.bytes))
            .map_err(Error::file("write", &path))
    }

    /// The pinned component of an entry, if it has been kept and is intact.
    pub async fn kept(entry: &Entry, folders: &Folders) -> Option<Self> {
        let pin = entry.hook.digest.as_ref()?;
        fetch(&folders.component_file(pin)?, Some(pin), &|_, _| {}).await.ok()
    }
}
