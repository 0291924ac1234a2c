//! Registering in an agent's place for administrators, where no user can take it out.

use super::{HookLocation, Scope};
use crate::Error;
use std::collections::BTreeSet;
use tenter_core::agents::{Agent, Managed};
use tenter_core::config::HeaderValue;
use tenter_core::paths::{self, AbsolutePath};
use tenter_host::internals::{account, files, links};
use tenter_host::{Folders, Policy};

impl HookLocation {
    /// `None` if the agent has no such place.
    pub fn managed(agent: &'static Agent) -> Option<Self> {
        let path = AbsolutePath::root().join(&agent.setup.as_ref()?.managed.as_ref()?.path());
        Some(Self { agent, scope: Scope::Managed, path, depth: 0 })
    }

    /// What the agent has for administrators, if this is that place.
    pub fn as_managed(&self) -> Option<&'static Managed> {
        self.setup().managed.as_ref().filter(|_| self.scope == Scope::Managed)
    }

    /// Returns whether anything changed.
    pub fn install_managed(&self, policy: &Policy, program: &str) -> Result<bool, Error> {
        let is_new = !self.path.to_os().exists();
        let folder = self.path.parent();
        files::create_public_folders(&folder).map_err(Error::file("make", &folder))?;
        let changed = self.install(policy, program, false)?;
        if is_new {
            // Under a strict umask, no user's agent could read it.
            files::set_mode(&self.path, 0o644).map_err(Error::file("change the mode of", &self.path))?;
        }
        Ok(changed)
    }

    /// What [`HookLocation::install_managed`] writes where there is no file yet.
    pub fn managed_text(&self, policy: &Policy, program: &str) -> Result<String, Error> {
        Ok(self.text_with(None, &self.wanted_handlers(policy, program, false))?.unwrap_or_default())
    }
}

/// The file or folder through which a user could put something else in the place of `path`.
pub fn open_to_users(path: &AbsolutePath) -> Option<AbsolutePath> {
    account::open_to_users(path).or_else(|| account::open_to_users(&links::resolve(path)))
}

/// Those of the machine's config files, keys and tokens, or the folders that they are in, that only root can read.
/// Root's own checks pass, while every user is denied.
pub fn closed_to_users(policy: &Policy, folders: &Folders) -> BTreeSet<AbsolutePath> {
    let Some(machine) = folders.machine() else { return BTreeSet::new() };
    let mut needed = policy.files().to_vec();
    for (file, export) in policy.exports() {
        needed.extend(export.headers.iter().filter_map(|(_, value)| match value {
            HeaderValue::File(token) => Some(file.parent().locate(token, folders.home.as_deref()).normalize()),
            _ => None,
        }));
    }
    needed.iter().filter(|file| paths::is_within(file, &machine)).filter_map(account::closed_to_users).collect()
}
