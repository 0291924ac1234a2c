//! One exact version of an entry: its text, and the content of the files that it names.

use crate::error::Error;
use crate::platform::files;
use crate::policy::entry::Entry;
use crate::store::cache::Cache;
use crate::store::hash;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use tenter_core::paths::{self, AbsolutePath, ResolvedPath};

/// To be raised whenever the files that are found for an entry may differ. An approval from an earlier revision is
/// [matched more loosely](Pin::earlier_digests), and so outlives the change.
pub const REVISION: u32 = 2;
/// Of the files that an earlier revision may not have found, so many are tried in every combination.
const MAX_COMBINED: usize = 8;
/// Stands among the files of what comes from a registry.
const TERMS: &str = "<what it asks for>";

#[derive(Clone, Debug, Serialize)]
pub struct Pin {
    /// The same in every checkout of the project.
    pub digest: String,
    /// The SHA-256 of each named file that exists, by its path from the project's root.
    pub files: BTreeMap<String, String>,
    /// What the entry runs that could not be found, and so is not pinned.
    #[serde(skip)]
    pub unpinned: Vec<String>,
    /// The entry as JSON.
    #[serde(skip)]
    pub entry: String,
    /// The digest of its code file, so that what runs is what was judged.
    #[serde(skip)]
    pub(crate) code: Option<String>,
}

impl Pin {
    pub(crate) fn has_files_besides_code(&self) -> bool {
        let code_files = if self.code.is_some() { 1 } else { 0 };
        self.files.len() > code_files
    }

    pub(crate) fn of(entry: &Entry, home: Option<&str>, cache: &Cache) -> Result<Self, Error> {
        let code = entry.code_file(home).map(|path| digest_of(&path, cache)).transpose()?.flatten();
        let mut files = BTreeMap::new();
        match &entry.subscription {
            // Its keys vouch for each new version of its code.
            Some(subscription) => {
                files.extend(subscription.in_force.as_ref().map(|kept| (TERMS.into(), kept.version.terms.clone())));
                for key in &subscription.key_files {
                    files.extend(digest_of(key, cache)?.map(|digest| (name_of(entry, key), digest)));
                }
            }
            None => files.extend(entry.code_file(home).map(|path| name_of(entry, &path)).zip(code.clone())),
        }
        let named = entry.named_files(home)?;
        // Installed programs change with every upgrade, and are not the project's doing.
        for path in named.paths.iter().filter(|path| paths::is_within(path, &entry.project.root)) {
            if files::is_file(path) {
                files.extend(digest_of(path, cache)?.map(|digest| (name_of(entry, path), digest)));
            }
        }
        let digest = digest_with(entry, &files);
        Ok(Self { digest, files, unpinned: named.unknown, entry: entry.canonical().into(), code })
    }

    /// The digests that an earlier revision may have given the entry as it is now. It found the files in `recorded`,
    /// if that was its last version, and in any case those that the entry names plainly.
    pub(super) fn earlier_digests(
        &self,
        entry: &Entry,
        recorded: &BTreeMap<String, String>,
        home: Option<&str>,
        cache: &Cache,
    ) -> Vec<String> {
        let plain = BTreeSet::from_iter(entry.plainly_named_files(home).iter().map(|path| name_of(entry, path)));
        let mut all = self.files.clone();
        for name in recorded.keys() {
            let digest = digest_of(&entry.project.root.locate(name, None), cache);
            all.extend(digest.ok().flatten().map(|digest| (name.clone(), digest)));
        }
        let digest_keeping = |keeps: &dyn Fn(&String) -> bool| {
            let mut files = all.clone();
            files.retain(|name, _| plain.contains(name) || keeps(name));
            digest_with(entry, &files)
        };
        let doubtful = Vec::from_iter(all.keys().filter(|name| !plain.contains(*name)).take(MAX_COMBINED));
        let is_chosen = |choice: usize, name: &String| {
            doubtful.iter().position(|other| *other == name).is_some_and(|at| choice >> at & 1 == 1)
        };
        let combinations = (0..1 << doubtful.len()).map(|choice| digest_keeping(&|name| is_chosen(choice, name)));
        [self.digest.clone()]
            .into_iter()
            .chain(combinations)
            .chain([digest_keeping(&|name| recorded.contains_key(name))])
            .collect()
    }

    /// Its digest in each other worktree, where the files that were not `recorded` may differ.
    pub(super) fn in_other_worktrees(
        &self,
        entry: &Entry,
        recorded: &BTreeMap<String, String>,
        cache: &Cache,
    ) -> Vec<String> {
        let digest_in = |root: &ResolvedPath| {
            let mut files = self.files.clone();
            for (name, digest) in files.iter_mut().filter(|(name, _)| !recorded.contains_key(*name)) {
                *digest = digest_of(&root.locate(name, None), cache).ok()??;
            }
            Some(digest_with(entry, &files))
        };
        entry.project.other_worktrees().iter().filter_map(digest_in).collect()
    }

    /// One digest for several pins, such as all of a project's.
    pub fn combined<'a>(pins: impl IntoIterator<Item = &'a Pin>) -> String {
        hash::sha256(pins.into_iter().map(|pin| pin.digest.as_str()).collect::<String>())
    }
}

fn digest_with(entry: &Entry, files: &BTreeMap<String, String>) -> String {
    hash::sha256(serde_json::json!([entry.file_key, entry.canonical(), files]).to_string())
}

fn name_of(entry: &Entry, path: &AbsolutePath) -> String {
    paths::relative(&path.normalize(), &entry.project.root).into()
}

/// `None` if there is no such file.
fn digest_of(path: &AbsolutePath, cache: &Cache) -> Result<Option<String>, Error> {
    match cache.digest(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(Error::file("read", path)),
    }
}
