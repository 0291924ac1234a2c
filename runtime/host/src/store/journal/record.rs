//! A journal line. Later versions may add keys, and must go on reading these.

use super::{Allowed, StoppedCall};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use tenter_core::config::{Digest, Need};
use tenter_core::decide::{Answer, Failure};
use tenter_core::{EventKind, Verdict};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub id: String,
    pub time: jiff::Timestamp,
    pub agent: String,
    pub event: EventKind,
    /// The agent's own name for the event.
    pub name: String,
    pub session: String,
    pub project: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// For a call that was denied or asked about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Box<StoppedCall>>,
    /// What the agent was told.
    pub verdict: Verdict,
    pub micros: u64,
    pub hooks: Vec<Run>,
    /// The version in force of each fetched pack, and of each component that follows a tag, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub packs: BTreeMap<String, Digest>,
    /// One more than the line before, so that it shows how many have rotated away. The first release wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
}

/// One hook's part in an event. tenter's own decisions stand under its own name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Run {
    pub name: String,
    pub verdict: Conclusion,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    pub fuel: u64,
    pub micros: u64,
    /// How long it waited for the lock on its state, which is no part of `micros`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock_micros: Option<u64>,
    /// Bytes.
    pub memory: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<RunLimits>,
    /// `rewrite` and `context`, if it answered with them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    /// Each names the grant that would have allowed it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<String>,
    /// Those of them that a grant can lift, as data.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Need>,
    /// Its stdout and stderr.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// Its answer was not applied.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub observed: bool,
    /// It was asked a second time, after a rewrite.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub again: bool,
    /// The user has overruled its objection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed: Option<Allowed>,
    /// Why it failed. The journal keeps only the text, as `reason`.
    #[serde(skip)]
    pub failure: Option<Failure>,
    /// Whether the journal keeps `output`.
    #[serde(skip)]
    pub(crate) logs: bool,
}

/// The most that a run could have used, in the units of [`Run`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunLimits {
    pub fuel: u64,
    pub micros: u64,
    pub memory: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Conclusion {
    #[default]
    Failed,
    /// It waits for trust.
    Skipped,
    #[serde(untagged)]
    Decided(Verdict),
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Run {
    pub(crate) fn new(name: &str, answer: &Answer) -> Self {
        let named = Self { name: name.into(), ..Self::default() };
        match answer {
            Ok(decision) => {
                let effects =
                    [decision.rewrite.as_ref().map(|_| "rewrite"), decision.context.as_ref().map(|_| "context")];
                let effects = effects.into_iter().flatten().map(String::from).collect();
                Self {
                    verdict: Conclusion::Decided(decision.verdict),
                    reason: decision.reason.clone(),
                    effects,
                    ..named
                }
            }
            Err(failure) => Self { reason: failure.to_string(), failure: Some(failure.clone()), logs: true, ..named },
        }
    }
}
