//! One checked `[[hook]]` entry.

use super::{Digest, Effect, Exception, Grant, Keys, Limits, Projects};
use crate::decide::{Failure, OnError};
use crate::native::{FailOpen, Launch, Native, NativeCall};
use crate::paths::FilePath;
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
    /// For an included hook, the file that it is defined in.
    pub origin: Option<String>,
    pub source: Source,
    /// The only bytes that its component may be.
    pub digest: Option<Digest>,
    /// In place of a digest: it follows its tag, as far as one of these has signed that.
    pub keys: Keys,
    pub on: Vec<EventKind>,
    pub filter: Filter,
    pub projects: Projects,
    pub(super) on_error: Option<OnError>,
    pub mode: Mode,
    pub enabled: bool,
    /// Keep the hook's output in the journal even when it succeeds.
    pub log: bool,
    /// Run its programs with the user's full rights.
    pub unconfined: bool,
    pub limits: Limits,
    pub grant: Grant,
    /// Files that its approval covers, besides those that its lines name.
    pub pins: Globs,
    /// Whether `tenter allow` may loosen it. The default depends on its layer.
    pub allow: Option<bool>,
    /// The calls that its objections do not stop.
    pub except: Vec<Exception>,
    /// A JSON object.
    pub settings: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Builtin(String),
    /// A component file, relative to the config file, or where one is fetched from.
    Wasm(String),
    /// A plain script for the bundled JavaScript engine, likewise.
    Js(String),
    #[serde(untagged)]
    Native(Box<Native>),
}

impl Source {
    /// Whether the value of `wasm` names a registry or a server.
    pub fn is_remote(place: &str) -> bool {
        ["oci://", "https://", "http://"].iter().any(|scheme| place.starts_with(scheme))
    }

    /// The value of its `wasm` key.
    pub fn wasm(&self) -> Option<&str> {
        match (self, self.native().map(|native| &native.launch)) {
            (Self::Wasm(place), _) | (_, Some(Launch::Wasi(place))) => Some(place),
            _ => None,
        }
    }

    /// Where its component is fetched from.
    pub fn remote(&self) -> Option<&str> {
        self.wasm().filter(|place| Self::is_remote(place))
    }

    /// The file that holds the code, as the entry names it.
    pub fn file(&self) -> Option<&str> {
        match (self, self.native().map(|native| &native.launch)) {
            (Self::Js(file), _) | (_, Some(Launch::Script(file))) => Some(file),
            _ => self.wasm().filter(|place| !Self::is_remote(place)),
        }
    }

    /// Whether it runs in WebAssembly.
    pub fn is_sandboxed(&self) -> bool {
        self.native().is_none_or(|native| native.sandboxed)
    }

    /// Whether it is an unmodified Python or Node script that does.
    pub fn is_sandboxed_script(&self) -> bool {
        self.native().is_some_and(|native| native.sandboxed) && self.wasm().is_none()
    }

    pub fn is_script(&self) -> bool {
        matches!(self, Self::Js(_))
    }

    pub fn native(&self) -> Option<&Native> {
        if let Self::Native(native) = self { Some(native) } else { None }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(f, "builtin {name}"),
            Self::Wasm(file) => write!(f, "wasm {file}"),
            Self::Js(file) => write!(f, "js {file}"),
            Self::Native(native) => write!(f, "`{}`", native.line()),
        }
    }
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
#[non_exhaustive]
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
        let is_covered = |path: &FilePath| {
            let globs = path.resolved.rule().matcher(&self.paths, anchors);
            let searches = action.kind() == ActionKind::Search;
            path.names().into_iter().any(|name| globs.matches(name) || (searches && globs.may_match_below(name)))
        };
        (self.actions.is_empty() || self.actions.contains(&action.kind()))
            && (self.paths.is_empty() || action.path().is_some_and(is_covered))
    }
}

impl Hook {
    /// What a `wasm` entry with no dialect is, if its file is a WASI program: one that speaks as a `run` entry does.
    pub fn as_wasi_program(&self) -> Self {
        let Source::Wasm(place) = &self.source else { return self.clone() };
        let native = Native::new(Launch::Wasi(place.clone()), &crate::dialects::PLAIN);
        let native = Native { granted: true, sandboxed: true, names_dialect: false, ..native };
        Self { source: Source::Native(Box::new(native)), ..self.clone() }
    }

    pub fn listens_to(&self, kind: EventKind) -> bool {
        self.enabled && self.on.contains(&kind)
    }

    pub fn selects(&self, event: &Event, anchors: Anchors) -> bool {
        self.listens_to(event.kind)
            && self.filter.admits(event, anchors)
            && (self.source.native().is_none() || !self.native_calls(event, anchors).is_empty())
    }

    /// Each start of its program that `event` calls for. A sandboxed hook has none.
    pub fn native_calls<'a>(&'a self, event: &'a Event, anchors: Anchors) -> Vec<NativeCall<'a>> {
        let Some(native) = self.source.native() else { return Vec::new() };
        native.calls(event, self.on_own_failure(event.kind), |action| self.filter.admits_action(action, anchors))
    }

    /// Its id in the other system's file, if it is included from one whose entries tenter edits in place.
    pub fn editable_id(&self) -> Option<&str> {
        if self.origin.is_none() || !self.source.native()?.dialect.is_edited_in_place {
            return None;
        }
        let (_include, id) = self.name.split_once(':')?;
        Some(id)
    }

    /// If it is included, what its name starts with.
    pub fn include_name(&self) -> Option<&str> {
        self.origin.as_ref().and(self.name.split(':').next())
    }

    pub fn may_rewrite(&self, kind: EventKind) -> bool {
        matches!(kind, EventKind::PreTool | EventKind::PostTool)
            && self.allows(Effect::Rewrite)
            && self.source.native().is_none_or(|native| native.may_rewrite(kind))
    }

    /// A native hook with no grant has all of the user's rights, and so every effect.
    pub fn allows(&self, effect: Effect) -> bool {
        self.grant.allows(effect) || self.source.native().is_some_and(|native| !native.granted)
    }

    pub fn on_error(&self, kind: EventKind) -> OnError {
        let redacts = kind == EventKind::PostTool && self.grant.allows(Effect::Rewrite);
        let guards = (kind.is_gate() || redacts) && self.fail_open() != FailOpen::Always;
        self.on_error.unwrap_or(if guards { OnError::Deny } else { OnError::Continue })
    }

    /// The `on-error` that its config gives it.
    pub fn written_on_error(&self) -> Option<OnError> {
        self.on_error
    }

    /// The `on-error` with which a `command` entry in the default dialect would treat a failure as this hook does.
    pub fn recorded_on_error(&self, kind: EventKind) -> Option<OnError> {
        (self.on_error.is_some() || self.fail_open() != FailOpen::OnOwnFailure).then(|| self.on_error(kind))
    }

    pub(crate) fn on_failure(&self, kind: EventKind, failure: &Failure) -> OnError {
        if failure.is_its_own { self.on_own_failure(kind) } else { self.on_error(kind) }
    }

    fn on_own_failure(&self, kind: EventKind) -> OnError {
        let fails_open = self.on_error.is_none() && self.fail_open() == FailOpen::OnOwnFailure;
        if fails_open { OnError::Continue } else { self.on_error(kind) }
    }

    fn fail_open(&self) -> FailOpen {
        self.source.native().map_or(FailOpen::Never, Native::fail_open)
    }

    /// Whether skipping this hook on such an event could let something through.
    pub fn guards(&self, kind: EventKind) -> bool {
        let withholds = kind == EventKind::PostTool && self.on_error(kind) == OnError::Deny;
        self.mode == Mode::Enforce && self.on.contains(&kind) && (kind.is_gate() || withholds)
    }

    /// Whether it guards such an event, or may keep the agent from ending on it.
    pub fn may_stop(&self, kind: EventKind) -> bool {
        let may_deny_ending = kind.is_stop_event() && self.allows(Effect::Context);
        self.guards(kind) || (self.mode == Mode::Enforce && self.on.contains(&kind) && may_deny_ending)
    }

    /// Whether the entry wants nothing beyond the bare sandbox, and sees only tool calls.
    pub fn asks_for_nothing(&self) -> bool {
        self.on.iter().all(|kind| *kind == EventKind::PreTool) && self.grant.is_empty() && self.has_usual_sandbox()
    }

    /// Whether a project may run it without trust. A bundled guard's code is known, and its only rewrite is a redaction.
    pub fn is_bare(&self) -> bool {
        let only_stops_or_redacts = || {
            self.on.iter().all(|kind| kind.is_gate() || kind.has_tool())
                && self.grant.effects.iter().all(|effect| *effect == Effect::Rewrite)
                && Grant { effects: Vec::new(), ..self.grant.clone() }.is_empty()
        };
        self.asks_for_nothing()
            || (matches!(self.source, Source::Builtin(_)) && self.has_usual_sandbox() && only_stops_or_redacts())
    }

    fn has_usual_sandbox(&self) -> bool {
        self.source.native().is_none() && !self.limits.are_raised() && !self.unconfined
    }

    /// Whether it runs programs that nothing confines.
    pub fn has_full_rights(&self) -> bool {
        match self.source.native() {
            Some(native) if !native.sandboxed => !native.granted || self.unconfined,
            _ => self.unconfined && !self.grant.exec.is_empty(),
        }
    }

    /// What holds it in, for listings.
    pub fn containment(&self) -> &'static str {
        match (self.source.is_sandboxed(), self.has_full_rights()) {
            (true, false) => "sandboxed",
            (true, true) => "sandboxed, with unconfined programs",
            (false, false) => "confined",
            (false, true) => "unconfined, with your full rights",
        }
    }

    /// The command lines that the entry names, for analysis.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(native) = self.source.native()
            && matches!(native.launch, Launch::Run(_) | Launch::Command(_))
        {
            lines.push(native.env_lines() + &native.line());
        }
        lines.extend(self.grant.exec.iter().map(ToString::to_string));
        lines
    }

    /// `file:line`, for messages.
    pub fn place(&self) -> String {
        self.origin.clone().unwrap_or_else(|| format!("{}:{}", self.file, self.line))
    }

    pub fn check_effects(&self, decision: &Decision, kind: EventKind) -> Result<(), Failure> {
        match self.missing_effect(decision, kind) {
            None => Ok(()),
            Some((effect, deed)) => Err(Failure::new(
                format!("{deed} without the `{effect}` effect"),
                format!("To allow that, add `grant.effects = [\"{effect}\"]`, or run `tenter grant`"),
            )),
        }
    }

    /// The first effect that `decision` has and the hook is not granted, with what it did in words.
    pub fn missing_effect(&self, decision: &Decision, kind: EventKind) -> Option<(Effect, &'static str)> {
        let denies = decision.verdict == Verdict::Deny;
        // A native hook's denial of a result is a complaint about it, unless the hook may rewrite.
        let complains = self.source.native().is_some() && !self.grant.allows(Effect::Rewrite);
        let uses = [
            (decision.verdict == Verdict::Approve, Effect::Approve, "approved a call"),
            (decision.rewrite.is_some(), Effect::Rewrite, "answered with a rewrite"),
            (decision.context.is_some(), Effect::Context, "added context"),
            (denies && kind.is_stop_event(), Effect::Context, "told the agent to carry on"),
            (denies && kind == EventKind::PostTool && complains, Effect::Context, "complained about a result"),
            (denies && kind == EventKind::PostTool && !complains, Effect::Rewrite, "withheld a result"),
        ];
        let (_, effect, deed) = uses.into_iter().find(|(used, effect, _)| *used && !self.allows(*effect))?;
        Some((effect, deed))
    }
}
