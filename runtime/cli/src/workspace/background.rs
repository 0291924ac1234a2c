//! Starts the work that needs the network, each kind in a process of its own that outlives this one.

use super::Workspace;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tenter_core::config::Mode;
use tenter_host::internals::{files, hash, process};
use tenter_host::{Policy, Project};
use tenter_manage::packs::Wants;

/// For a guard that has never been fetched. Without it, the call would be denied.
pub const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// After a try that brought nothing, events are answered at once for this long.
const PAUSE_AFTER_TRY: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Task {
    FetchMissing,
    Update,
    Export,
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Self::FetchMissing => "fetch-missing",
            Self::Update => "update",
            Self::Export => "export",
        }
    }
}

impl Workspace {
    /// As a session starts or ends. An update also compiles, so returns whether one was started.
    pub fn update_and_export(&self) -> bool {
        if !self.policy.exports().is_empty() {
            self.start(Task::Export);
        }
        !Wants::all(&self.policy).is_empty() && self.start(Task::Update).is_some()
    }

    /// Has what the config needs and lacks fetched, and waits for that unless it only observes.
    pub fn fetch_missing(&mut self, longest_wait: Duration) {
        let missing = Wants::all(&self.policy).missing(&self.runtime);
        if !missing.is_empty() && self.wait_for(missing, longest_wait).is_some() {
            self.policy = Policy::discover(Project::clone(&self.policy.project), self.runtime.folders());
        }
    }

    /// `None` if nothing can have changed.
    #[cold]
    fn wait_for(&self, missing: Wants, longest_wait: Duration) -> Option<()> {
        let missing = missing.unattended(&self.policy, &self.runtime).ok()?;
        let hooks = Vec::from_iter(missing.entries(&self.policy).map(|entry| &entry.hook).filter(|hook| hook.enabled));
        hooks.first()?;
        let places = Vec::from_iter(hooks.iter().filter_map(|hook| hook.source.remote()));
        let folder = self.runtime.folders().state()?.join("background");
        let last_try = folder.join(&format!("{}.tried", hash::name_for(&places)));
        if files::age(last_try.to_os().metadata()).is_some_and(|age| age < PAUSE_AFTER_TRY) {
            return None;
        }
        let mut child = self.start(Task::FetchMissing)?;
        let is_needed = hooks.iter().any(|hook| hook.mode == Mode::Enforce);
        let end = Instant::now() + if is_needed { longest_wait } else { Duration::ZERO };
        while Instant::now() < end && matches!(child.try_wait(), Ok(None)) {
            std::thread::sleep(POLL);
        }
        if !matches!(child.try_wait(), Ok(Some(status)) if status.success()) {
            let _ = files::private_folder(&folder).and_then(|()| std::fs::write(last_try.to_os(), "."));
        }
        Some(())
    }

    /// If this fails, the next session tries again.
    fn start(&self, task: Task) -> Option<Child> {
        let mut command = Command::new(process::own_program());
        command.args(["background", task.name()]).current_dir(self.policy.project.start.to_os());
        process::detach(&mut command, None);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    }
}
