//! One checked `[[hook]]` entry.

use super::{Effect, Grant, Limits};
use crate::decide::Failure;
use crate::tools::{Action, ActionKind};
use crate::{Anchors, Decision, Event, EventKind, Globs, Verdict};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug)]
pub struct Hook {
    pub name: String,
    /// The config file that holds the entry.
    pub file: String,
    pub line: usize,
    pub source: Source,
    pub on: Vec<EventKind>,
    pub filter: Filter,
    pub(super) on_error: Option<OnError>,
    pub mode: Mode,
    pub enabled: bool,
    /// Keep the hook's output in the journal even when it succeeds.
    pub log: bool,
    /// Run its programs with the user's full rights.
    pub unconfined: bool,
    pub limits: Limits,
    pub grant: Grant,
    /// A JSON object.
    pub settings: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Builtin(String),
    /// A component file, relative to the config file.
    Wasm(String),
}

impl Source {
    /// The file that holds the code, as the entry names it.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Wasm(file) => Some(file),
            Self::Builtin(_) => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(f, "builtin {name}"),
            Self::Wasm(file) => write!(f, "wasm {file}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnError {
    Deny,
    Continue,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Enforce,
    /// Journal the decision and do not apply it.
    Observe,
}

/// Narrows the tool calls that a hook sees. An empty list does not narrow, and other events are never filtered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub actions: Vec<ActionKind>,
    pub paths: Globs,
    pub tools: Vec<String>,
}

impl Filter {
    pub fn admits(&self, event: &Event, anchors: Anchors) -> bool {
        let Some(tool) = &event.tool else { return true };
        (self.tools.is_empty() || self.tools.iter().any(|glob| tenter_glob::matches_name(glob, &tool.name)))
            && tool.actions().iter().any(|action| self.admits_action(action, anchors))
    }

    pub fn admits_action(&self, action: &Action, anchors: Anchors) -> bool {
        let searches = action.kind() == ActionKind::Search;
        let covered =
            |name| self.paths.matches(name, anchors) || (searches && self.paths.may_match_below(name, anchors));
        (self.actions.is_empty() || self.actions.contains(&action.kind()))
            && (self.paths.is_empty() || action.path().is_some_and(|path| path.names().into_iter().any(covered)))
    }
}

impl Hook {
    pub fn listens_to(&self, kind: EventKind) -> bool {
        self.enabled && self.on.contains(&kind)
    }

    pub fn selects(&self, event: &Event, anchors: Anchors) -> bool {
        self.listens_to(event.kind) && self.filter.admits(event, anchors)
    }

    pub fn may_rewrite(&self, kind: EventKind) -> bool {
        matches!(kind, EventKind::PreTool | EventKind::PostTool) && self.grant.allows(Effect::Rewrite)
    }

    pub fn on_error(&self, kind: EventKind) -> OnError {
        self.on_error.unwrap_or(if kind.is_gate() || self.may_rewrite(kind) {
            OnError::Deny
        } else {
            OnError::Continue
        })
    }

    /// Whether skipping this hook on such an event could let something through.
    pub fn guards(&self, kind: EventKind) -> bool {
        let withholds = kind == EventKind::PostTool && self.on_error(kind) == OnError::Deny;
        self.mode == Mode::Enforce && self.on.contains(&kind) && (kind.is_gate() || withholds)
    }

    /// Whether the entry asks for nothing beyond the bare sandbox, so that a project may run it without trust.
    pub fn is_bare(&self) -> bool {
        self.on.iter().all(|kind| *kind == EventKind::PreTool)
            && self.grant.is_empty()
            && !self.limits.are_raised()
            && !self.unconfined
    }

    /// Whether it runs programs that nothing confines.
    pub fn has_full_rights(&self) -> bool {
        self.unconfined && !self.grant.exec.is_empty()
    }

    /// What holds it in, for listings.
    pub fn containment(&self) -> &'static str {
        if self.has_full_rights() { "sandboxed, with unconfined programs" } else { "sandboxed" }
    }

    /// The words of the commands that the entry names. Some may be files, which trust then pins.
    pub fn words(&self) -> Vec<String> {
        self.grant.exec.iter().flat_map(|template| template.words()).cloned().collect()
    }

    /// `file:line`, for messages.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    pub(crate) fn check_effects(&self, decision: &Decision, kind: EventKind) -> Result<(), Failure> {
        let denies = decision.verdict == Verdict::Deny;
        let uses = [
            (decision.verdict == Verdict::Approve, Effect::Approve, "approved a call"),
            (decision.rewrite.is_some(), Effect::Rewrite, "answered with a rewrite"),
            (decision.context.is_some(), Effect::Context, "added context"),
            (denies && kind.is_ending(), Effect::Context, "told the agent to carry on"),
            (denies && kind == EventKind::PostTool, Effect::Rewrite, "withheld a result"),
        ];
        match uses.into_iter().find(|(used, effect, _)| *used && !self.grant.allows(*effect)) {
            None => Ok(()),
            Some((_, effect, deed)) => Err(Failure::new(
                format!("{deed} without the `{effect}` effect"),
                format!("To allow that, add `grant.effects = [\"{effect}\"]`"),
            )),
        }
    }
}
