//! Made-up events.

use super::Agent;
use super::json::AGENT;
use crate::json::{Json, Members};
use crate::{Event, EventKind as Kind};

/// A made-up event in as few words as possible, for `tenter hooks test` and case files.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sketch {
    /// By default `pre-tool`, or `post-tool` if there is an output.
    pub on: Option<Kind>,
    pub shell: Option<String>,
    pub read: Option<String>,
    pub search: Option<String>,
    pub write: Option<String>,
    pub content: Option<String>,
    pub delete: Option<String>,
    pub fetch: Option<String>,
    /// Any agent's name for a tool, with its `input`.
    pub tool: Option<String>,
    pub input: Option<serde_json::Value>,
    pub output: Option<String>,
    pub failed: bool,
    pub text: Option<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub subagent: Option<String>,
    pub cwd: Option<String>,
    pub transcript: Option<String>,
}

impl Sketch {
    /// Whether it says neither which event it is nor what is called.
    pub fn lacks_call(&self) -> bool {
        let calls = [&self.shell, &self.read, &self.search, &self.write, &self.delete, &self.fetch, &self.tool];
        self.on.is_none() && calls.iter().all(|call| call.is_none())
    }

    pub fn event(&self) -> Result<Event, String> {
        let implied = if self.text.is_some() && self.lacks_call() { Kind::Prompt } else { Kind::PreTool };
        let kind = self.on.unwrap_or(if self.output.is_some() { Kind::PostTool } else { implied });
        let short_forms = [
            ("shell", "command", &self.shell),
            ("read", "path", &self.read),
            ("search", "path", &self.search),
            ("write", "path", &self.write),
            ("delete", "path", &self.delete),
            ("fetch", "url", &self.fetch),
        ];
        let mut calls = short_forms.into_iter().filter_map(|(name, key, value)| {
            let content = (name == "write").then(|| self.content.clone().unwrap_or_default());
            Some((name, Members::default().set(key, value.as_ref()?).set("content", content).to_json()))
        });
        let named = self.tool.as_deref().map(|name| (name, Json::of(&self.input)));
        let (call, second) = (named.or_else(|| calls.next()), calls.next());
        if second.is_some() {
            return Err(
                "an event has one tool call; give only one of shell, read, search, write, delete, fetch and tool"
                    .into(),
            );
        }
        let call = call.or_else(|| kind.has_tool().then(|| ("test", Json::of(&self.input))));
        let knows = |agent: &&&Agent| call.as_ref().is_some_and(|(name, _)| agent.tools.find(name).is_some());
        let owner = [&AGENT].iter().chain(super::AGENTS).find(knows).map(|agent| agent.name);

        let mut payload = Members::default();
        payload
            .set("event", kind)
            .set("agent", self.agent.as_deref().or(owner))
            .set("session", self.session.as_deref().unwrap_or("test"));
        payload.set("subagent", &self.subagent).set("cwd", &self.cwd).set("transcript", &self.transcript);
        payload
            .set(if kind == Kind::Other { "name" } else { "text" }, &self.text)
            .set("output", &self.output)
            .set("failed", self.failed.then_some(true));
        payload
            .set("tool", call.map(|(name, input)| Members::default().set("name", name).set("input", input).to_json()));
        AGENT.decode(payload.to_json().as_str().into(), None).map_err(|bad| bad.cause)
    }
}
