//! The hooks that apply, as listings show them.

use crate::Error;
use serde::Serialize;
use tenter_core::EventKind;
use tenter_core::config::{Filter, Grant, Limits, Mode, Source};
use tenter_host::trust::TrustStatus;
use tenter_host::{Entry, Layer, Policy, Runtime};

#[derive(Debug, Serialize)]
pub struct ListedHook {
    pub name: String,
    pub layer: Layer,
    pub file: String,
    pub line: usize,
    /// For an included hook, where it is defined.
    pub origin: Option<String>,
    pub source: Source,
    pub on: Vec<EventKind>,
    pub filter: Filter,
    pub enabled: bool,
    /// It is not enabled here only because of its `projects`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub for_other_projects: bool,
    pub mode: Mode,
    /// Whether it is sandboxed, confined or neither, in words.
    pub runs: String,
    pub trust: TrustStatus,
    pub grant: Grant,
    /// The grant in words, each to follow "It may".
    pub powers: Vec<String>,
    pub limits: Limits,
}

pub fn list(runtime: &Runtime, policy: &Policy) -> Result<Vec<ListedHook>, Error> {
    let approvals = runtime.trust().approvals(policy)?;
    let mut listed = Vec::new();
    for entry in policy.entries() {
        let trust = match runtime.trust().judge_to_run(entry, &approvals) {
            Ok(judged) => judged.status,
            // One whose files cannot be read does not run either.
            Err(_) => TrustStatus::Changed,
        };
        listed.push(ListedHook::new(entry, trust));
    }
    Ok(listed)
}

impl ListedHook {
    pub fn new(entry: &Entry, trust: TrustStatus) -> Self {
        let hook = entry.hook.clone();
        Self {
            layer: entry.layer,
            runs: entry.containment(),
            trust,
            powers: hook.grant.in_words(),
            name: hook.name,
            file: hook.file,
            line: hook.line,
            origin: hook.origin,
            source: hook.source,
            on: hook.on,
            filter: hook.filter,
            enabled: hook.enabled,
            for_other_projects: entry.is_for_other_projects,
            mode: hook.mode,
            grant: hook.grant,
            limits: hook.limits,
        }
    }
}
