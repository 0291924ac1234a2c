//! Packs: reading, checking and publishing one, and keeping those that a config subscribes to up to date.

mod archive;
mod asks;
mod contents;
mod history;
mod inspection;
mod pull;
mod update;

pub use asks::Asks;
pub use contents::Contents;
pub use history::History;
pub use inspection::{Published, Remote, Version};
pub use pull::{Wants, is_trusted, waiting_notices};
pub use update::{Update, Updated, is_intact};

use crate::inspect::Inspection;
use crate::{Error, simulation};
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;
use tenter_core::EventKind;
use tenter_core::config::{ConfigError, PACK_VARIABLE, Source};
use tenter_core::decide::Failure;
use tenter_core::paths::{self, AbsolutePath, ResolvedPath};
use tenter_host::internals::{files, links};
use tenter_host::{Entry, Policy, Project, Runtime};

/// What all of a pack's hooks may take for one event. A registration leaves room for that, whatever the version.
pub const MAX_EVENT_TIME: Duration = Duration::from_secs(600);

/// A pack that loads, and whose code is all there.
pub struct Pack {
    pub folder: AbsolutePath,
    /// Its hooks alone, under their own names.
    pub policy: Policy,
    _temporary: Option<TempDir>,
}

impl Pack {
    pub fn open(folder: &AbsolutePath, runtime: &Runtime) -> Result<Self, Error> {
        let pack = Self { folder: folder.clone(), policy: policy_of(folder, runtime), _temporary: None };
        pack.check(runtime).map_err(|mut error| {
            // Its folder may be one that only tenter knows.
            error.file = paths::relative(&error.file, folder).into();
            Error::BadPack(error)
        })?;
        Ok(pack)
    }

    /// In a folder that lasts as long as the result.
    pub fn of(contents: &Contents, runtime: &Runtime) -> Result<Self, Error> {
        let temporary = files::temporary(0o700).tempdir().map_err(Error::file("make", "a temporary folder"))?;
        let folder = links::resolve(&files::absolute(temporary.path())).join("pack");
        contents.write_to(&folder)?;
        Ok(Self { _temporary: Some(temporary), ..Self::open(&folder, runtime)? })
    }

    pub fn hooks(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.policy.entries().iter().filter(|entry| entry.is_on_somewhere())
    }

    pub fn asks(&self) -> Vec<Asks> {
        self.hooks().map(|entry| Asks::of_hook(&entry.hook)).collect()
    }

    fn check(&self, runtime: &Runtime) -> Result<(), ConfigError> {
        self.policy.require_whole()?;
        // A misnamed file would otherwise take a whole fleet's guards away.
        if self.policy.entries().is_empty() {
            let message = "it has no hooks. To do without them, give them `enabled = false`";
            return Err(ConfigError::new(&self.folder.join(Policy::FILE_NAME), None, message));
        }
        for entry in self.hooks() {
            let hook = &entry.hook;
            let at_entry = |cause| ConfigError::new(&hook.file, Some(hook.line), format!("`{}` {cause}", hook.name));
            check_code(entry, runtime).and_then(|()| self.check_scripts(entry)).map_err(at_entry)?;
        }
        for kind in EventKind::ALL {
            let times =
                self.hooks().filter(|entry| entry.hook.on.contains(&kind)).map(|entry| entry.hook.limits.time());
            if times.sum::<Duration>() > MAX_EVENT_TIME {
                let seconds = MAX_EVENT_TIME.as_secs();
                let message =
                    format!("its hooks on `{kind}` may take over {seconds} s in all; lower their `limits.time`");
                return Err(ConfigError::new(&self.folder.join(Policy::FILE_NAME), None, message));
            }
        }
        Ok(())
    }

    /// Those that its command lines run. The error reads on from the hook's name.
    fn check_scripts(&self, entry: &Entry) -> Result<(), String> {
        let project = &entry.roots[0];
        for script in entry.scripts(project, None) {
            if let Some(name) = paths::below(&script.path, project)
                && files::is_file(&self.folder.join(name))
            {
                return Err(format!(
                    "would run the project's {name}. For the pack's, write \"${PACK_VARIABLE}\"/{name}"
                ));
            }
            if paths::is_within(&script.path, &self.folder)
                && !entry.hook.source.is_sandboxed()
                && let Some(fault) = script.own_fault()
            {
                return Err(format!("could not start: {}", fault.replace(&format!("{}/", self.folder), "")));
            }
        }
        Ok(())
    }
}

/// Compiles a hook, and sees that its script and its settings load. No program of its own is started.
pub async fn prepare(entry: &Entry, runtime: &Runtime) -> Result<(), Error> {
    let unprepared = |failure| Error::UnpreparedHook { hook: entry.hook.name.clone(), failure };
    runtime.prepare(entry).await.map_err(unprepared)?;
    if entry.hook.source.native().is_none()
        && let Some(failure) = simulation::failure_on_made_up_event(entry, &entry.project, runtime).await
        && let Some(cause) = simulation::loading_error(&failure)
    {
        return Err(unprepared(Failure::new(cause, "Correct it, and publish it again")));
    }
    Ok(())
}

/// In a project that has no remotes and no files, so that it is the same everywhere.
pub(crate) fn policy_of(folder: &AbsolutePath, runtime: &Runtime) -> Policy {
    let root = ResolvedPath::imagined("/project");
    let stores = runtime.folders().packs.as_deref().map(files::absolute_text);
    let is_fetched = stores.is_some_and(|stores| paths::is_within(folder, &stores));
    Policy::of_pack(folder, is_fetched, Arc::new(Project::plain(root.clone(), root)), runtime.folders().home.clone())
}

/// The error reads on from the hook's name.
fn check_code(entry: &Entry, runtime: &Runtime) -> Result<(), String> {
    let source = &entry.hook.source;
    if let Some((named, file)) = source.file().zip(entry.code_file(None))
        && !files::is_file(&file)
    {
        return Err(format!("names {named}, which is not in the pack; build it, or copy it there"));
    }
    if source.wasm().is_none() && !matches!(source, Source::Builtin(_)) {
        return Ok(());
    }
    let found = runtime.sandbox().code(entry).and_then(|code| Inspection::of_bytes(&code.bytes()?));
    let found = found.map_err(|failure| failure.to_string())?;
    if !found.problems.is_empty() {
        return Err(format!("cannot be used. {}", found.problems.join(" ")));
    }
    let settings = serde_json::from_str(&entry.hook.settings).unwrap_or_default();
    found.manifest.map_or(Ok(()), |manifest| manifest.check_settings(&settings))
}
