//! The Model Context Protocol's `tools/call`, for the proxy, and its results, which several agents hand on as they are.

use super::Ability::{Context, Deny, Output, Rewrite};
use super::{Agent, Reply, required, row};
use crate::json::{Json, Members, Object};
use crate::tools::{McpTool, ToolCall, Vocabulary};
use crate::{Event, EventKind as Kind, Outcome, ToolResult, Verdict};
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
                Some(text) => write(&result.original, text).get().unwrap_or_default(),
                None => result.original.get().unwrap_or_default(),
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

fn block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn failure(text: &str) -> Value {
    json!({ "content": [block(text)], "isError": true })
}

/// A tool's result, a bare list of content blocks, or a string.
pub fn result(original: Json) -> ToolResult {
    let failed = original.object().and_then(|result| result.get("isError")).unwrap_or(false);
    ToolResult { read, write, ..ToolResult::plain(original, failed) }
}

/// Everything that a model could be shown: the blocks' texts, and structured content that does not merely repeat them.
pub(super) fn read(original: &Json) -> String {
    let value = original.get::<Value>().unwrap_or_default();
    let Some(blocks) = value.as_array().or(value["content"].as_array()) else { return original.to_text() };
    let text = |block: &Value| match (block["type"].as_str(), block["text"].as_str()) {
        (Some("image" | "audio"), _) => None,
        (_, text) => Some(text.map_or_else(|| block.to_string(), String::from)),
    };
    let text = blocks.iter().filter_map(text).collect::<Vec<_>>().join("\n");
    let (mut structured, mut repeats) = (value["structuredContent"].clone(), true);
    each_string(&mut structured, &mut |string| repeats &= *string == text);
    if repeats || serde_json::from_str::<Value>(&text).is_ok_and(|mirror| mirror == structured) {
        text
    } else {
        format!("{text}\n{structured}")
    }
}

/// Structured content keeps its shape, which clients check, but none of its old text.
pub(super) fn write(original: &Json, text: &str) -> Json {
    let mut value = original.get::<Value>().unwrap_or_default();
    if value.is_array() {
        return Json::of(&[block(text)]);
    }
    let Some(members) = value.as_object_mut() else { return Json::of(text) };
    members.retain(|key, _| key == "structuredContent" || key == "isError");
    members.insert("content".into(), json!([block(text)]));
    if let Some(structured) = members.get_mut("structuredContent") {
        let mirrors = [text, text.rsplit('\n').next().unwrap_or_default()]
            .into_iter()
            .filter_map(|part| serde_json::from_str(part).ok());
        match mirrors.into_iter().find(|mirror| same_shape(structured, mirror)) {
            Some(mirror) => *structured = mirror,
            None => {
                let mut once = Some(text.to_owned());
                each_string(structured, &mut |string| *string = once.take().unwrap_or_default());
            }
        }
    }
    Json::of(&value)
}

/// Strings under these keys tell one shape from another, and carry no content.
const TAGS: [&str; 4] = ["type", "status", "mode", "media_type"];

pub(super) fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, value)| !is_tag(key, value))
            .for_each(|(_, value)| each_string(value, visit)),
        _ => {}
    }
}

fn is_tag(key: &str, value: &Value) -> bool {
    TAGS.contains(&key) && value.as_str().is_some_and(|tag| tag.len() < 20 && !tag.contains(' '))
}

/// Whether `new` differs from `old` only in the content of its strings.
pub(super) fn same_shape(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::String(_), Value::String(_)) => true,
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same_shape(old, new))
        }
        (Value::Object(old), Value::Object(new)) => {
            let kept = |key: &str, old, new| if is_tag(key, old) { old == new } else { same_shape(old, new) };
            old.len() == new.len() && old.iter().all(|(key, old)| new.get(key).is_some_and(|new| kept(key, old, new)))
        }
        _ => old == new,
    }
}
