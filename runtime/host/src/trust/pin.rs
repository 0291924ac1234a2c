//! One exact version of an entry: its text, and the content of the files that it names.

use crate::cache::Cache;
use crate::{Entry, Error, Folders, Project, files};
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use tenter_core::paths;

#[derive(Clone, Debug, Serialize)]
pub struct Pin {
    /// The same in every checkout of the project.
    pub digest: String,
    /// The SHA-256 of each named file that exists, by its path from the project's root.
    pub files: BTreeMap<String, String>,
    /// The entry as JSON.
    #[serde(skip)]
    pub entry: String,
    /// The digest of its code file, so that what runs is what was judged.
    #[serde(skip)]
    pub(crate) code: Option<String>,
}

impl Pin {
    pub(super) fn of(entry: &Entry, project: &Project, folders: &Folders, cache: &Cache) -> Result<Self, Error> {
        let digest_of = |path: &str| match cache.digest(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some).map_err(Error::file("read", path)),
        };
        let code = entry.code_file(folders).map(|path| digest_of(&path)).transpose()?.flatten();
        let name_of = |path: &str| paths::relative(&paths::normalize(path), &project.root).to_owned();
        let mut files = BTreeMap::from_iter(entry.code_file(folders).as_deref().map(name_of).zip(code.clone()));
        // Installed programs change with every upgrade, and are not the project's doing.
        for path in entry.named_files(folders).iter().filter(|path| paths::is_within(path, &project.root)) {
            if std::fs::metadata(path).is_ok_and(|found| found.is_file()) {
                files.extend(digest_of(path)?.map(|digest| (name_of(path), digest)));
            }
        }
        let pinned = serde_json::json!([entry.file_key, entry.canonical(), files]);
        Ok(Self { digest: files::sha256(pinned.to_string()), files, entry: entry.canonical().into(), code })
    }

    /// One digest for several pins, such as all of a project's.
    pub fn combined<'a>(pins: impl IntoIterator<Item = &'a Pin>) -> String {
        files::sha256(pins.into_iter().map(|pin| pin.digest.as_str()).collect::<String>())
    }
}
