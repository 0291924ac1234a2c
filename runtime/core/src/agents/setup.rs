//! How tenter is registered with an agent.

use crate::EventKind;
use crate::json::Members;
use std::time::Duration;

pub struct Setup {
    /// The agent's program, by which `tenter init` notices it.
    pub program: &'static str,
    /// Its folders in a project or home, likewise.
    pub folders: &'static [&'static str],
    /// Where hooks are registered, relative to the project.
    pub project_path: &'static str,
    /// Likewise, relative to the home folder.
    pub user_path: &'static str,
    /// A variable that moves the first folder of `user_path`.
    pub home_variable: Option<&'static str>,
    /// Whether it also runs what is registered for Claude Code: in the project, and for the user.
    pub borrows_claude: [bool; 2],
    pub format: Format,
    /// What the user still has to do in the agent before it runs the hooks.
    pub approval: &'static str,
    /// The longest that the agent will wait for an event of this kind, where that cannot be raised.
    pub patience: fn(EventKind) -> Option<Duration>,
    /// The tool gate's payload for a write to a path, as `tenter doctor` sends it.
    pub sample_write: fn(&str) -> serde_json::Value,
}

#[derive(Clone, Copy)]
pub enum Format {
    /// JSON: `hooks.EVENT[].hooks[]`.
    Groups(fn(&Handler) -> Members),
    /// JSON: `version`, and `hooks.EVENT[]`.
    Flat(fn(&Handler) -> Members),
    /// TOML: `[[hooks]]`.
    Tables(fn(&Handler) -> Members),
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
    pub timeout: Duration,
    /// Whether the agent should stop the call if the handler gives no answer.
    pub fails_closed: bool,
}
