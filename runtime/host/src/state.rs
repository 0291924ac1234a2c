//! A hook's own key-value store, one folder for each hook and project.
//!
//! The folder is locked from first use until the call ends. The project's values are in one file, and each session's in
//! another, so that old sessions cost a new one nothing.

use crate::files::{self, Durability, Version};
use crate::scene::Scene;
use crate::scene::world::{StateValue, States};
use crate::{Error, Project};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::time::Duration;
use tenter_core::{Event, paths};

/// Keys and values together, in each scope.
const MAX_BYTES: usize = 256 << 10;
/// What a key costs beyond its text, so that many tiny keys are bounded too.
const KEY_OVERHEAD: usize = 16;
const SESSION_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const PROJECT_FILE: &str = "project.json";
const REMEDY: &str = "Restore the file, or delete it to start with an empty store";

#[derive(Clone, Copy)]
pub enum Scope {
    Session,
    Project,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Stored {
    version: Version<1>,
    values: BTreeMap<String, String>,
    /// A session's file and values, written along with the project's so that both scopes commit in one step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pending: Option<(String, BTreeMap<String, String>)>,
}

struct Values {
    file: String,
    stored: Stored,
    bytes: usize,
    changed: bool,
}

/// An open store. Dropping it discards the changes.
pub struct Store {
    session: Values,
    project: Values,
    backing: Backing,
}

enum Backing {
    Folder {
        path: String,
        _lock: File,
    },
    /// A simulated scene, and the hook's name in it.
    World(Scene, String),
}

impl Store {
    /// `owner` is the hook's config file and name.
    pub async fn open(scene: &Scene, project: &Project, owner: [&str; 2], event: &Event) -> Result<Self, Error> {
        if let Some(play) = scene.simulated() {
            let given = play.world.state.of(owner[1]);
            let [session, project] = [&given.session, &given.project].map(|values| {
                Values::new(
                    String::new(),
                    Stored {
                        values: values.iter().map(|(key, value)| (key.clone(), value.0.clone())).collect(),
                        ..Stored::default()
                    },
                )
            });
            return Ok(Self { session, project, backing: Backing::World(scene.clone(), owner[1].into()) });
        }
        let base = scene.folders.state.as_ref().ok_or(Error::NoFolder("state"))?;
        let folder = paths::join(base, &files::name_for(&[&project.id, owner[0], owner[1]]));
        let opened =
            files::private_folder(&folder).and_then(|()| File::open(&folder)).map_err(Error::file("open", &folder))?;
        let lock = files::lock(opened).await.map_err(Error::file("lock", &folder))?;
        let mut project = Values::load(&folder, PROJECT_FILE.into())?;
        project.settle(&folder)?;
        let session =
            Values::load(&folder, format!("session-{}.json", files::name_for(&[&event.agent, &event.session])))?;
        let store = Self { session, project, backing: Backing::Folder { path: folder, _lock: lock } };
        if let Some(mut play) = scene.recording() {
            play.world.state.hooks.entry(owner[1].into()).or_insert_with(|| store.states());
        }
        Ok(store)
    }

    fn states(&self) -> States {
        let [session, project] = [&self.session, &self.project].map(|scope| {
            scope.stored.values.iter().map(|(key, value)| (key.clone(), StateValue(value.clone()))).collect()
        });
        States { session, project, ..States::default() }
    }

    pub fn get(&mut self, scope: Scope, key: &str) -> Option<&String> {
        self.values(scope).stored.values.get(key)
    }

    pub fn keys(&mut self, scope: Scope) -> Vec<String> {
        self.values(scope).stored.values.keys().cloned().collect()
    }

    pub fn set(&mut self, scope: Scope, key: String, value: String) -> Result<(), Error> {
        let values = self.values(scope);
        let old = values.stored.values.get(&key);
        let bytes = values.bytes + cost(&key, &value) - old.map_or(0, |old| cost(&key, old));
        if bytes > MAX_BYTES {
            return Err(Error::Invalid(format!("the store is full: each scope holds {} KiB", MAX_BYTES >> 10)));
        }
        values.changed |= old != Some(&value);
        values.bytes = bytes;
        values.stored.values.insert(key, value);
        Ok(())
    }

    pub fn delete(&mut self, scope: Scope, key: &str) {
        let values = self.values(scope);
        if let Some(old) = values.stored.values.remove(key) {
            values.bytes -= cost(key, &old);
            values.changed = true;
        }
    }

    pub fn commit(mut self) -> Result<(), Error> {
        let folder = match &self.backing {
            Backing::Folder { path, .. } => path,
            Backing::World(scene, hook) => {
                scene.simulated().map(|mut play| play.world.state.hooks.insert(hook.clone(), self.states()));
                return Ok(());
            }
        };
        if self.session.changed && !fs::exists(paths::join(folder, &self.session.file)).unwrap_or(true) {
            Self::forget_old_sessions(folder);
        }
        match (self.project.changed, self.session.changed) {
            (true, true) => {
                self.project.stored.pending = Some((self.session.file, self.session.stored.values));
                self.project.save(folder)?;
                self.project.settle(folder)
            }
            (true, false) => self.project.save(folder),
            (false, true) => self.session.save(folder),
            (false, false) => Ok(()),
        }
    }

    fn values(&mut self, scope: Scope) -> &mut Values {
        match scope {
            Scope::Session => &mut self.session,
            Scope::Project => &mut self.project,
        }
    }

    fn forget_old_sessions(folder: &str) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name() != PROJECT_FILE && files::age(entry.metadata()) > Some(SESSION_LIFETIME) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Values {
    fn new(file: String, stored: Stored) -> Self {
        Self { file, bytes: stored.values.iter().map(|(key, value)| cost(key, value)).sum(), stored, changed: false }
    }

    fn load(folder: &str, file: String) -> Result<Self, Error> {
        files::load(&paths::join(folder, &file), REMEDY).map(|stored| Self::new(file, stored))
    }

    fn save(&self, folder: &str) -> Result<(), Error> {
        files::save(&paths::join(folder, &self.file), &self.stored, Durability::Process)
    }

    /// Moves pending values to their own file.
    fn settle(&mut self, folder: &str) -> Result<(), Error> {
        let Some((file, values)) = self.stored.pending.take() else { return Ok(()) };
        files::save(&paths::join(folder, &file), &Stored { values, ..Stored::default() }, Durability::Process)?;
        self.save(folder)
    }
}

fn cost(key: &str, value: &str) -> usize {
    KEY_OVERHEAD + key.len() + value.len()
}
