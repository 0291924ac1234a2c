//! What keeps an agent from running a registration that is in order: its own switches, and its records of trust.

mod claude;
mod cline;
mod codex;
mod copilot;
mod gemini;
mod settings_files;
mod whycodes;

use crate::doctor::Level;
use crate::install::{HookLocation, Registration};
use serde_json::Value;
use settings_files::read_text;
use tenter_core::paths::AbsolutePath;
use tenter_core::text_file;
use tenter_host::internals::agent_files;
use tenter_host::{Folders, Policy};

#[derive(PartialEq)]
pub struct Obstacle {
    /// A problem if it keeps the agent from running this registration.
    pub level: Level,
    pub message: String,
    pub fix: String,
}

/// The check of one location, with what it has found so far. Each agent's file here drives it.
pub struct ObstacleCheck<'a> {
    location: &'a HookLocation,
    registrations: &'a [Registration],
    policy: &'a Policy,
    folders: &'a Folders,
    found: Vec<Obstacle>,
}

impl<'a> ObstacleCheck<'a> {
    pub fn new(
        location: &'a HookLocation,
        registrations: &'a [Registration],
        policy: &'a Policy,
        folders: &'a Folders,
    ) -> Self {
        Self { location, registrations, policy, folders, found: Vec::new() }
    }

    pub fn run(mut self) -> Vec<Obstacle> {
        match self.location.agent.name {
            "claude" => claude::find_obstacles(&mut self),
            "codex" => codex::find_obstacles(&mut self),
            "copilot" => copilot::find_obstacles(&mut self),
            "gemini" => gemini::find_obstacles(&mut self),
            "cline" => cline::find_obstacles(&mut self),
            "whycodes" => whycodes::find_obstacles(&mut self),
            _ => self.cannot_see_approval(),
        }
        self.found
    }

    /// For an agent that skips the whole file if it has a comment or a trailing comma.
    fn require_strict_json(&mut self) {
        let path = &self.location.path;
        if let Err(error) = serde_json::from_str::<Value>(text_file::without_bom(&read_text(path))) {
            let message = format!("{path} is not strict JSON ({error}), so the agent skips all of it.");
            self.problem(message, "Take out its comments and trailing commas.");
        }
    }

    /// No user's setting or approval is meant to have a say in it.
    fn is_managed(&self) -> bool {
        self.location.as_managed().is_some()
    }

    fn cannot_see_approval(&mut self) {
        self.note(
            "Whether the agent itself allows hooks here cannot be seen from outside.",
            self.location.setup().approval,
        );
    }

    fn all_hooks_off(&mut self, source: &str) {
        self.problem(format!("{source} turns all hooks off."), "Remove that setting.");
    }

    fn only_managed_hooks(&mut self, file: &AbsolutePath) {
        self.problem(
            format!("{file} allows only an administrator's hooks."),
            &format!("Have the administrator run `tenter install {} --managed`.", self.location.agent.name),
        );
    }

    fn problem(&mut self, message: impl Into<String>, fix: &str) {
        self.found.push(Obstacle { level: Level::Problem, message: message.into(), fix: fix.into() });
    }

    fn note(&mut self, message: impl Into<String>, fix: &str) {
        self.found.push(Obstacle { level: Level::Note, message: message.into(), fix: fix.into() });
    }

    /// `path` is below the home folder, unless a variable has moved it.
    fn user_file(&self, path: &str) -> Option<AbsolutePath> {
        agent_files::user_file(self.location.setup(), path, &self.policy.project, self.folders.home.as_deref())
    }

    fn path_in_variable(&self, name: &str) -> Option<AbsolutePath> {
        agent_files::path_in_variable(name, &self.policy.project)
    }

    /// A file in the administrators' folder, on each system.
    fn machine_files(&self, name: &str) -> Vec<AbsolutePath> {
        let folders = self.location.setup().settings.machine;
        folders.iter().map(|folder| AbsolutePath::root().join(folder).join(name)).collect()
    }
}
