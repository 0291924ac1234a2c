//! Which version of a fetched pack, or of a component that follows its tag, is in force.
//!
//! Each has a folder with `current.json` and one folder for each version. A version's folder is never changed, so
//! replacing that one file is the whole of an update.

use super::json::{self, Version};
use crate::error::Error;
use crate::platform::files::{self, Durability};
use serde::{Deserialize, Serialize};
use tenter_core::config::Digest;
use tenter_core::paths::AbsolutePath;

const CURRENT: &str = "current.json";
const MAX_BYTES: u64 = 1 << 20;
/// The only file in a component's version.
pub const COMPONENT_FILE: &str = "hook.wasm";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptVersion {
    pub version: Version<1>,
    /// Of its manifest.
    pub digest: Digest,
    /// As its manifest says. No older version replaces it.
    pub published: Option<jiff::Timestamp>,
    /// The public keys that had signed it, of those that were asked about.
    pub signers: Vec<String>,
    /// The name of its folder.
    pub folder: String,
    /// A hash of its files, by which damage is found.
    pub content: String,
    /// A hash of what was accepted, which stays through versions that ask for no more. A project's approval pins it.
    pub terms: String,
}

impl KeptVersion {
    /// `None` if `store` has none, or a damaged note of one.
    pub fn current_in(store: &AbsolutePath) -> Result<Option<Self>, Error> {
        let path = store.join(CURRENT);
        let Some(text) = files::read_text(&path, MAX_BYTES).map_err(Error::file("read", &path))? else {
            return Ok(None);
        };
        match json::parse(&path, text.as_bytes(), "") {
            Err(Error::Damaged { .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    /// The caller holds the store's lock. All users read the machine's store.
    pub fn make_current_in(&self, store: &AbsolutePath) -> Result<(), Error> {
        let path = store.join(CURRENT);
        let bytes = serde_json::to_vec(self).map_err(std::io::Error::from);
        bytes.and_then(|bytes| files::publish(&path, &bytes, Durability::Disk)).map_err(Error::file("write", &path))
    }
}
