//! The agents' hook protocols. Each is one file that defines one [`Agent`].

mod abilities;
mod claude;
pub mod json;

pub use abilities::Ability;

use crate::json::{Members, Object};
use crate::tools::Vocabulary;
use crate::{Event, EventKind, Outcome};

/// The largest event, in bytes.
pub const MAX_EVENT_BYTES: u64 = 64 << 20;

pub const AGENTS: &[&Agent] = &[&claude::AGENT, &json::AGENT];

pub fn find(name: &str) -> Option<&'static Agent> {
    AGENTS.iter().copied().find(|agent| agent.name == name)
}

pub struct Agent {
    /// As in `tenter hook NAME`.
    pub name: &'static str,
    pub title: &'static str,
    /// The variable in which the agent names the project's folder.
    pub project_variable: Option<&'static str>,
    pub tools: Vocabulary,
    /// The first row is the tool gate, which a payload that cannot be read is taken to be.
    pub events: &'static [EventRow],
    /// The most context that the agent passes on whole, in UTF-16 units.
    pub context_cap: usize,
    /// The payload's key for the event's name.
    name_key: &'static str,
    /// Fills in an event whose name and kind are set.
    decode: fn(&Object, &mut Event) -> Result<(), String>,
    /// Is given only what the event's abilities allow.
    encode: fn(&Event, &Outcome) -> Reply,
}

/// One of the agent's events, under its own name.
pub struct EventRow {
    pub name: &'static str,
    pub kind: EventKind,
    pub can: &'static [Ability],
}

const fn row(name: &'static str, kind: EventKind, can: &'static [Ability]) -> EventRow {
    EventRow { name, kind, can }
}

/// What the hook process gives back to the agent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

/// A payload that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct BadEvent {
    pub cause: String,
    /// As much of the event as is known, to answer in the right form.
    pub event: Box<Event>,
}

impl Agent {
    /// `hint` is the event's name from the command line, for payloads that lack one or cannot be read.
    pub fn decode(&self, bytes: Vec<u8>, hint: Option<&str>) -> Result<Event, BadEvent> {
        let guessed = self.name_in(&bytes).or(hint);
        let bad = |cause: String| BadEvent { cause, event: Box::new(self.blank_event(guessed)) };
        if bytes.len() as u64 > MAX_EVENT_BYTES {
            return Err(bad(format!("it is larger than the limit of {} MiB; split the work", MAX_EVENT_BYTES >> 20)));
        }
        let payload = Object::from_bytes(bytes).map_err(|error| match error.is_eof() {
            true => bad(format!("it is empty or cut off ({error})")),
            false => bad(format!("it is not a JSON object ({error})")),
        })?;
        let name = payload.get::<String>(self.name_key).or(hint.map(String::from));
        let name = name.ok_or_else(|| bad(format!("it has no `{}`; is it from {}?", self.name_key, self.title)))?;
        let mut event = Event { original: payload.json().clone(), ..self.blank_event(Some(&name)) };
        match (self.decode)(&payload, &mut event) {
            Ok(()) => Ok(event),
            Err(cause) => Err(BadEvent { cause, event: Box::new(event) }),
        }
    }

    /// An event of this name with nothing in it.
    pub fn blank_event(&self, name: Option<&str>) -> Event {
        let name = name.unwrap_or(self.events[0].name);
        let kind = self.row(name).map_or(EventKind::Other, |row| row.kind);
        Event { name: name.into(), ..Event::new(kind, self.name) }
    }

    /// Reduces `outcome` to what the agent can honour on this event.
    pub fn fit(&self, event: &Event, outcome: &mut Outcome) {
        // A made-up event goes by its neutral name.
        let by_kind = || self.events.iter().find(|row| row.kind == event.kind && row.kind != EventKind::Other);
        abilities::fit(
            self,
            event,
            self.row(&event.name).or_else(by_kind).map_or(&[Ability::Notice], |row| row.can),
            outcome,
        );
    }

    /// `outcome` must have been through [`Agent::fit`].
    pub fn encode(&self, event: &Event, outcome: &Outcome) -> Reply {
        (self.encode)(event, outcome)
    }

    fn row(&self, name: &str) -> Option<&'static EventRow> {
        self.events.iter().find(|row| row.name == name)
    }

    /// The event's name from the start of a payload that may be broken further on.
    fn name_in(&self, bytes: &[u8]) -> Option<&'static str> {
        let head = &bytes[..bytes.len().min(4096)];
        let after_key = &head[memchr::memmem::find(head, self.name_key.as_bytes())?..];
        Some(self.row(str::from_utf8(after_key.split(|byte| *byte == b'"').nth(2)?).ok()?)?.name)
    }
}

impl Reply {
    fn json(answer: &Members) -> Self {
        Self { stdout: format!("{}\n", answer.to_json().as_str()), ..Self::default() }
    }
}

fn required<'a, T: serde::Deserialize<'a>>(payload: &'a Object, key: &str) -> Result<T, String> {
    payload.get(key).ok_or_else(|| format!("`{key}` is missing or of the wrong type"))
}
