//! Registering tenter with an agent, and finding where it is registered.

mod codex_requirements;
mod codex_terminals;
mod command;
mod json_settings;
pub(crate) mod json_spans;
mod locations;
mod managed;
mod plan;
mod records;
mod registration;
mod scripts;
mod toml_settings;

pub(crate) use codex_terminals::FEATURE as TERMINAL_FEATURE;
pub(crate) use command::HandlerOptions;
pub use managed::{closed_to_users, open_to_users};
pub use registration::Registration;

use crate::Error;
use crate::edit::change_file;
use tenter_core::agents::{Agent, Format, Handler, Setup};
use tenter_core::dialects::Dialect;
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::agent_files::COMMAND_MARK;
use tenter_host::internals::{files, find_hooks};
use tenter_host::{Folders, Layer, Policy};

pub(crate) const MAX_SETTINGS_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Project,
    User,
    /// An administrator's, for all users.
    Managed,
}

impl Scope {
    /// That of the config which applies as widely.
    pub fn layer(self) -> Layer {
        match self {
            Self::Project => Layer::Project,
            Self::User => Layer::User,
            Self::Managed => Layer::Machine,
        }
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

/// One place in which an agent looks for hooks.
#[derive(Clone)]
pub struct HookLocation {
    pub agent: &'static Agent,
    pub(crate) scope: Scope,
    /// A settings file, or a folder of scripts.
    pub path: AbsolutePath,
    /// How many folders below the project's root it is.
    pub depth: usize,
}

impl HookLocation {
    pub fn setup(&self) -> &'static Setup {
        self.agent.setup.as_ref().expect("a location is made only for an agent with a setup")
    }

    /// Whether it is registered so that someone without tenter is only told.
    pub fn is_optional(&self) -> bool {
        let registrations = self.registrations().unwrap_or_default();
        registrations
            .iter()
            .filter_map(|registration| HandlerOptions::parse(self, self.agent.main_event(), registration))
            .any(|options| options.optional)
    }

    /// The command that registers here again as it is now.
    pub(crate) fn install_command(&self) -> String {
        let scope = if self.scope == Scope::Project { String::new() } else { format!(" --{}", self.scope) };
        let optional = if self.is_optional() { " --optional" } else { "" };
        format!("tenter install {}{scope}{optional}", self.agent.name)
    }

    /// In some agents, a project's hooks take the place of the user's. This is the user's file, if it has hooks that
    /// nothing would run in a project with a registration here.
    pub fn displaced_hooks(&self, policy: &Policy, folders: &Folders) -> Option<AbsolutePath> {
        if !self.setup().project_replaces_user_hooks || self.scope == Scope::User {
            return None;
        }
        let user = Self::of_user(self.agent, &policy.project, folders)?;
        let is_displaced = user.path != self.path && user.has_other_hooks() && !policy.files().contains(&user.path);
        is_displaced.then_some(user.path)
    }

    /// Whether it has hooks that are not tenter's.
    pub fn has_other_hooks(&self) -> bool {
        let found = Dialect::of_agent(self.agent).and_then(|dialect| find_hooks(dialect, &self.path).ok()?);
        found.is_some_and(|found| !found.hooks.is_empty())
    }

    /// Makes tenter's handlers here exactly those for `policy`. Returns whether anything changed.
    pub fn install(&self, policy: &Policy, program: &str, optional: bool) -> Result<bool, Error> {
        self.write(&self.wanted_handlers(policy, program, optional))
    }

    /// Returns whether anything changed.
    pub fn uninstall(&self) -> Result<bool, Error> {
        if self.registrations()?.is_empty() {
            return Ok(false);
        }
        let changed = self.write(&[])?;
        if self.scope != Scope::Managed {
            self.reopen_terminals()?;
            self.remove_empty_folders();
        }
        Ok(changed)
    }

    pub fn registrations(&self) -> Result<Vec<Registration>, Error> {
        match self.setup().format {
            Format::Groups(_) if self.is_toml() => codex_requirements::registrations(self, &self.read()?),
            Format::Groups(_) | Format::Flat(_) => json_settings::registrations(self, &self.read()?),
            Format::Tables(_) => toml_settings::registrations(self, &self.read()?),
            Format::Scripts => Ok(scripts::registrations(self)),
        }
    }

    /// A quick look that parses nothing, since it is taken while an event waits.
    pub(crate) fn seems_registered(&self) -> bool {
        match self.setup().format {
            Format::Scripts => {
                scripts::possible_paths(self, self.agent.main_event().name()).iter().any(seems_generated)
            }
            _ => seems_generated(&self.path),
        }
    }

    /// Empty if there is no file.
    fn read(&self) -> Result<String, Error> {
        let text = files::read_text(&self.path, MAX_SETTINGS_BYTES).map_err(Error::file("read", &self.path))?;
        Ok(text.unwrap_or_default())
    }

    fn write(&self, handlers: &[Handler]) -> Result<bool, Error> {
        if matches!(self.setup().format, Format::Scripts) {
            return scripts::write(self, handlers);
        }
        let mode = if self.scope == Scope::Managed { 0o644 } else { 0o666 };
        change_file(&self.path, mode, |old| self.text_with(old, handlers))
    }

    /// `None` if nothing is left of the file.
    fn text_with(&self, old: Option<&str>, handlers: &[Handler]) -> Result<Option<String>, Error> {
        match self.setup().format {
            Format::Groups(entry_of) if self.is_toml() => {
                codex_requirements::with_handlers(self, old, handlers, entry_of)
            }
            Format::Tables(entry_of) => toml_settings::with_handlers(self, old, handlers, entry_of),
            _ => json_settings::with_handlers(self, old, handlers),
        }
    }

    fn is_toml(&self) -> bool {
        self.path.ends_with(".toml")
    }

    /// The agent's folders that are left empty were most likely made for this.
    fn remove_empty_folders(&self) {
        let names = self.setup().project_path.split('/').count();
        let first_folder = if matches!(self.setup().format, Format::Scripts) { 0 } else { 1 };
        for folder in self.path.ancestors().take(names).skip(first_folder) {
            if std::fs::remove_dir(folder.to_os()).is_err() {
                break;
            }
        }
    }
}

fn seems_generated(path: &AbsolutePath) -> bool {
    files::read(path, MAX_SETTINGS_BYTES)
        .is_ok_and(|(bytes, _)| memchr::memmem::find(&bytes, COMMAND_MARK.as_bytes()).is_some())
}
