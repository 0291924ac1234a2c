//! What a store knows besides the version in force. No event reads it, but for the start of a session.

use super::Asks;
use crate::Error;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter_core::config::Digest;
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::Subscription;
use tenter_host::internals::files::{self, Durability};
use tenter_host::internals::json::{self, Version};

const FILE: &str = "history.json";

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    version: Version<1>,
    /// What the last version in force asked for. `None` before the first.
    pub(super) accepted: Option<Vec<Asks>>,
    /// A version that asks for more.
    pub waiting: Option<Waiting>,
    /// The folders of the last versions, which a running process may still use.
    pub(super) kept: Vec<String>,
    /// When an update was last tried.
    pub checked: Option<Timestamp>,
    /// Why that changed nothing, if it failed.
    pub failure: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Waiting {
    pub digest: Digest,
    pub more: Vec<Asks>,
}

impl History {
    /// That of the store in use, or else of the user's.
    pub fn of(subscription: &Subscription) -> Result<Self, Error> {
        let store = subscription.in_force.as_ref().map(|kept| &kept.store).or(subscription.own_store.as_ref());
        store.map_or(Ok(Self::default()), Self::read)
    }

    /// A damaged one has accepted nothing.
    pub(super) fn read(store: &AbsolutePath) -> Result<Self, Error> {
        match json::load(&store.join(FILE), "") {
            Err(tenter_host::Error::Damaged { .. }) => Ok(Self { accepted: Some(Vec::new()), ..Self::default() }),
            other => Ok(other?),
        }
    }

    pub(super) fn write(&self, store: &AbsolutePath) -> Result<(), Error> {
        let path = store.join(FILE);
        let bytes = serde_json::to_vec(self).map_err(std::io::Error::from);
        bytes.and_then(|bytes| files::publish(&path, &bytes, Durability::Disk)).map_err(Error::file("write", &path))
    }
}
