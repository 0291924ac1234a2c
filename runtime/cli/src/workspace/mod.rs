//! What nearly every command starts from: the project, the hooks that apply in it, and a runtime to run them.

pub mod approvals;
pub mod background;
mod config_files;
mod locating;

use crate::toolchains::python_scripts;
use anyhow::{Context, Result};
use std::time::Duration;
use tempfile::TempDir;
use tenter_core::agents::Agent;
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::files;
use tenter_host::internals::process::own_program;
use tenter_host::{Compiler, Folders, Options, Policy, Project, Runtime};

/// Where no agent is waiting, each hook's own limit is enough.
const NO_DEADLINE: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// The config is read once, when this is opened. A command that changes it opens another to see the result.
pub struct Workspace {
    /// The project, and the hooks of every config file that applies in it.
    pub policy: Policy,
    pub runtime: Runtime,
}

impl Workspace {
    pub fn open(project: Project, options: Options) -> Self {
        let policy = Policy::discover(project, &options.folders);
        Self { policy, runtime: Runtime::new(options).with_installer(python_scripts::install) }
    }

    /// That of the current folder.
    pub fn here() -> Result<Self> {
        let project = current_project()?;
        let options = default_options(&project)?;
        Ok(Self::open(project, options))
    }

    /// As [`Workspace::here`], for made-up events: nothing is journalled, and hooks keep their state in `scratch`.
    pub fn for_dry_run(scratch: &TempDir) -> Result<Self> {
        let project = current_project()?;
        let mut options = default_options(&project)?;
        options.folders.journal = None;
        options.folders.state = Some(files::text(scratch.path().join("state")));
        Ok(Self::open(project, options))
    }
}

/// For a process that handles a few events and ends, with nobody waiting for it.
pub fn default_options(project: &Project) -> Result<Options> {
    Ok(Options {
        folders: Folders::from_env(project)?,
        compiler: Compiler::Worker { program: own_program(), arguments: vec!["compile-worker".into()] },
        pooled: false,
        deadline: NO_DEADLINE,
        ..Options::default()
    })
}

/// The project that an agent names in its environment, or else the one that it started tenter in. It is never found
/// from an event's `cwd`, which the model can choose.
pub fn project_of(agent: &Agent) -> Result<Project> {
    let named = agent.project_variable.and_then(std::env::var_os);
    match named.and_then(AbsolutePath::from_os) {
        Some(folder) => Ok(Project::find_named(folder, || current_folder().ok())),
        None => current_project(),
    }
}

pub fn current_project() -> Result<Project> {
    Ok(Project::at(&current_folder()?))
}

pub fn current_folder() -> Result<AbsolutePath> {
    let folder = std::env::current_dir().context("the current folder is gone")?;
    Ok(files::absolute(folder))
}
