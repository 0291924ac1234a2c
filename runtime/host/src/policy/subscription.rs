//! What a config takes from a registry besides pinned components: a pack, or a component that follows its tag.

use super::layer::Layer;
use crate::platform::files;
use crate::project::Project;
use crate::store::hash;
use crate::store::packs::KeptVersion;
use tenter_core::config::{self, Digest, Keys};
use tenter_core::paths::AbsolutePath;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Pack,
    Component,
}

/// Which versions will do.
#[derive(Clone, Debug)]
pub enum Wanted {
    Pinned(Digest),
    /// By one of these public keys, each in base64.
    Signed(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Subscription {
    pub name: String,
    pub kind: Kind,
    /// `oci://REF`
    pub reference: String,
    pub wanted: Wanted,
    pub layer: Layer,
    /// The config file that names it.
    pub file: AbsolutePath,
    pub line: usize,
    pub key_files: Vec<AbsolutePath>,
    /// Where the user keeps its versions.
    pub own_store: Option<AbsolutePath>,
    /// For the machine's config, where an administrator keeps them. A version there is the only one that counts.
    pub shared_store: Option<AbsolutePath>,
    /// `None` until a version that will do is here.
    pub in_force: Option<InForce>,
}

#[derive(Clone, Debug)]
pub struct InForce {
    pub version: KeptVersion,
    pub store: AbsolutePath,
    /// That of its files.
    pub folder: AbsolutePath,
}

/// The folders that hold one store for each subscription.
#[derive(Clone, Debug, Default)]
pub(super) struct Stores {
    pub own: Option<String>,
    pub shared: Option<String>,
}

impl Wanted {
    /// Also gives the files that were read. The error is for the entry in `file`.
    pub(super) fn of(
        digest: Option<&Digest>,
        keys: &Keys,
        file: &AbsolutePath,
        home: Option<&str>,
    ) -> Result<(Self, Vec<AbsolutePath>), String> {
        if let Some(digest) = digest {
            return Ok((Self::Pinned(digest.clone()), Vec::new()));
        }
        let mut found = Vec::new();
        let mut key_files = Vec::new();
        for written in keys.written() {
            if Keys::is_inline(written) {
                found.extend(Keys::in_pem(written).map_err(|cause| format!("its `key` {cause}"))?);
            } else {
                let path = file.parent().locate(written, home).normalize();
                found.extend(read_keys(&path)?);
                key_files.push(path);
            }
        }
        Ok((Self::Signed(found), key_files))
    }

    /// A version that only a withdrawn key has signed no longer counts.
    pub fn admits(&self, version: &KeptVersion) -> bool {
        match self {
            Self::Pinned(digest) => *digest == version.digest,
            Self::Signed(keys) => version.signers.iter().any(|signer| keys.contains(signer)),
        }
    }
}

/// The public keys in a PEM file.
pub fn read_keys(path: &AbsolutePath) -> Result<Vec<String>, String> {
    match files::read_text(path, config::MAX_CONFIG_BYTES) {
        Ok(Some(text)) => Keys::in_pem(&text).map_err(|cause| format!("the key {path} {cause}")),
        Ok(None) => Err(format!("the key {path} does not exist; put it there, or correct `key`")),
        Err(error) => Err(format!("the key {path} cannot be read: {error}")),
    }
}

impl Subscription {
    /// Each project has stores of its own, so that its keys have no say in what runs elsewhere.
    pub(super) fn find_in(&mut self, stores: &Stores, project: &Project) {
        let owner = match self.layer {
            Layer::Machine => "machine",
            Layer::User => "user",
            Layer::Project => &project.id,
        };
        let pin = match &self.wanted {
            Wanted::Pinned(digest) => digest.hex(),
            Wanted::Signed(_) => "",
        };
        let name = hash::name_for(&[owner, &self.reference, pin]);
        let store_in = |folder: &String| files::absolute_text(folder).join(&name);
        self.own_store = stores.own.as_ref().map(store_in);
        self.shared_store = stores.shared.as_ref().filter(|_| self.layer == Layer::Machine).map(store_in);
        self.in_force = self.shared_store.iter().chain(&self.own_store).find_map(|store| self.in_force_in(store));
    }

    pub fn follows_tag(&self) -> bool {
        matches!(self.wanted, Wanted::Signed(_))
    }

    fn in_force_in(&self, store: &AbsolutePath) -> Option<InForce> {
        let version = KeptVersion::current_in(store).ok()?.filter(|version| self.wanted.admits(version))?;
        Some(InForce { folder: store.join(&version.folder), store: store.clone(), version })
    }
}
