//! The Model Context Protocol's `tools/call`, for the proxy.

mod results;

pub use results::result;

use super::Ability::{Context, Deny, Output, Rewrite};
use super::{Agent, Reply, required, row};
use crate::json::{Json, Members, Object};
use crate::tools::{McpTool, ToolCall, Vocabulary};
use crate::{Event, EventKind as Kind, Outcome, ToolResult, Verdict};
use results::{block, write};
use serde_json::{Value, json};

/// Its events are JSON-RPC messages, and its replies are the messages to send on in their place.
pub static AGENT: Agent = Agent {
    name: "mcp",
    title: "An MCP proxy",
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    event_variables: None,
    tools: Vocabulary(&[]),
    events: &[
        row(&["tools/call"], Kind::PreTool, &[Deny, Rewrite, Context]),
        row(&["result"], Kind::PostTool, &[Context, Output]),
        row(&["response"], Kind::PostResponse, &[]),
        row(&["start"], Kind::SessionStart, &[]),
        row(&["stop"], Kind::SessionEnd, &[]),
    ],
    context_cap: 100_000,
    setup: None,
    name_key: "method",
    borrowers: &[],
    decode,
    encode,
};

fn decode(request: &Object, event: &mut Event) -> Result<(), String> {
    let parameters = request.object("params").ok_or("`params` is missing")?;
    let name: String = required(&parameters, "name")?;
    let input = parameters.member("arguments").cloned().unwrap_or_else(|| Members::default().to_json());
    let mut call = ToolCall::new(AGENT.tools, &name, input);
    (call.id, call.mcp) = (request.member("id").map(Json::to_text), Some(McpTool { server: None, tool: name }));
    event.tool = Some(call);
    Ok(())
}

/// The event that follows `call`, named as in [`AGENT`], once the server has sent `response`.
pub fn after(call: &Event, name: &str, response: &Object) -> Event {
    let outcome = match response.member("result") {
        Some(outcome) => result(outcome.clone()),
        None => ToolResult::plain(response.member("error").cloned().unwrap_or_else(|| Json::of("")), true),
    };
    let mut event = Event { original: response.json().clone(), result: Some(outcome), ..call.clone() };
    AGENT.rename(&mut event, name);
    event
}

/// A denied call gets its response here, and any other goes on to the server. A result goes on to the client.
fn encode(event: &Event, outcome: &Outcome) -> Reply {
    let mut message = event.original.object().map(Members::from).unwrap_or_default();
    let stdout = match (&event.result, outcome.reason()) {
        (None, Some(reason)) if outcome.verdict >= Verdict::Deny => {
            let id = event.original.object().and_then(|request| request.member("id").cloned());
            Json::of(Members::default().set("jsonrpc", "2.0").set("id", id).set("result", failure(&reason)))
        }
        (None, _) if outcome.input.is_some() => {
            let mut parameters = event
                .original
                .object()
                .and_then(|request| request.object("params"))
                .map(Members::from)
                .unwrap_or_default();
            message.set("params", parameters.set("arguments", &outcome.input)).to_json()
        }
        (Some(result), _) if outcome.output.is_some() || !outcome.contexts.is_empty() => {
            let is_protocol_error = event.original.object().is_some_and(|response| response.member("result").is_none());
            let mut new = match &outcome.output {
                text if is_protocol_error => failure(&text.clone().unwrap_or_else(|| result.text())),
                Some(text) => write(&result.original, text).to_value(),
                None => result.original.to_value(),
            };
            if let (Some(blocks), Some(context)) =
                (new.get_mut("content").and_then(Value::as_array_mut), outcome.context())
            {
                blocks.push(block(&context));
            }
            message.set("error", ()).set("result", new).to_json()
        }
        _ => event.original.clone(),
    };
    // A message is one line. In JSON, a line break can only be blank space.
    Reply { stdout: stdout.as_str().replace(['\n', '\r'], " "), ..Reply::default() }
}

fn failure(text: &str) -> Value {
    json!({ "content": [block(text)], "isError": true })
}
