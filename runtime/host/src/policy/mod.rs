//! Which hooks apply to a project, which of them are trusted, and which files each may use.

pub mod agent_files;
mod entry;
pub mod file_grants;
mod includes;
mod layer;
mod loading;
mod named_files;
mod own_calls;
pub mod own_files;
pub mod own_folders;
mod packs;
mod plugin_includes;
pub mod plugins;
mod project_code;
pub mod refusal;
pub mod requirements;
pub mod script;
pub mod script_file;
pub mod subscription;
pub mod trust;

pub use entry::{Entry, Roots};
pub use includes::{find_hooks, hook_files};
pub use layer::Layer;
pub use own_calls::OwnCall;

use crate::project::Project;
use crate::store::folders::Folders;
use entry::Canonical;
use own_files::OwnFiles;
use std::sync::{Arc, OnceLock};
use subscription::{Stores, Subscription};
use tenter_core::EventKind;
use tenter_core::agents::Agent;
use tenter_core::config::{self, ConfigError, Export, Hook, Projects};
use tenter_core::paths::{self, AbsolutePath, ResolvedPath};

/// The loaded config of one project.
#[derive(Debug)]
pub struct Policy {
    pub project: Arc<Project>,
    /// What `~` means in an include.
    pub home: Option<String>,
    working_root: ResolvedPath,
    entries: Vec<Arc<Entry>>,
    warnings: Vec<String>,
    /// Keep each event whole, for replay.
    pub(crate) records: bool,
    /// Each with the file that it is in.
    exports: Vec<(AbsolutePath, Export)>,
    broken: Vec<(Layer, ConfigError)>,
    /// Every config file that was looked for.
    files: Vec<AbsolutePath>,
    /// The dialect and id of each `plugin` include.
    plugins: Vec<(&'static str, String)>,
    /// The user's config folder, where that lies in the project and so counts as the project's.
    borrowed_folder: Option<AbsolutePath>,
    stores: Stores,
    subscriptions: Vec<Arc<Subscription>>,
    /// If it holds one pack alone, that pack's folder.
    pack_root: Option<AbsolutePath>,
    own_files: OnceLock<Arc<OwnFiles>>,
    /// They are read only if an entry has `projects`.
    remotes: OnceLock<Option<Vec<String>>>,
}

impl Policy {
    pub const FILE_NAME: &str = "hooks.toml";
    /// Beside that file, a folder of more such files.
    pub const DROP_INS: &str = "hooks.d";

    /// A policy with no hooks.
    pub fn new(project: Project) -> Self {
        Self::sharing(Arc::new(project))
    }

    fn sharing(project: Arc<Project>) -> Self {
        Self {
            working_root: project.root.clone(),
            project,
            stores: Stores::default(),
            subscriptions: Vec::new(),
            pack_root: None,
            home: None,
            entries: Vec::new(),
            warnings: Vec::new(),
            records: false,
            exports: Vec::new(),
            broken: Vec::new(),
            files: Vec::new(),
            plugins: Vec::new(),
            borrowed_folder: None,
            own_files: OnceLock::new(),
            remotes: OnceLock::new(),
        }
    }

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    /// The files that did not load.
    pub fn broken(&self) -> &[(Layer, ConfigError)] {
        &self.broken
    }
}

/// For tenter's own crates.
#[doc(hidden)]
impl Policy {
    fn add_entry(
        &mut self,
        layer: Layer,
        mut hook: Hook,
        canonical: Canonical,
        run_by: &'static [&'static str],
    ) -> &mut Entry {
        let is_for_other_projects = hook.enabled && !self.is_among(&hook.projects);
        hook.enabled &= !is_for_other_projects;
        let project = if layer == Layer::Project { self.project_of(&hook.file) } else { &self.project }.clone();
        let file_key =
            if layer == Layer::Project { paths::relative(&hook.file, &project.root) } else { &hook.file }.into();
        let base = self.base_of(layer, &AbsolutePath::from_text(&hook.file));
        let mut roots = project.in_every_worktree(&base);
        if self.project.root.is(&base) && !self.working_root.is(&base) {
            roots.push(self.working_root.clone().into());
        }
        let roots = Roots::new(roots);
        let added = self.entries.push_mut(Arc::new(Entry {
            hook,
            layer,
            subscription: None,
            pack: None,
            project,
            roots,
            file_key,
            run_by,
            is_for_other_projects,
            recorded_code: None,
            canonical,
        }));
        Arc::get_mut(added).expect("nothing else holds it yet")
    }

    /// Where that cannot be told, it is.
    fn is_among(&self, projects: &Projects) -> bool {
        if projects.are_all() {
            return true;
        }
        let home = self.home.as_deref();
        let Some(remotes) = self.remotes.get_or_init(|| self.project.remotes(home)) else { return true };
        projects.admit(&[&self.project.start, &self.project.id], remotes, home)
    }

    /// Adds another policy's entry, as trusted, with other roots.
    #[cfg(feature = "internals")]
    pub fn add_trusted_copy(&mut self, entry: &Entry, roots: Roots, place: &str, recorded_code: Option<String>) {
        let mut hook = entry.hook.clone();
        hook.origin = Some(place.into());
        hook.enabled = entry.is_on_somewhere();
        let file_key = entry.file_key.clone();
        let canonical = Canonical::Known(String::new());
        self.entries.push(Arc::new(Entry {
            hook,
            layer: Layer::User,
            subscription: entry.subscription.clone(),
            pack: entry.pack.clone(),
            project: self.project.clone(),
            roots,
            file_key,
            run_by: entry.run_by,
            is_for_other_projects: false,
            recorded_code,
            canonical,
        }));
    }

    /// Has this agent's events pass over some hooks, as over those that it runs itself. For a policy just loaded.
    #[cfg(feature = "internals")]
    pub fn leave_out(&mut self, agent: &'static Agent, is_left_out: fn(&Entry) -> bool) {
        for entry in self.entries.iter_mut().filter(|entry| is_left_out(entry)) {
            Arc::get_mut(entry).expect("nothing else holds it yet").run_by = std::slice::from_ref(&agent.name);
        }
    }

    /// Whether some hook may replace or withhold a tool's result. A file that does not load may hold one.
    pub fn may_withhold(&self) -> bool {
        let kind = EventKind::PostTool;
        self.entries.iter().any(|entry| entry.hook.enabled && entry.hook.guards(kind)) || !self.broken.is_empty()
    }

    /// Whether `tenter allow` may overrule a question of tenter's own. Those stand in for every guard.
    pub fn may_waive_own_questions(&self) -> bool {
        let is_firm = |entry: &Arc<Entry>| {
            let sees_calls = [EventKind::PreTool, EventKind::PermissionRequest].map(|kind| entry.hook.listens_to(kind));
            sees_calls.contains(&true) && entry.hook.mode == config::Mode::Enforce && !entry.may_be_loosened()
        };
        !self.entries.iter().any(is_firm) && !self.broken.iter().any(|(layer, _)| *layer == Layer::Machine)
    }

    /// Whether a hook only watches such an event.
    pub fn has_observer(&self, kind: EventKind) -> bool {
        self.entries.iter().any(|entry| entry.hook.listens_to(kind) && entry.hook.mode == config::Mode::Observe)
    }

    /// The folder that is worked on. It is the project's root, unless that is the home folder.
    pub fn working_root(&self) -> &ResolvedPath {
        &self.working_root
    }

    /// The folder that the agent named, if that is gone and no project's config was found in its place.
    pub(crate) fn lost_project(&self) -> Option<&AbsolutePath> {
        let is_found =
            |entry: &Arc<Entry>| entry.layer == Layer::Project && Some(entry.roots[0].as_str()) != self.home.as_deref();
        let missing = self.project.missing_folder()?;
        if self.entries.iter().any(is_found) { None } else { Some(missing) }
    }

    /// The innermost repository that holds a project's file.
    pub(crate) fn project_of(&self, file: &str) -> &Arc<Project> {
        let mut all = std::iter::once(&self.project).chain(self.project.outer());
        all.find(|project| paths::is_within(file, &project.root)).unwrap_or(&self.project)
    }

    /// What the globs of a config file are relative to.
    fn base_of(&self, layer: Layer, file: &AbsolutePath) -> AbsolutePath {
        let is_in_project = layer == Layer::Project && !self.is_borrowed(file);
        if is_in_project { loading::config_folder_of(file).parent() } else { self.working_root.clone().into() }
    }

    /// Whether it is a config file of the user's that counts as the project's.
    fn is_borrowed(&self, file: &AbsolutePath) -> bool {
        self.borrowed_folder.as_ref().is_some_and(|folder| *folder == loading::config_folder_of(file))
    }

    /// What included files hold that tenter does not run.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The dialect and id of each `plugin` include, whether it loads or not.
    pub fn plugins(&self) -> &[(&'static str, String)] {
        &self.plugins
    }

    /// Where the machine's and the user's config send the journal, each with its config file.
    pub fn exports(&self) -> &[(AbsolutePath, Export)] {
        &self.exports
    }

    /// The packs that come from a registry, and the components that follow a tag.
    pub fn subscriptions(&self) -> &[Arc<Subscription>] {
        &self.subscriptions
    }

    /// Every config file that applies or would, included ones too.
    pub fn files(&self) -> &[AbsolutePath] {
        &self.files
    }

    /// Whether a config file there would apply.
    pub(crate) fn would_load(&self, file: &AbsolutePath) -> bool {
        self.files.contains(file) || self.files.contains(&loading::config_folder_of(file).join(Self::FILE_NAME))
    }

    pub fn listens_to(&self, kind: EventKind) -> bool {
        self.entries.iter().any(|entry| entry.hook.listens_to(kind))
    }

    /// Whether a hook may run a program or send a request, for which alone Tokio's I/O driver is needed.
    pub fn needs_io(&self, kind: EventKind) -> bool {
        let reaches_out =
            |hook: &Hook| !hook.source.is_sandboxed() || !hook.grant.exec.is_empty() || !hook.grant.http.is_empty();
        // An agent's checkpoint is such an event, and may show results to the hooks again.
        let may_run =
            |hook: &Hook| hook.listens_to(kind) || (kind == EventKind::Other && hook.guards(EventKind::PostTool));
        self.entries.iter().any(|entry| may_run(&entry.hook) && reaches_out(&entry.hook))
    }

    /// For work that must not be done on a part of the config.
    pub fn require_whole(&self) -> Result<(), ConfigError> {
        self.broken.first().map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    pub(crate) fn own_files(&self, folders: &Arc<Folders>) -> &Arc<OwnFiles> {
        self.own_files.get_or_init(|| {
            // The user's store is among the private folders.
            let stores = self.subscriptions.iter().filter_map(|subscription| subscription.shared_store.clone());
            let written_here = self.entries.iter().filter(|entry| entry.subscription.is_none());
            let code = written_here.filter_map(|entry| entry.code_file(folders.home.as_deref()));
            let named = self.files.iter().cloned().chain(code).chain(stores).collect();
            Arc::new(OwnFiles::new(folders.clone(), self.project.clone(), named))
        })
    }
}

pub fn builtin_names() -> Vec<&'static str> {
    tenter_builtins::ALL.iter().map(|builtin| builtin.name).collect()
}
