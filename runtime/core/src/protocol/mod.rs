//! What an agent's hook protocol is made of. The agents themselves are in [`crate::agents`].

pub(crate) mod abilities;
pub(crate) mod claude_style;
mod event_table;
mod reply;
pub(crate) mod result_shape;
mod setup;

pub(crate) use event_table::row;
pub use event_table::{EventRow, Registered};
pub use reply::Reply;
pub use setup::{Format, Handler, HomeVariable, Lookup, Managed, OnWindows, PerScope, ProbeCall, Settings, Setup};

use crate::json::{Json, Object};
use crate::tools::Vocabulary;
use crate::{Event, EventKind, Outcome};

/// The largest event, in bytes.
pub const MAX_EVENT_BYTES: u64 = 64 << 20;

/// How far into a broken payload the event's name is looked for, in bytes.
const NAME_SEARCH_BYTES: usize = 4096;

/// One agent's protocol: how its payloads are decoded, what it can honour, and how it is answered.
pub struct Agent {
    /// As in `tenter hook NAME`.
    pub name: &'static str,
    pub title: &'static str,
    /// The variable in which the agent names the project's folder.
    pub project_variable: Option<&'static str>,
    /// If set, the event is not on stdin: it is the variables whose names start with one of these.
    pub event_variables: Option<&'static [&'static str]>,
    pub tools: Vocabulary,
    /// The first row is the tool gate, which a payload that cannot be read is taken to be.
    pub events: &'static [EventRow],
    /// The most context that the agent passes on whole, in UTF-16 units.
    pub context_cap: usize,
    /// How tenter is registered with it.
    pub setup: Option<Setup>,
    /// The payload's key for the event's name.
    pub(crate) name_key: &'static str,
    /// The other agents that run hooks which are registered for this one.
    pub(crate) other_callers: &'static [OtherCaller],
    /// Fills in an event. Its name and kind are set, unless neither payload nor command line gave one.
    pub(crate) decode: fn(&Object, &mut Event) -> Result<(), String>,
    /// Is given only what the event's abilities allow.
    pub(crate) encode: fn(&Event, &Outcome) -> Reply,
}

/// An agent that also runs the hooks registered for another.
pub(crate) struct OtherCaller {
    pub agent: &'static Agent,
    /// Which of the other agent's registrations it runs.
    pub scopes: PerScope<bool>,
    /// Whether a payload is from it. One key is too little to go by, since either agent may add that key.
    pub is_sender_of: fn(&Object) -> bool,
}

/// A payload that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
#[non_exhaustive]
pub struct BadEvent {
    pub cause: String,
    /// As much of the event as is known, to answer in the right form.
    pub event: Box<Event>,
}

impl Agent {
    /// `hint` is the event's name from the command line, for payloads that lack one or cannot be read.
    pub fn decode(&self, bytes: Vec<u8>, hint: Option<&str>) -> Result<Event, BadEvent> {
        let guessed_name = self.guess_event_name(&bytes).or(hint);
        let unreadable = |cause: String| BadEvent { cause, event: Box::new(self.blank_event(guessed_name)) };
        let payload = parse_payload(bytes).map_err(unreadable)?;

        let sender = self.sender_of(&payload);
        let name_in_payload = payload.get::<String>(sender.name_key);
        let name = sender.choose_event_name(name_in_payload.as_deref(), hint);
        let mut event = sender.blank_event(Some(name));
        event.original = payload.json().clone();

        let decoded = (sender.decode)(&payload, &mut event);
        for path in event.transcript.iter_mut().chain([&mut event.cwd]) {
            *path = crate::paths::bytes::to_text(path.as_bytes()).into_owned();
        }
        if event.name.is_empty() {
            return Err(unreadable(format!("it has no `{}`; is it from {}?", self.name_key, self.title)));
        }
        match decoded {
            Ok(()) => Ok(event),
            Err(cause) => Err(BadEvent { cause, event: Box::new(event) }),
        }
    }

    /// The event before a tool runs, which is the first in every agent's table.
    pub fn main_event(&self) -> &'static EventRow {
        &self.events[0]
    }

    /// An event of this name with nothing in it. With no name, it is the one before a tool call.
    pub fn blank_event(&self, name: Option<&str>) -> Event {
        let mut event = Event::new(EventKind::Other, self.name);
        event.sender_name = Some(self.name);
        self.set_event_name(&mut event, name.unwrap_or(self.main_event().name()));
        event
    }

    pub fn row(&self, name: &str) -> Option<&'static EventRow> {
        self.events.iter().find(|row| row.names.contains(&name))
    }

    /// Its event that is registered as [`Registered::Checkpoint`].
    pub fn checkpoint(&self) -> Option<&'static EventRow> {
        self.events.iter().find(|row| row.registered == Registered::Checkpoint)
    }

    /// The event that stands for this kind, if the agent has one.
    pub fn row_for(&self, kind: EventKind) -> Option<&'static EventRow> {
        match self.events.iter().find(|row| row.kind == kind) {
            None if kind == EventKind::SessionResume => self.row_for(EventKind::SessionStart),
            found => found,
        }
    }

    /// Sets the name, and the kind and abilities that follow from it.
    pub(crate) fn set_event_name(&self, event: &mut Event, name: &str) {
        let row = self.row(name);
        event.name = name.into();
        event.kind = row.map_or(EventKind::Other, |row| row.kind);
        event.abilities = row.map_or(&[], |row| row.can);
    }

    fn sender_of(&self, payload: &Object) -> &Self {
        match self.other_callers.iter().find(|caller| (caller.is_sender_of)(payload)) {
            Some(caller) => caller.agent,
            None => self,
        }
    }

    /// An event that was registered under a known name stays that event, whatever a later client calls it.
    fn choose_event_name<'a>(&self, in_payload: Option<&'a str>, hint: Option<&'a str>) -> &'a str {
        let known = [in_payload, hint].into_iter().flatten().find(|name| self.row(name).is_some());
        known.or(in_payload).or(hint).unwrap_or_default()
    }

    /// The event's name from the start of a payload that may be broken further on.
    fn guess_event_name(&self, bytes: &[u8]) -> Option<&'static str> {
        let head = &bytes[..bytes.len().min(NAME_SEARCH_BYTES)];
        let key_start = memchr::memmem::find(head, self.name_key.as_bytes())?;
        // Between the quotes stand the key, the colon and then the value.
        let value = head[key_start..].split(|byte| *byte == b'"').nth(2)?;
        let name = str::from_utf8(value).ok()?;
        self.row(name)?.names.iter().copied().find(|known| *known == name)
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Agent {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

fn parse_payload(mut bytes: Vec<u8>) -> Result<Object, String> {
    if bytes.len() as u64 > MAX_EVENT_BYTES {
        return Err(format!("it is larger than the limit of {} MiB; split the work", MAX_EVENT_BYTES >> 20));
    }
    // PowerShell puts one before what it pipes to a program.
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    Object::from_bytes(bytes).map_err(|error| {
        if error.is_eof() {
            format!("it is empty or cut off ({error})")
        } else {
            format!("it is not a JSON object ({error})")
        }
    })
}

pub(crate) fn required<'a, T: serde::Deserialize<'a>>(payload: &'a Object, key: &str) -> Result<T, String> {
    payload.get(key).ok_or_else(|| format!("`{key}` is missing or of the wrong type"))
}

/// A member, or an empty string.
pub(crate) fn or_empty(payload: &Object, key: &str) -> Json {
    payload.member(key).cloned().unwrap_or_else(|| Json::of(""))
}
