//! How tenter is registered with an agent, and which of the agent's files decide what hooks it runs.

use crate::json::ObjectBuilder;
use crate::{Event, EventKind, paths};
use std::time::Duration;

pub struct Setup {
    /// The agent's program, by which `tenter init` notices it.
    pub program: &'static str,
    /// Its folders in a project or home, likewise. No hook may write in them.
    pub folders: &'static [&'static str],
    /// Where hooks are registered, relative to the project.
    pub project_path: &'static str,
    /// Where in a project it looks for that.
    pub lookup: Lookup,
    /// Where hooks are registered, relative to the home folder.
    pub user_path: &'static str,
    pub home_variable: Option<HomeVariable>,
    pub settings: Settings,
    /// `None` if it has no place for an administrator's hooks.
    pub managed: Option<Managed>,
    /// A folder within its own in which it keeps ordinary checkouts, between slashes. Hooks may write there.
    pub worktrees: Option<&'static str>,
    /// Whether a project's hooks take the place of the user's, and are not added to them.
    pub project_replaces_user_hooks: bool,
    /// The file beside its registration that turns off terminals whose input no hook sees.
    pub terminal_settings: Option<&'static str>,
    pub format: Format,
    pub on_windows: OnWindows,
    /// What the user still has to do in the agent before it runs the hooks.
    pub approval: &'static str,
    /// Whether it files each approval under the handler's place in its list, so that moving one switches it off.
    pub approves_by_position: bool,
    /// The longest that the agent will wait for an event of this kind, where that cannot be raised.
    pub max_timeout: fn(EventKind) -> Option<Duration>,
    /// The tool gate's payload for a call, as `tenter doctor` sends it.
    pub probe_payload: fn(ProbeCall) -> serde_json::Value,
    /// For a call that raises two events, what both of them say of it.
    pub dedup_key: fn(&Event) -> Option<String>,
}

/// Where an administrator registers hooks for all users.
pub struct Managed {
    /// Its folder on each system, relative to `/`.
    pub linux: &'static str,
    pub macos: &'static str,
    pub windows: &'static str,
    /// In that folder. One that ends in `.toml` has the groups of the usual file as tables.
    pub file: &'static str,
    /// The key and the JSON of a setting without which a user could turn all hooks off.
    pub keeps_hooks_on: Option<(&'static str, &'static str)>,
    /// How a user can still do without them.
    pub ways_around: Option<&'static str>,
}

impl Managed {
    /// On this system, relative to `/`.
    pub fn path(&self) -> String {
        let folder = match std::env::consts::OS {
            "macos" => self.macos,
            "windows" => self.windows,
            _ => self.linux,
        };
        format!("{folder}/{}", self.file)
    }
}

/// One value for a project's settings, and one for the user's.
#[derive(Clone, Copy)]
pub struct PerScope<T> {
    pub project: T,
    pub user: T,
}

/// The folders in which an agent looks for a project's hooks.
#[derive(Clone, Copy, PartialEq)]
pub enum Lookup {
    /// The one that it is started in.
    Start,
    /// The repository's root, wherever it is started.
    Root,
    /// The root in one of its clients, and the starting folder in another.
    RootOrStart,
    /// Each from the root down to where it is started.
    EveryLevel,
}

/// How an agent starts a hook on Windows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnWindows {
    /// The same line as elsewhere, in PowerShell.
    SameLineInPowerShell,
    /// Likewise, perhaps with the event piped into the line's first command.
    SameLineInPipeline,
    /// The same line as elsewhere, in cmd.
    SameLineInCmd,
    /// A line of its own, in PowerShell.
    OwnLineInPowerShell,
    /// A line of its own, in PowerShell or in cmd.
    OwnLineInEither,
    /// A script of its own, in PowerShell.
    OwnScript,
}

/// A variable that moves the user's files.
pub struct HomeVariable {
    pub name: &'static str,
    /// The folder of the home that it stands for, with its `/`. Empty if it stands for the home folder itself.
    pub replaces: &'static str,
}

/// Every file and folder that adds hooks or turns them off: settings, plugins, and records of trust.
pub struct Settings {
    /// Relative to a project or a home folder.
    pub own: &'static [&'static str],
    /// Administrators' folders, relative to `/`.
    pub machine: &'static [&'static str],
    /// Variables that name more such files or folders.
    pub variables: &'static [&'static str],
}

impl HomeVariable {
    /// Where a path of the home folder is when the variable has this `value`. `None` if it is not moved.
    pub fn moved(&self, path: &str, value: &str) -> Option<String> {
        path.strip_prefix(self.replaces).map(|rest| paths::join(value, rest))
    }
}

/// A made-up tool call, which `tenter doctor` sends to test a registration.
#[derive(Clone, Copy)]
pub enum ProbeCall<'a> {
    Shell(&'a str),
    Read(&'a str),
    Write(&'a str),
}

impl ProbeCall<'_> {
    /// The session that every one of them is in.
    pub const SESSION: &'static str = "tenter-doctor";

    pub fn is_probe(event: &Event) -> bool {
        event.kind == EventKind::PreTool && event.session == Self::SESSION
    }
}

#[derive(Clone, Copy)]
pub enum Format {
    /// JSON: `hooks.EVENT[].hooks[]`.
    Groups(fn(&Handler) -> ObjectBuilder),
    /// JSON: `version`, and `hooks.EVENT[]`.
    Flat(fn(&Handler) -> ObjectBuilder),
    /// TOML: `[[hooks]]`.
    Tables(fn(&Handler) -> ObjectBuilder),
    /// A folder with one script for each event.
    Scripts,
}

/// tenter's registration for one event.
#[derive(Clone, Debug, PartialEq)]
pub struct Handler {
    pub event: &'static str,
    pub kind: EventKind,
    /// A shell line.
    pub command: String,
    /// What the agent runs in its place on Windows, if it has a key or a script for that.
    pub windows_command: Option<String>,
    pub timeout: Duration,
    /// Whether the agent should stop the call if the handler gives no answer.
    pub fails_closed: bool,
}
