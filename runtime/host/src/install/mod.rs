//! Registering tenter with an agent, and finding where it is registered.

mod command;
mod json_settings;
mod other_settings;

pub(crate) use command::{Terms, is_generated};
pub(crate) use other_settings::script_paths;

use crate::{Entry, Error, Folders, Layer, Policy, files};
use std::sync::Arc;
use std::time::Duration;
use tenter_core::agents::{self, Agent, EventRow, Format, Handler, Registered, Setup};
use tenter_core::{EventKind, paths};

/// Between the sum of the hooks' limits and the deadline, for compiling and for hooks added later.
const HEADROOM: Duration = Duration::from_secs(10);
pub(crate) const MAX_SETTINGS_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Project,
    User,
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

/// One place in which an agent looks for hooks.
#[derive(Clone)]
pub struct Site {
    pub agent: &'static Agent,
    pub scope: Scope,
    /// A settings file, or a folder of scripts.
    pub path: String,
}

/// A handler that runs tenter, as it stands in an agent's settings.
#[derive(Clone, Debug)]
pub struct Registration {
    pub event: String,
    pub command: String,
    /// Its whole entry, where the format has one.
    pub entry: serde_json::Value,
    /// Its group's place among the event's, and its own in the group.
    pub position: (usize, usize),
    /// Its group has a `matcher`, which keeps some events from it.
    pub is_narrowed: bool,
}

impl Site {
    /// `None` for an agent that tenter cannot register with, or with no home folder.
    pub fn of(agent: &'static Agent, scope: Scope, start: &str, folders: &Folders) -> Option<Self> {
        let setup = agent.setup.as_ref()?;
        let moved =
            setup.home_variable.and_then(|name| std::env::var(name).ok()).filter(|folder| folder.starts_with('/'));
        let path = match (scope, moved) {
            (Scope::Project, _) => paths::join(start, setup.project_path),
            (Scope::User, Some(folder)) => paths::join(&folder, setup.user_path.split_once('/')?.1),
            (Scope::User, None) => paths::join(folders.home.as_ref()?, setup.user_path),
        };
        Some(Self { agent, scope, path })
    }

    /// Every site whose hooks this agent runs, its own first.
    pub fn all_for(agent: &'static Agent, start: &str, folders: &Folders) -> Vec<Self> {
        let scopes = [Scope::Project, Scope::User];
        let borrowed = agent
            .setup
            .iter()
            .flat_map(|setup| scopes.into_iter().zip(setup.borrows_claude))
            .filter(|(_, borrows)| *borrows);
        let owners =
            scopes.map(|scope| (agent, scope)).into_iter().chain(borrowed.map(|(scope, _)| (agents::AGENTS[0], scope)));
        owners.filter_map(|(owner, scope)| Self::of(owner, scope, start, folders)).collect()
    }

    pub fn setup(&self) -> &'static Setup {
        self.agent.setup.as_ref().expect("a site is made only for an agent with a setup")
    }

    /// The deadline that this event's hooks need, and that the agent will wait for.
    pub fn deadline(&self, policy: &Policy, kind: EventKind) -> Duration {
        // A deadline that is committed with a project must not depend on one user's own hooks.
        let counted =
            policy.entries().iter().filter(|entry| self.scope == Scope::User || entry.layer == Layer::Project);
        let needed = self.time_of(counted, kind);
        let wanted = crate::Options::DEADLINE.max(Duration::from_secs((needed + HEADROOM).as_secs()));
        (self.setup().patience)(kind).map_or(wanted, |patience| wanted.min(patience - command::margin(patience)))
    }

    /// What those of `entries` that run for this event may take together.
    pub(crate) fn time_of<'a>(&self, entries: impl Iterator<Item = &'a Arc<Entry>>, kind: EventKind) -> Duration {
        entries.filter(|entry| entry.runs_for(self.agent.name, kind)).map(|entry| entry.hook.limits.time()).sum()
    }

    /// Whether it is registered so that someone without tenter is only told.
    pub fn is_optional(&self) -> bool {
        let gate = &self.agent.events[0];
        let terms = |registration: &Registration| Terms::of(self, gate, &registration.command);
        self.registrations().iter().flatten().filter_map(terms).any(|terms| terms.optional)
    }

    /// The events to register for.
    pub fn wanted_events(&self, policy: &Policy) -> Vec<&'static EventRow> {
        let is_wanted = |row: &&EventRow| match row.registered {
            Registered::Always => true,
            Registered::Checkpoint if policy.may_withhold() => true,
            Registered::OnDemand | Registered::Checkpoint => {
                policy.entries().iter().any(|entry| entry.runs_for(self.agent.name, row.kind))
            }
            Registered::Never => false,
        };
        self.agent.events.iter().filter(is_wanted).collect()
    }

    /// Makes tenter's handlers here exactly those for `policy`. Returns whether anything changed.
    pub fn install(&self, policy: &Policy, program: &str, optional: bool) -> Result<bool, Error> {
        let handler = |row: &'static EventRow| {
            Terms { program: program.into(), optional, deadline: self.deadline(policy, row.kind) }.handler(self, row)
        };
        self.write(&self.wanted_events(policy).into_iter().map(handler).collect::<Vec<_>>())
    }

    pub fn uninstall(&self) -> Result<bool, Error> {
        if self.registrations()?.is_empty() {
            return Ok(false);
        }
        let changed = self.write(&[])?;
        // Folders that are left empty were most likely made for this.
        let is_folder = matches!(self.setup().format, Format::Scripts);
        let folders = paths::ancestors(&self.path).skip(usize::from(!is_folder));
        let depth = self.setup().project_path.matches('/').count() + usize::from(is_folder);
        let _ = folders.take(depth).try_for_each(std::fs::remove_dir);
        Ok(changed)
    }

    pub fn registrations(&self) -> Result<Vec<Registration>, Error> {
        let text = || {
            Ok::<_, Error>(
                files::read_text(&self.path, MAX_SETTINGS_BYTES)
                    .map_err(Error::file("read", &self.path))?
                    .unwrap_or_default(),
            )
        };
        match self.setup().format {
            Format::Groups(_) | Format::Flat(_) => json_settings::registrations(self, &text()?),
            Format::Tables(_) => other_settings::registered_tables(self, &text()?),
            Format::Scripts => Ok(other_settings::registered_scripts(self)),
        }
    }

    /// A quick look, for the path of an event.
    pub(crate) fn seems_registered(&self) -> bool {
        match self.setup().format {
            Format::Scripts => other_settings::script_paths(self, self.agent.events[0].names[0])
                .iter()
                .any(|script| seems_generated(script)),
            _ => seems_generated(&self.path),
        }
    }

    fn write(&self, handlers: &[Handler]) -> Result<bool, Error> {
        match self.setup().format {
            Format::Groups(_) | Format::Flat(_) => {
                crate::edit::change_file(&self.path, 0o666, |old| json_settings::with_handlers(self, old, handlers))
            }
            Format::Tables(entry) => crate::edit::change_file(&self.path, 0o666, |old| {
                other_settings::with_tables(self, old, handlers, entry)
            }),
            Format::Scripts => other_settings::write_scripts(self, handlers),
        }
    }
}

fn seems_generated(path: &str) -> bool {
    files::read(path, MAX_SETTINGS_BYTES)
        .is_ok_and(|(bytes, _)| memchr::memmem::find(&bytes, command::MARK.as_bytes()).is_some())
}
