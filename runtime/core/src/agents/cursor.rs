//! Cursor, by its documentation. It has no word for "no opinion", so that is `{}`, never `allow`.

use super::mcp;
use crate::event::Ability::{Approve, Ask, Context, Deny, Notice, Output, Rewrite};
use crate::json::{Json, Object, ObjectBuilder};
use crate::protocol::Registered::Never;
use crate::protocol::{
    Agent, Format, Handler, Lookup, Managed, OtherCaller, PerScope, ProbeCall, Reply, Settings, Setup, claude_style,
    or_empty, required, row,
};
use crate::registration::OnWindows;
use crate::tools::{Does, McpTool, ToolCall, Vocabulary, tool};
use crate::{Event, EventKind as Kind, Outcome, ToolResult, Verdict, paths};
use serde_json::{Value, json};

pub static AGENT: Agent = Agent {
    name: "cursor",
    title: "Cursor",
    project_variable: Some("CURSOR_PROJECT_DIR"),
    event_variables: None,
    tools: TOOLS,
    events: &[
        row(&["preToolUse", "PreToolUse"], Kind::PreTool, &[Deny, Approve, Rewrite, Notice]),
        // Some reads raise only this.
        row(&["beforeReadFile", "beforeTabFileRead"], Kind::PreTool, &[Deny, Notice]),
        row(&["beforeShellExecution", "beforeMCPExecution"], Kind::PreTool, &[Deny, Ask, Approve, Notice])
            .registered(Never),
        row(&["postToolUse", "PostToolUse"], Kind::PostTool, &[Context]).replaces_only("of MCP tools"),
        row(&["postToolUseFailure"], Kind::PostTool, &[]),
        row(&["afterShellExecution", "afterMCPExecution", "afterFileEdit", "afterTabFileEdit"], Kind::PostTool, &[])
            .registered(Never),
        row(&["beforeSubmitPrompt", "UserPromptSubmit"], Kind::Prompt, &[Deny, Notice]),
        row(&["sessionStart", "SessionStart"], Kind::SessionStart, &[Context]),
        row(&["stop", "Stop"], Kind::TurnEnd, &[Deny]),
        row(&["subagentStop", "SubagentStop"], Kind::SubagentEnd, &[Deny]),
        row(&["preCompact", "PreCompact"], Kind::PreCompact, &[Notice]),
        row(&["sessionEnd", "SessionEnd"], Kind::SessionEnd, &[]),
        row(&["subagentStart"], Kind::Other, &[Deny, Notice]),
    ],
    context_cap: 10_000,
    setup: Some(Setup {
        program: "cursor",
        folders: &[".cursor"],
        project_path: ".cursor/hooks.json",
        lookup: Lookup::Start,
        user_path: ".cursor/hooks.json",
        home_variable: None,
        settings: Settings {
            own: &[".cursor/hooks.json", ".cursor/plugins"],
            machine: &["etc/cursor", "Library/Application Support/Cursor/hooks.json", "c/ProgramData/Cursor"],
            variables: &[],
        },
        managed: Some(Managed {
            linux: "etc/cursor",
            macos: "Library/Application Support/Cursor",
            windows: "c/ProgramData/Cursor",
            file: "hooks.json",
            keeps_hooks_on: None,
            ways_around: None,
        }),
        worktrees: None,
        project_replaces_user_hooks: false,
        terminal_settings: None,
        format: Format::Flat(handler),
        on_windows: OnWindows::SameLineInPipeline,
        approval: "Trust the workspace in Cursor.",
        approves_by_position: false,
        max_timeout: |_| None,
        probe_payload,
        dedup_key: file_read,
    }),
    name_key: "hook_event_name",
    other_callers: &[],
    decode,
    encode,
};

/// It also runs the hooks that are registered for Claude Code.
pub(super) const CALLS_CLAUDE_HOOKS: OtherCaller =
    OtherCaller { agent: &AGENT, scopes: PerScope { project: true, user: true }, is_sender_of };

/// Its events that tenter does not answer.
pub(crate) const OTHER_EVENTS: [&str; 3] = ["afterAgentResponse", "afterAgentThought", "workspaceOpen"];

const PATH: &[&str] = &["file_path", "path"];

pub(crate) const TOOLS: Vocabulary = Vocabulary(&[
    tool(&["Shell"], Does::Shell { command: &["command"], cwd: &["working_directory", "cwd"] }),
    tool(&["Read"], Does::Read { path: PATH }),
    tool(&["Grep"], Does::Grep { path: PATH, filter: &["glob"] }),
    tool(
        &["Write"],
        Does::Edit { path: PATH, old: &["old_string"], new: &["content", "contents", "new_string", "edits"] },
    ),
    tool(&["Delete"], Does::Delete { path: PATH }),
    // Its own calls are read as edits, above. This is how another agent's new file is shown to its hooks.
    tool(&["Write"], Does::Write { path: PATH, text: &["content"] }),
    tool(&["WebFetch"], Does::Fetch { url: &["url"] }),
    tool(&["WebSearch"], Does::WebSearch { query: &["search_term", "query"] }),
]);

fn decode(payload: &Object, event: &mut Event) -> Result<(), String> {
    let text = |keys: &[&str]| keys.iter().find_map(|key| payload.get::<String>(key));
    event.session = text(&["conversation_id", "session_id"]).unwrap_or_default();
    let first_root = payload.get::<Vec<String>>("workspace_roots").and_then(|roots| roots.into_iter().next());
    event.cwd = text(&["cwd"]).filter(|cwd| !cwd.is_empty()).or(first_root).unwrap_or_default();
    event.transcript = text(&["transcript_path"]);
    event.continuing = payload.get("loop_count").is_some_and(|count: u32| count > 0);
    event.text = text(&["prompt", "subagent_type"]).unwrap_or_default();
    if event.kind == Kind::TurnEnd && text(&["status"]).as_deref() == Some("aborted") {
        event.kind = Kind::Cancel;
        event.abilities = &[];
    }
    if !event.kind.has_tool() {
        return Ok(());
    }
    // An event that is about one tool has that tool's arguments at its top level.
    let arguments = |keys: &[&str]| {
        let mut arguments = ObjectBuilder::default();
        for key in keys {
            arguments.set(key, payload.member(key));
        }
        arguments.to_json()
    };
    let mut call = match event.name.as_str() {
        name if name.ends_with("ShellExecution") => ToolCall::new(TOOLS, "Shell", arguments(&["command"])),
        "beforeReadFile" | "beforeTabFileRead" => ToolCall::new(TOOLS, "Read", arguments(&["file_path"])),
        name if name.ends_with("FileEdit") => ToolCall::new(TOOLS, "Write", arguments(&["file_path", "edits"])),
        _ => {
            ToolCall::new(TOOLS, required::<String>(payload, "tool_name")?, or_empty(payload, "tool_input").unwrapped())
        }
    };
    let mcp_name = call.name.strip_prefix("MCP:").or(event.name.ends_with("MCPExecution").then_some(&call.name));
    call.mcp = mcp_name.map(|name| McpTool { server: text(&["mcp_server_name"]), tool: name.into() });
    call.id = text(&["tool_use_id"]);
    if event.kind == Kind::PostTool {
        let output = ["tool_output", "result_json", "output", "error_message"]
            .iter()
            .find_map(|key| payload.member(key))
            .cloned();
        let output = output.unwrap_or_else(|| Json::of(""));
        let result =
            if call.mcp.is_some() { mcp::result(output.unwrapped()) } else { ToolResult::plain(output, false) };
        event.result = Some(ToolResult { failed: event.name == "postToolUseFailure", ..result });
        if call.mcp.is_some() && event.abilities.contains(&Context) {
            event.abilities = &[Context, Output];
        }
    }
    event.tool = Some(call);
    Ok(())
}

fn encode(event: &Event, outcome: &Outcome) -> Reply {
    let reason = outcome.reason();
    let for_user = match (&reason, outcome.notice()) {
        (Some(reason), Some(notice)) => Some(format!("{reason}\n{notice}")),
        (reason, notice) => reason.clone().or(notice),
    };
    let mut answer = ObjectBuilder::default();
    match event.kind {
        Kind::Prompt => {
            answer.set("continue", outcome.verdict < Verdict::Deny).set("user_message", for_user);
        }
        Kind::TurnEnd | Kind::SubagentEnd => {
            answer.set("followup_message", reason);
        }
        Kind::PostTool => {}
        _ => {
            answer.set("permission", claude_style::permission_word(outcome.verdict));
            if event.kind == Kind::PreTool && !event.name.contains("File") {
                answer.set("agent_message", reason);
            }
            answer.set("user_message", for_user).set("updated_input", &outcome.input);
        }
    }
    answer.set("additional_context", outcome.context());
    if let (Some(result), Some(text)) = (&event.result, &outcome.output) {
        answer.set("updated_mcp_tool_output", (result.write)(&result.original, text));
    }
    Reply::json(&answer)
}

fn handler(handler: &Handler) -> ObjectBuilder {
    let mut members = ObjectBuilder::default();
    members
        .set("command", &handler.command)
        .set("timeout", handler.timeout.as_secs())
        .set("failClosed", handler.fails_closed.then_some(true));
    members
}

fn probe_payload(call: ProbeCall) -> Value {
    let (tool, input) = match call {
        ProbeCall::Shell(line) => ("Shell", json!({ "command": line })),
        ProbeCall::Read(path) => ("Read", json!({ "file_path": path })),
        ProbeCall::Write(path) => ("Write", json!({ "file_path": path, "content": "" })),
    };
    claude_style::probe_payload("preToolUse", tool, input)
}

/// Most reads raise both `preToolUse` and `beforeReadFile`, which have only the file in common.
fn file_read(event: &Event) -> Option<String> {
    let call = event.tool.as_ref().filter(|call| event.kind == Kind::PreTool && call.name == "Read")?;
    let input = call.input().object()?;
    let mut given = PATH.iter().filter_map(|key| input.get::<String>(key));
    let (Some(path), None) = (given.next(), given.next()) else { return None };
    Some(paths::absolute(&path, &event.cwd, None))
}

/// Whether a payload for a hook of Claude Code's is Cursor's.
fn is_sender_of(payload: &Object) -> bool {
    let has = |key| payload.member(key).is_some();
    has("cursor_version") && (has("conversation_id") || has("workspace_roots"))
}
