//! Taking tenter out of every agent and project that it knows of.
//!
//! Adopted hooks are given back first. Where that fails, tenter stays registered, since nothing else would run them.

mod known;
mod stored;

pub use stored::{Stored, StoredFolder};

use crate::Error;
use crate::adopt::{self, Adopted, Changes, plugins};
use crate::install::{HookLocation, Scope};
use std::collections::BTreeSet;
use tenter_core::agents::{self, AGENTS, Agent, Lookup};
use tenter_core::paths::{AbsolutePath, ResolvedPath};
use tenter_host::internals::links;
use tenter_host::{Folders, Policy, Project};

/// One thing that was done, or could not be.
pub enum Step {
    GaveBack {
        name: String,
        agent: Option<&'static Agent>,
        /// `None` if no project's config had it.
        project: Option<Project>,
    },
    Removed {
        path: AbsolutePath,
        scope: Scope,
    },
    /// A registration that adopted hooks still need.
    Kept(AbsolutePath),
    /// A file that runs tenter in a way that `install` did not write.
    StillCalled(AbsolutePath),
    Failed(Error),
}

struct Removal<'a> {
    folders: &'a Folders,
    steps: Vec<Step>,
    /// Some of the user's adopted hooks could not be given back.
    user_needs_tenter: bool,
    /// The roots of the projects of which the same is true.
    projects_that_need_tenter: Vec<ResolvedPath>,
}

/// A failure in one place does not stop it in the others, and it can be run again.
pub fn remove_everywhere(here: &Project, folders: &Folders) -> Vec<Step> {
    let mut removal =
        Removal { folders, steps: Vec::new(), user_needs_tenter: false, projects_that_need_tenter: Vec::new() };
    let projects = known::projects(here, folders);
    for project in &projects {
        if !removal.give_back_all(&project.start.join(".tenter"), Scope::Project, project) {
            removal.projects_that_need_tenter.push(project.root.clone());
        }
    }
    if let Some(config) = folders.config() {
        removal.user_needs_tenter = !removal.give_back_all(&config, Scope::User, here);
    }
    if !removal.user_needs_tenter && removal.projects_that_need_tenter.is_empty() {
        removal.release_plugins(here);
    }
    for location in locations(here, &projects, folders) {
        removal.unregister(&location);
    }
    let still_called = known::files_that_call_tenter(here, &projects, folders);
    let is_kept = |file: &AbsolutePath| {
        removal.steps.iter().any(|step| matches!(step, Step::Kept(path) if file.starts_with(path.as_str())))
    };
    let warnings = Vec::from_iter(still_called.into_iter().filter(|file| !is_kept(file)).map(Step::StillCalled));
    removal.steps.extend(warnings);
    removal.steps
}

/// Each once. The user's come first, since the home folder may also be taken for a project.
fn locations(here: &Project, projects: &[Project], folders: &Folders) -> Vec<HookLocation> {
    let mut all = HookLocation::remembered(folders);
    for agent in AGENTS {
        all.extend(HookLocation::of_user(agent, here, folders));
        all.extend(HookLocation::moved_from(agent, here, folders));
        all.extend(projects.iter().flat_map(|project| HookLocation::in_project(agent, Lookup::Start, project)));
    }
    all.sort_by_key(|location| (location.scope == Scope::Project, location.path.clone()));
    let mut seen = BTreeSet::new();
    all.retain(|location| seen.insert(links::resolve(&location.path)));
    all
}

impl Removal<'_> {
    /// Those of the config file in `folder`. Returns whether none is left.
    fn give_back_all(&mut self, folder: &AbsolutePath, scope: Scope, project: &Project) -> bool {
        let result = adopt::adopted_in(&folder.join(Policy::FILE_NAME), scope)
            .and_then(|all| all.iter().rev().try_for_each(|adopted| self.give_back(adopted, project)));
        result.map_err(|error| self.steps.push(Step::Failed(error))).is_ok()
    }

    fn give_back(&mut self, adopted: &Adopted, project: &Project) -> Result<(), Error> {
        let agent = agents::find(adopted.include.dialect.name);
        let policy = Policy::discover(adopted_from(adopted, agent, project), self.folders);
        let mut changes = Changes::default();
        adopted.give_back(&policy, self.folders, &mut changes)?;
        changes.commit();
        adopted.remove_empty_folders();
        let project = (adopted.scope == Scope::Project).then(|| project.clone());
        self.steps.push(Step::GaveBack { name: adopted.name.clone(), agent, project });
        Ok(())
    }

    /// Those that are still taken over, for a project or an include that is gone.
    fn release_plugins(&mut self, here: &Project) {
        for held in plugins::held(here, self.folders) {
            let released = held.and_then(|held| held.give_back(here, self.folders).map(|()| held));
            self.steps.push(match released {
                Ok(held) => Step::GaveBack { name: held.id, agent: Some(held.agent), project: None },
                Err(error) => Step::Failed(error),
            });
        }
    }

    fn unregister(&mut self, location: &HookLocation) {
        let is_needed = match location.scope {
            Scope::User | Scope::Managed => self.user_needs_tenter,
            Scope::Project => self.projects_that_need_tenter.iter().any(|root| root.holds(&location.path)),
        };
        let path = location.path.clone();
        if is_needed {
            self.steps.extend(location.seems_registered().then_some(Step::Kept(path)));
            return;
        }
        match location.uninstall() {
            Ok(true) => self.steps.push(Step::Removed { path, scope: location.scope }),
            // A file that does not parse and does not name tenter is none of its business.
            Err(error) if location.seems_registered() || location.registrations().is_ok() => {
                self.steps.push(Step::Failed(error));
            }
            Ok(false) | Err(_) => {}
        }
    }
}

/// The project as the agent saw it. One that reads every level has its adoptions from all of them at the root.
fn adopted_from(adopted: &Adopted, agent: Option<&Agent>, project: &Project) -> Project {
    let reads_every_level =
        agent.and_then(|agent| agent.setup.as_ref()).is_some_and(|setup| setup.lookup == Lookup::EveryLevel);
    if let Some(file) = adopted.include.adopted_from.as_deref()
        && reads_every_level
        && adopted.scope == Scope::Project
    {
        let start = links::resolve(&project.root.join(file).parent().parent());
        if start.is_within(&project.root) && start.to_os().is_dir() {
            return Project::at(&start);
        }
    }
    project.clone()
}
