//! The agents that tenter answers, one file each.
//!
//! To add one, define its [`Agent`] in a new file here and list it in [`AGENTS`]. That file has its format, its tools and
//! where it keeps its settings. What `tenter doctor` must check for it is in `tenter-manage`.

pub mod claude;
pub(crate) mod cline;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod json;
pub mod mcp;
pub(crate) mod whycodes;

pub use crate::event::Ability;
pub use crate::protocol::{
    Agent, BadEvent, EventRow, Format, Handler, HomeVariable, Lookup, MAX_EVENT_BYTES, Managed, PerScope, ProbeCall,
    Registered, Reply, Settings, Setup,
};

use crate::protocol::abilities;
use crate::{Event, Outcome};

/// Those that `tenter hook` answers.
pub const AGENTS: &[&Agent] = &[
    &claude::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &copilot::AGENT,
    &cline::AGENT,
    &cursor::AGENT,
    &whycodes::AGENT,
    &json::AGENT,
];

pub fn find(name: &str) -> Option<&'static Agent> {
    AGENTS.iter().copied().find(|agent| agent.name == name)
}

/// Of each agent that tenter can be registered with.
pub fn setups() -> impl Iterator<Item = &'static Setup> {
    AGENTS.iter().filter_map(|agent| agent.setup.as_ref())
}

/// Another agent's registrations that an agent runs besides its own.
pub struct ForeignHooks {
    pub registered_for: &'static Agent,
    pub scopes: PerScope<bool>,
}

pub fn foreign_hooks(agent: &Agent) -> Option<ForeignHooks> {
    AGENTS.iter().find_map(|owner| {
        let caller = owner.other_callers.iter().find(|caller| caller.agent == agent)?;
        Some(ForeignHooks { registered_for: owner, scopes: caller.scopes })
    })
}

/// Each call of a checkpoint's batch, as an event with the result that the model is about to read.
pub fn results_in_batch(batch: &Event) -> Vec<Event> {
    let checkpoint = batch.sender().and_then(Agent::checkpoint);
    match checkpoint.and_then(|row| row.results_in_batch) {
        Some(split) => split(batch),
        None => Vec::new(),
    }
}

/// What each agent can honour on each of its events, as the Markdown table in the docs.
pub fn table() -> String {
    abilities::table(AGENTS)
}

impl Event {
    /// The agent in whose format it came, and must be answered. An embedder's event has none.
    pub fn sender(&self) -> Option<&'static Agent> {
        let name = self.sender_name?;
        // The proxy is not among those that `tenter hook` answers.
        AGENTS.iter().copied().chain([&mcp::AGENT]).find(|agent| agent.name == name)
    }

    /// Reduces `outcome` to what the agent that sent this event can honour. An embedder's event leaves it whole.
    pub fn restrict_to_abilities(&self, outcome: &mut Outcome) {
        if let Some(agent) = self.sender() {
            abilities::restrict(agent, self, outcome);
        }
    }

    /// The answer in the agent's own format. `outcome` must have been through [`Event::restrict_to_abilities`].
    pub fn reply(&self, outcome: &Outcome) -> Reply {
        let encode = self.sender().unwrap_or(&json::AGENT).encode;
        if self.can(Ability::Notice) {
            return encode(self, outcome);
        }
        let Some(notice) = outcome.notice() else { return encode(self, outcome) };
        // With nowhere else to go, notices are left in the agent's log.
        let mut reply = encode(self, &Outcome { notices: Vec::new(), ..outcome.clone() });
        reply.stderr.push_str(&notice);
        reply.stderr.push('\n');
        reply
    }
}

#[cfg(test)]
mod tests;
