//! What nearly every command starts from: the project, its policy and a runtime.

use anyhow::{Context, Result};
use std::time::Duration;
use tenter_host::{Compiler, Folders, Options, Policy, Project, Runtime};

pub struct Session {
    pub policy: Policy,
    pub runtime: Runtime,
}

impl Session {
    pub fn here() -> Result<Self> {
        Self::at(&current_folder()?, |_| {})
    }

    pub fn at(start: &str, adjust: impl FnOnce(&mut Options)) -> Result<Self> {
        let project = Project::find(start);
        let mut options = options(Folders::from_env(&project)?);
        adjust(&mut options);
        Ok(Self { policy: Policy::discover(project, &options.folders), runtime: Runtime::new(options) })
    }
}

/// For a process that handles a few events and ends.
pub fn options(folders: Folders) -> Options {
    // On Linux this still names the running program after an upgrade has replaced its file.
    let own = std::path::Path::new("/proc/self/exe");
    let program = if cfg!(target_os = "linux") && own.is_symlink() {
        own.into()
    } else {
        std::env::current_exe().unwrap_or_default()
    };
    let compiler = Compiler::Worker { program, arguments: vec!["compile-worker".into()] };
    Options { folders, compiler, pooled: false, ..Options::default() }
}

pub fn current_folder() -> Result<String> {
    let folder = std::env::current_dir().context("the current folder is gone")?;
    folder.into_os_string().into_string().ok().context("the current folder's name is not UTF-8")
}

/// Runs a future on this thread, and does not wait for what it leaves behind.
pub fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(future);
    runtime.shutdown_background();
    Ok(result)
}

pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let duration =
        humantime::parse_duration(text).ok().filter(|duration| !duration.is_zero() && duration.as_secs() < 1 << 30);
    duration.ok_or_else(|| "give a time with a unit, such as 30s or 2h".into())
}
