//! What the user has approved, one file for each project.

use super::{Pin, Trust};
use crate::files::{self, Durability, Version};
use crate::{Entry, Error, Folders, Project};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use tenter_core::config::Filter;
use tenter_core::{EventKind, paths};

const REMEDY: &str = "Delete it, and run `tenter trust` again";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Approvals {
    version: Version<1>,
    pub project: String,
    /// None of the project's hooks run.
    pub ignored: bool,
    pub hooks: Vec<Approved>,
}

/// Every approved version of one entry, and what the latest of them was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approved {
    /// The config file, relative to the project's root.
    pub file: String,
    pub name: String,
    pub digests: BTreeSet<String>,
    pub entry: String,
    pub files: BTreeMap<String, String>,
    /// The events that it guarded, and with `filter` the calls: these are not let through once it has changed.
    pub guards: Vec<EventKind>,
    pub filter: Filter,
}

impl Approvals {
    pub fn of(&self, entry: &Entry) -> Option<&Approved> {
        self.hooks.iter().find(|approved| approved.is_for(entry))
    }

    /// Earlier approved versions stay approved, so that switching branches asks nothing twice.
    pub fn approve(&mut self, entry: &Entry, pin: &Pin) {
        let mut digests = self.of(entry).map(|approved| approved.digests.clone()).unwrap_or_default();
        digests.insert(pin.digest.clone());
        self.hooks.retain(|approved| !approved.is_for(entry));
        self.hooks.push(Approved {
            file: entry.file_key.clone(),
            name: entry.hook.name.clone(),
            digests,
            entry: pin.entry.clone(),
            files: pin.files.clone(),
            guards: entry.hook.on.iter().copied().filter(|kind| entry.hook.guards(*kind)).collect(),
            filter: entry.hook.filter.clone(),
        });
    }

    /// Forgets every version of the hooks of this name, or of all. Returns how many hooks that was.
    pub fn revoke(&mut self, name: Option<&str>) -> usize {
        self.hooks.extract_if(.., |approved| name.is_none_or(|name| approved.name == name)).count()
    }
}

impl Approved {
    /// How `pin` differs from the version last approved, one sentence each.
    pub fn changes_to(&self, pin: &Pin) -> Vec<String> {
        let keys = |entry: &str| serde_json::from_str::<BTreeMap<String, serde_json::Value>>(entry).unwrap_or_default();
        let (old, new) = (keys(&self.entry), keys(&pin.entry));
        let shown = |value: Option<&serde_json::Value>| value.map_or("not set".into(), ToString::to_string);
        let changed_keys =
            BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter().filter(|key| old.get(*key) != new.get(*key));
        let changed_files = self.files.iter().filter(|(file, digest)| pin.files.get(*file) != Some(digest));
        let keys =
            changed_keys.map(|key| format!("`{key}` was {}, and is now {}.", shown(old.get(key)), shown(new.get(key))));
        keys.chain(changed_files.map(|(file, _)| format!("The content of {file} has changed."))).collect()
    }

    pub fn differs_only_in_code(&self, pin: &Pin) -> bool {
        let is_known = |(file, digest)| self.files.get(file) == Some(digest) || Some(digest) == pin.code.as_ref();
        self.entry == pin.entry && self.files.keys().eq(pin.files.keys()) && pin.files.iter().all(is_known)
    }

    fn is_for(&self, entry: &Entry) -> bool {
        self.file == entry.file_key && self.name == entry.hook.name
    }
}

/// The same approvals for every project, for an embedder that keeps them itself.
impl Trust for Approvals {
    fn approvals(&self, _: &Project) -> Result<Approvals, Error> {
        Ok(self.clone())
    }
}

pub struct TrustStore {
    folder: Option<String>,
}

impl TrustStore {
    pub fn new(folders: &Folders) -> Self {
        Self { folder: folders.trust.clone() }
    }

    /// Reads, changes and writes a project's approvals under a lock.
    pub async fn update<T>(&self, project: &Project, change: impl FnOnce(&mut Approvals) -> T) -> Result<T, Error> {
        let folder = self.folder.as_ref().ok_or(Error::NoFolder("approvals"))?;
        let opened =
            files::private_folder(folder).and_then(|()| File::open(folder)).map_err(Error::file("open", folder))?;
        let _lock = files::lock(opened).await.map_err(Error::file("lock", folder))?;
        let mut approvals = Approvals { project: project.id.clone(), ..self.approvals(project)? };
        let result = change(&mut approvals);
        files::save(&file_of(folder, project), &approvals, Durability::Disk)?;
        Ok(result)
    }

    /// The approvals of every project, by its path.
    pub fn all(&self) -> Result<Vec<Approvals>, Error> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let paths = entries
            .filter_map(|entry| entry.path().into_os_string().into_string().ok())
            .filter(|path| path.ends_with(".json"));
        let mut all = paths.map(|path| files::load(&path, REMEDY)).collect::<Result<Vec<Approvals>, _>>()?;
        all.retain(|approvals| approvals.ignored || !approvals.hooks.is_empty());
        all.sort_by(|a, b| a.project.cmp(&b.project));
        Ok(all)
    }
}

impl Trust for TrustStore {
    fn approvals(&self, project: &Project) -> Result<Approvals, Error> {
        self.folder.as_ref().map_or(Ok(Approvals::default()), |folder| files::load(&file_of(folder, project), REMEDY))
    }
}

fn file_of(folder: &str, project: &Project) -> String {
    paths::join(folder, &format!("{}.json", files::name_for(&[&project.id])))
}
