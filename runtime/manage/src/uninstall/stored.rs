//! The folders that tenter has filled, and the user's config.

use crate::Error;
use crate::edit::is_link;
use std::fs;
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::{files, links};
use tenter_host::{Folders, Project};

/// Only folders that exist.
pub struct Stored {
    /// What tenter wrote by itself.
    pub data: Vec<StoredFolder>,
    /// What the user wrote.
    pub config: Option<StoredFolder>,
}

pub struct StoredFolder {
    pub path: AbsolutePath,
    pub holds: &'static str,
    /// Why it is not to be deleted, even with a yes.
    pub kept_because: Option<&'static str>,
}

impl Stored {
    pub fn find(here: &Project, folders: &Folders) -> Self {
        let own = [
            (&folders.cache, "compiled hooks"),
            (&folders.components, "fetched components"),
            (&folders.packs, "fetched packs"),
            (&folders.state, "hooks' state"),
            (&folders.journal, "the journal and recordings"),
            (&folders.trust, "your approvals"),
        ];
        let mut precious = vec![AbsolutePath::from(here.root.clone())];
        precious.extend(folders.home.as_deref().map(files::absolute_text));
        let config = StoredFolder::at(&folders.config, "your own config and hooks", &precious);
        // The variables that name these folders may all have one value.
        precious.extend(config.as_ref().map(|config| config.path.clone()));
        let data = own.into_iter().filter_map(|(path, holds)| StoredFolder::at(path, holds, &precious)).collect();
        Self { data, config }
    }
}

impl StoredFolder {
    fn at(path: &Option<String>, holds: &'static str, precious: &[AbsolutePath]) -> Option<Self> {
        let path = files::absolute_text(path.as_deref()?);
        let real = links::resolve(&path);
        let kept_because = if is_link(&path) {
            Some("it is a link")
        } else if path.join(".git").to_os().exists() {
            Some("it is a repository")
        } else if precious.iter().any(|other| links::resolve(other).is_within(&real)) {
            Some("it also holds your own files")
        } else {
            None
        };
        path.to_os().is_dir().then_some(Self { path, holds, kept_because })
    }

    /// Follows no link inside it.
    pub fn delete(&self) -> Result<(), Error> {
        // It may have been inside one that was deleted before.
        if self.path.to_os().exists() {
            fs::remove_dir_all(self.path.to_os()).map_err(Error::file("delete", &self.path))?;
        }
        if self.path.parent().name() == "tenter" {
            // It stays while it holds anything.
            let _ = fs::remove_dir(self.path.parent().to_os());
        }
        Ok(())
    }
}
