//! Cline: its CLI and SDK, which name events in snake_case, and its editor extension. Any denial ends the whole run.

use crate::event::Ability::{Context, Deny, Halt, Rewrite};
use crate::json::{Json, Object, ObjectBuilder};
use crate::protocol::Registered::Never;
use crate::protocol::{
    Agent, Format, HomeVariable, Lookup, ProbeCall, Reply, Settings, Setup, or_empty, required, row,
};
use crate::registration::OnWindows;
use crate::tools::{Does, McpTool, ToolCall, Vocabulary, tool};
use crate::{Event, EventKind as Kind, Outcome, ToolResult, Verdict};
use serde_json::{Value, json};
use std::time::Duration;

pub static AGENT: Agent = Agent {
    name: "cline",
    title: "Cline",
    project_variable: None,
    event_variables: None,
    tools: TOOLS,
    events: &[
        row(&["PreToolUse"], Kind::PreTool, &[Deny, Halt, Context]),
        row(&["PostToolUse"], Kind::PostTool, &[Halt, Context]),
        row(&["UserPromptSubmit"], Kind::Prompt, &[Deny, Halt, Context]),
        row(&["TaskStart"], Kind::SessionStart, &[Halt, Context]),
        row(&["TaskResume"], Kind::SessionResume, &[Halt, Context]),
        row(&["TaskComplete"], Kind::TurnEnd, &[]),
        row(&["TaskCancel"], Kind::Cancel, &[]),
        row(&["PreCompact"], Kind::PreCompact, &[Halt, Context]),
        row(&["Notification"], Kind::Notification, &[]),
        row(&["SessionShutdown", "session_shutdown"], Kind::SessionEnd, &[]),
        row(&["TaskError", "agent_error"], Kind::Other, &[]),
        // The CLI runs the same files, and reads only the answers to tool events.
        row(&["tool_call"], Kind::PreTool, &[Deny, Halt, Rewrite, Context]).registered(Never),
        row(&["tool_result"], Kind::PostTool, &[Halt, Context]).registered(Never),
        row(&["prompt_submit"], Kind::Prompt, &[]).registered(Never),
        row(&["agent_start"], Kind::SessionStart, &[]).registered(Never),
        row(&["agent_resume"], Kind::SessionResume, &[]).registered(Never),
        row(&["agent_end"], Kind::TurnEnd, &[]).registered(Never),
        row(&["agent_abort"], Kind::Cancel, &[]).registered(Never),
    ],
    context_cap: 50_000,
    setup: Some(Setup {
        program: "cline",
        folders: &[".cline", ".clinerules", "Documents/Cline"],
        project_path: ".clinerules/hooks",
        lookup: Lookup::RootOrStart,
        user_path: "Documents/Cline/Hooks",
        home_variable: Some(HomeVariable { name: "CLINE_DIR", replaces: ".cline/" }),
        settings: Settings {
            own: &[
                ".clinerules/hooks",
                ".cline/hooks",
                ".cline/plugins",
                "Documents/Cline/Hooks",
                "Documents/Cline/Plugins",
                "Documents/DevcoreAI/Hooks",
            ],
            machine: &[],
            variables: &[],
        },
        managed: None,
        worktrees: None,
        project_replaces_user_hooks: false,
        terminal_settings: None,
        format: Format::Scripts,
        on_windows: OnWindows::OwnScript,
        approval: "The CLI needs nothing more. In the editor extension, hooks must be on in its settings.",
        approves_by_position: false,
        max_timeout: |_| Some(Duration::from_secs(30)),
        probe_payload,
        dedup_key: |_| None,
    }),
    name_key: "hookName",
    other_callers: &[],
    decode,
    encode,
};

const PATH: &[&str] = &["path", "absolutePath"];

/// The extension's names come first, since most hooks were written for those.
pub const TOOLS: Vocabulary = Vocabulary(&[
    tool(&["execute_command", "run_commands"], Does::Shell { command: &["command", "commands", "cmd"], cwd: &[] }),
    tool(
        &["read_file", "read_files"],
        Does::Read { path: &["path", "files", "paths", "file_paths", "file_path", "filePath"] },
    ),
    tool(&["search_files"], Does::Grep { path: &["path"], filter: &["file_pattern"] }),
    tool(&["list_files", "search_codebase"], Does::Search { path: &["path"] }),
    tool(&["write_to_file", "write_file"], Does::Write { path: PATH, text: &["content"] }),
    tool(&["replace_in_file", "editor"], Does::Edit { path: PATH, old: &["old_text"], new: &["new_text", "diff"] }),
    tool(&["apply_patch"], Does::Patch { text: &["input"], path: &[] }),
    tool(&["web_fetch", "fetch_web_content"], Does::Fetch { url: &["url", "requests"] }),
    tool(&["web_search"], Does::WebSearch { query: &["query"] }),
    tool(&["use_mcp_tool", "access_mcp_resource"], Does::Mcp { server: &["server_name"], tool: &["tool_name", "uri"] }),
]);

/// The extension gives every argument as a string. These hold JSON.
const LISTS: [&str; 6] = ["commands", "files", "paths", "file_paths", "requests", "queries"];

fn decode(payload: &Object, event: &mut Event) -> Result<(), String> {
    let text = |keys: &[&str]| nested_text(payload, keys);
    event.session = payload.get("taskId").unwrap_or_default();
    if payload.member("parent_agent_id").is_some() {
        event.subagent = payload.get("agent_id");
    }
    // The CLI names the repository's root, but its tools work where it was started, which is where it runs hooks too.
    if !matches!(event.name.as_str(), "tool_call" | "tool_result") {
        event.cwd =
            payload.get::<Vec<String>>("workspaceRoots").and_then(|roots| roots.into_iter().next()).unwrap_or_default();
    }
    event.text = match event.kind {
        Kind::Prompt => text(&["userPromptSubmit", "prompt"]),
        Kind::Notification => text(&["notification", "message"]),
        Kind::TurnEnd => text(&["turn", "outputText"]).or_else(|| text(&["taskComplete", "taskMetadata", "result"])),
        _ => None,
    }
    .unwrap_or_default();
    if !event.kind.has_tool() {
        return Ok(());
    }
    let cli_key = if event.kind == Kind::PreTool { "tool_call" } else { "tool_result" };
    let extension_key = if event.kind == Kind::PreTool { "preToolUse" } else { "postToolUse" };
    let ToolUse { mut call, result } = if let Some(data) = payload.object(cli_key) {
        from_cli(&data)?
    } else if let Some(data) = payload.object(extension_key) {
        from_extension(&data)?
    } else {
        return Err(format!("`{extension_key}` is missing"));
    };
    if let Some((server, tool)) = call.name.split_once("__") {
        call.mcp = Some(McpTool { server: Some(server.into()), tool: tool.into() });
    }
    event.tool = Some(call);
    if event.kind == Kind::PostTool {
        event.result = Some(ToolResult { read: results_text, ..result });
    }
    Ok(())
}

/// The string that `keys` lead to, each one level further down.
fn nested_text(object: &Object, keys: &[&str]) -> Option<String> {
    match keys {
        [] => None,
        [key] => object.get(key),
        [key, rest @ ..] => nested_text(&object.object(key)?, rest),
    }
}

struct ToolUse {
    call: ToolCall,
    /// Empty before the tool has run.
    result: ToolResult,
}

fn from_cli(data: &Object) -> Result<ToolUse, String> {
    let mut call = ToolCall::new(TOOLS, required::<String>(data, "name")?, or_empty(data, "input"));
    call.id = data.get("id");
    let failed = data.member("error").is_some();
    Ok(ToolUse { call, result: ToolResult::plain(or_empty(data, "output"), failed) })
}

fn from_extension(data: &Object) -> Result<ToolUse, String> {
    let mut input = ObjectBuilder::default();
    for (key, value) in data.object("parameters").iter().flat_map(Object::members) {
        input.set(key, if LISTS.contains(&key) { value.unwrapped() } else { value.clone() });
    }
    let call = ToolCall::new(TOOLS, required::<String>(data, "toolName")?, input.to_json());
    // A `false` is left out of the extension's payloads.
    let failed = data.get("success") != Some(true);
    Ok(ToolUse { call, result: ToolResult::plain(or_empty(data, "result"), failed) })
}

/// The SDK's tools give one `{query, result}` for each thing asked of them.
fn results_text(output: &Json) -> String {
    let text = |item: &Json| {
        let parts = item.object().map(|item| {
            ["result", "error"].iter().filter_map(|key| item.member(key)).map(Json::to_text).collect::<Vec<_>>()
        });
        parts.filter(|parts| !parts.is_empty()).map_or_else(|| item.to_text(), |parts| parts.join("\n"))
    };
    output.array().map_or_else(|| text(output), |items| items.iter().map(text).collect::<Vec<_>>().join("\n"))
}

fn encode(_: &Event, outcome: &Outcome) -> Reply {
    let mut answer = ObjectBuilder::default();
    if outcome.verdict >= Verdict::Deny {
        answer.set("cancel", true).set("errorMessage", outcome.reason());
    }
    Reply::json(answer.set("contextModification", outcome.context()).set("overrideInput", &outcome.input))
}

fn probe_payload(call: ProbeCall) -> Value {
    let (tool, input) = match call {
        ProbeCall::Shell(line) => ("run_commands", json!({ "commands": [line] })),
        ProbeCall::Read(path) => ("read_files", json!({ "files": [{ "path": path }] })),
        ProbeCall::Write(path) => ("editor", json!({ "path": path, "new_text": "" })),
    };
    json!({ "hookName": "tool_call", "taskId": ProbeCall::SESSION, "tool_call": { "name": tool, "input": input } })
}
