//! Claude Code.

mod results;

use super::{copilot, cursor};
use crate::event::Ability::{Approve, Ask, Context, Deny, Halt, Notice, Output, Rewrite};
use crate::json::{Json, Object, ObjectBuilder};
use crate::protocol::{
    Agent, Format, HomeVariable, Lookup, Managed, ProbeCall, Reply, Settings, Setup, claude_style, or_empty, row,
};
use crate::registration::OnWindows;
use crate::tools::{Does, Vocabulary, tool};
use crate::{Event, EventKind as Kind, Outcome, ToolResult};
use serde_json::{Value, json};

/// Below a project or the home folder.
pub const SETTINGS: &str = ".claude/settings.json";
/// One person's own settings for a project.
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
/// In the administrators' folder: a file, and a folder of additions to it.
pub const MANAGED_SETTINGS: &str = "managed-settings.json";
pub const MANAGED_ADDITIONS: &str = "managed-settings.d";

pub static AGENT: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    event_variables: None,
    tools: TOOLS,
    events: &[
        row(&["PreToolUse"], Kind::PreTool, &[Deny, Ask, Approve, Halt, Rewrite, Context, Notice]),
        row(&["PreSkillShellCommand"], Kind::PreTool, &[Deny, Ask, Approve, Rewrite, Notice]),
        row(&["PermissionRequest"], Kind::PermissionRequest, &[Deny, Ask, Approve, Halt, Notice]),
        row(&["PostToolUse"], Kind::PostTool, &[Deny, Halt, Context, Output, Notice]),
        row(&["PostToolUseFailure"], Kind::PostTool, &[Context, Notice]),
        row(&["UserPromptSubmit"], Kind::Prompt, &[Deny, Halt, Context, Notice]),
        row(&["SessionStart"], Kind::SessionStart, &[Context, Notice]),
        row(&["Stop"], Kind::TurnEnd, &[Deny, Halt, Context, Notice]),
        row(&["SubagentStop"], Kind::SubagentEnd, &[Deny, Halt, Context, Notice]),
        row(&["PreCompact"], Kind::PreCompact, &[Deny, Notice]),
        row(&["Notification"], Kind::Notification, &[Context, Notice]),
        row(&["Interrupt"], Kind::Cancel, &[Notice]),
        row(&["SessionEnd"], Kind::SessionEnd, &[Notice]),
        row(&["SubagentStart"], Kind::Other, &[Context, Notice]),
        row(&["PostToolBatch"], Kind::Other, &[Halt, Context, Notice]).checkpoint(results_in_batch),
        row(&["UserPromptExpansion"], Kind::Other, &[Deny, Context, Notice]),
        row(&["ConfigChange"], Kind::Other, &[Deny, Notice]),
        row(&["PostCompact"], Kind::Other, &[Notice]),
        row(&["InstructionsLoaded", "MessageDisplay"], Kind::Other, &[Notice]),
    ],
    context_cap: 10_000,
    setup: Some(Setup {
        program: "claude",
        folders: &[".claude"],
        project_path: SETTINGS,
        lookup: Lookup::Start,
        user_path: SETTINGS,
        home_variable: Some(HomeVariable { name: "CLAUDE_CONFIG_DIR", replaces: ".claude/" }),
        settings: Settings {
            own: &[SETTINGS, LOCAL_SETTINGS, ".claude/remote-settings.json", ".claude/plugins", ".claude.json"],
            machine: &[
                "etc/claude-code",
                "Library/Application Support/ClaudeCode",
                "Library/Managed Preferences",
                "c/Program Files/ClaudeCode",
            ],
            variables: &[
                "CLAUDE_CODE_MANAGED_SETTINGS_PATH",
                "CLAUDE_CODE_PLUGIN_CACHE_DIR",
                "CLAUDE_CODE_PLUGIN_SEED_DIR",
            ],
        },
        managed: Some(Managed {
            linux: "etc/claude-code",
            macos: "Library/Application Support/ClaudeCode",
            windows: "c/Program Files/ClaudeCode",
            file: "managed-settings.d/tenter.json",
            keeps_hooks_on: None,
            ways_around: None,
        }),
        worktrees: Some("/.claude/worktrees/"),
        project_replaces_user_hooks: false,
        terminal_settings: None,
        format: Format::Groups(claude_style::handler),
        // Git Bash, or PowerShell without that. Copilot CLI and Cursor run it in PowerShell, and Cursor pipes into it.
        on_windows: OnWindows::SameLineInPipeline,
        approval: "Accept Claude Code's dialog for this folder, and restart any session that is open.",
        approves_by_position: false,
        max_timeout: |_| None,
        probe_payload,
        dedup_key: |_| None,
    }),
    name_key: "hook_event_name",
    other_callers: &[cursor::CALLS_CLAUDE_HOOKS, copilot::CALLS_CLAUDE_HOOKS],
    decode,
    encode,
};

pub const TOOLS: Vocabulary = Vocabulary(&[
    tool(&["Bash", "PowerShell"], Does::Shell { command: &["command"], cwd: &[] }).in_powershell_as("PowerShell"),
    tool(&["Read"], Does::Read { path: &["file_path"] }),
    tool(&["Grep"], Does::Grep { path: &["path"], filter: &["glob"] }),
    tool(&["Glob"], Does::Search { path: &["path"] }),
    tool(&["Write"], Does::Write { path: &["file_path"], text: &["content"] }),
    tool(
        &["Edit", "MultiEdit"],
        Does::Edit { path: &["file_path"], old: &["old_string"], new: &["new_string", "edits"] },
    ),
    tool(&["NotebookEdit"], Does::Edit { path: &["notebook_path"], old: &[], new: &["new_source"] }),
    tool(&["WebFetch"], Does::Fetch { url: &["url"] }),
    tool(&["WebSearch"], Does::WebSearch { query: &["query"] }),
    tool(&["Artifact"], Does::Transfer { sends: &["file_path", "file_paths"], saves_in: &["out_dir"], url: &["url"] }),
    tool(&["Projects"], Does::Transfer { sends: &["local_path"], saves_in: &[], url: &[] }),
    tool(&["ReadMcpResourceTool"], Does::Mcp { server: &["server"], tool: &["uri"] }),
    tool(&["Monitor"], Does::MaybeShell { command: &["command"] }),
]);

fn decode(payload: &Object, event: &mut Event) -> Result<(), String> {
    event.result = match event.name.as_str() {
        "PostToolUse" => Some(results::of(or_empty(payload, "tool_response"))),
        "PostToolUseFailure" => Some(ToolResult::plain(or_empty(payload, "error"), true)),
        _ => None,
    };
    claude_style::decode(payload, event, TOOLS)
}

/// Each call of a `PostToolBatch`, as an event with the result that the model is about to read.
fn results_in_batch(batch: &Event) -> Vec<Event> {
    let Some(payload) = batch.original.object() else { return Vec::new() };
    let calls = payload.member("tool_calls").and_then(Json::array).unwrap_or_default();
    let mut events = Vec::new();
    for call in calls.iter().filter_map(Json::object) {
        let mut single = ObjectBuilder::from(call);
        for (key, value) in payload.members().filter(|(key, _)| *key != "tool_calls") {
            single.set(key, value);
        }
        single.set(AGENT.name_key, "PostToolUse");
        let decoded = AGENT.decode(single.to_json().to_text().into(), None);
        events.push(decoded.unwrap_or_else(|bad| *bad.event));
    }
    events
}

/// The text in a result of any tool.
pub fn result_text(result: &Json) -> String {
    results::of(result.clone()).text()
}

fn encode(event: &Event, outcome: &Outcome) -> Reply {
    let mut answer = claude_style::Answer::default();
    answer.verdict(event.kind, outcome);
    answer.nested.set("updatedInput", &outcome.input);
    if let (Some(result), Some(text)) = (&event.result, &outcome.output) {
        answer.nested.set("updatedToolOutput", (result.write)(&result.original, text));
    }
    Reply::json_or_silence(&answer.finish(event, outcome))
}

fn probe_payload(call: ProbeCall) -> Value {
    let (tool, input) = match call {
        ProbeCall::Shell(line) => ("Bash", json!({ "command": line })),
        ProbeCall::Read(path) => ("Read", json!({ "file_path": path })),
        ProbeCall::Write(path) => ("Write", json!({ "file_path": path, "content": "" })),
    };
    claude_style::probe_payload("PreToolUse", tool, input)
}
