//! Where each agent looks for its hooks.

use super::{HookLocation, Scope};
use std::collections::BTreeSet;
use tenter_core::agents::{self, Agent, Lookup};
use tenter_core::paths::AbsolutePath;
use tenter_core::registration::OnWindows;
use tenter_host::internals::{agent_files, links, process};
use tenter_host::{Folders, Project};

impl HookLocation {
    /// `None` for an agent that tenter cannot register with, or with no home folder.
    pub(crate) fn of_user(agent: &'static Agent, project: &Project, folders: &Folders) -> Option<Self> {
        let setup = agent.setup.as_ref()?;
        let path = agent_files::user_file(setup, setup.user_path, project, folders.home.as_deref())?;
        Some(Self { agent, scope: Scope::User, path, depth: 0 })
    }

    /// Where `tenter install` registers.
    pub fn to_install(agent: &'static Agent, scope: Scope, project: &Project, folders: &Folders) -> Vec<Self> {
        match (scope, agent.setup.as_ref().map(|setup| setup.lookup)) {
            (Scope::Managed, _) => Vec::from_iter(Self::managed(agent)),
            (Scope::User, _) | (_, None) => Vec::from_iter(Self::of_user(agent, project, folders)),
            (Scope::Project, Some(Lookup::EveryLevel)) => Self::in_project(agent, Lookup::Start, project),
            (Scope::Project, Some(lookup)) => Self::in_project(agent, lookup, project),
        }
    }

    /// The location in the current folder, if the agent does not look there.
    pub fn overlooked(agent: &'static Agent, project: &Project) -> Option<Self> {
        let is_overlooked = |location: &Self| location.setup().lookup == Lookup::Root && location.depth > 0;
        Self::in_project(agent, Lookup::Start, project).pop().filter(is_overlooked)
    }

    /// The user's usual location, if a variable has the agent look elsewhere.
    pub fn moved_from(agent: &'static Agent, project: &Project, folders: &Folders) -> Option<Self> {
        let location = Self::of_user(agent, project, folders)?;
        let path = AbsolutePath::from_text(folders.home.as_ref()?).join(location.setup().user_path);
        (links::resolve(&path) != links::resolve(&location.path)).then_some(Self { path, ..location })
    }

    /// Every location whose hooks this agent runs, its own first.
    pub(crate) fn all_for(agent: &'static Agent, project: &Project, folders: &Folders) -> Vec<Self> {
        let lookup = agent.setup.as_ref().map_or(Lookup::Start, |setup| setup.lookup);
        Self::all_with_lookup(agent, lookup, project, folders)
    }

    /// Whether the agent may call tenter twice for one event.
    pub fn is_registered_twice(agent: &'static Agent, project: &Project, folders: &Folders) -> bool {
        let locations = Self::all_with_lookup(agent, Lookup::EveryLevel, project, folders);
        let registered = locations.iter().filter(|location| location.seems_registered());
        let paths: BTreeSet<_> = registered.map(|location| &location.path).collect();
        paths.len() > 1 || (!paths.is_empty() && may_run_both_scripts(agent))
    }

    fn all_with_lookup(agent: &'static Agent, lookup: Lookup, project: &Project, folders: &Folders) -> Vec<Self> {
        let mut locations = Self::in_project(agent, lookup, project);
        locations.extend(Self::of_user(agent, project, folders));
        locations.extend(Self::managed(agent));
        if let Some(foreign) = agents::foreign_hooks(agent) {
            if foreign.scopes.project {
                locations.extend(Self::in_project(foreign.registered_for, lookup, project));
            }
            if foreign.scopes.user {
                locations.extend(Self::of_user(foreign.registered_for, project, folders));
            }
        }
        locations
    }

    pub(crate) fn in_project(agent: &'static Agent, lookup: Lookup, project: &Project) -> Vec<Self> {
        let Some(setup) = &agent.setup else { return Vec::new() };
        let mut locations = Vec::new();
        for (depth, folder) in project.levels().into_iter().enumerate() {
            let is_read = match lookup {
                Lookup::Start => folder == project.start,
                Lookup::Root => folder == project.root,
                Lookup::RootOrStart => folder == project.root || folder == project.start,
                Lookup::EveryLevel => true,
            };
            if is_read {
                locations.push(Self { agent, scope: Scope::Project, path: folder.join(setup.project_path), depth });
            }
        }
        locations
    }
}

/// Cline's CLI starts an event's script for sh and the one for PowerShell, wherever it finds both shells.
fn may_run_both_scripts(agent: &Agent) -> bool {
    agent.setup.as_ref().is_some_and(|setup| setup.on_windows == OnWindows::OwnScript)
        && (cfg!(windows) || process::find_program("powershell", &AbsolutePath::root(), None).is_ok())
}
