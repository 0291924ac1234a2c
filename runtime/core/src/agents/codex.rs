//! OpenAI's Codex CLI. It parses answers strictly, and one that it rejects lets the tool run.

use super::mcp;
use crate::event::Ability::{Approve, Ask, Context, Deny, Halt, Notice, Output, Rewrite};
use crate::json::Object;
use crate::protocol::{
    Agent, Format, HomeVariable, Lookup, Managed, ProbeCall, Reply, Settings, Setup, claude_style, or_empty, row,
};
use crate::registration::OnWindows;
use crate::tools::{Does, Vocabulary, tool};
use crate::{Event, EventKind as Kind, Outcome};
use serde_json::{Value, json};
use std::time::Duration;

/// Beside its hooks, and in the administrators' folder.
pub const CONFIG: &str = "config.toml";
/// In the administrators' folder. Both override the user's and the project's settings.
pub const MANAGED_CONFIG: &str = "managed_config.toml";
pub const REQUIREMENTS: &str = "requirements.toml";

pub static AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    project_variable: None,
    event_variables: None,
    tools: TOOLS,
    events: &[
        row(&["PreToolUse"], Kind::PreTool, &[Deny, Rewrite, Context, Notice]),
        row(&["PermissionRequest"], Kind::PermissionRequest, &[Deny, Ask, Approve, Notice]),
        row(&["PostToolUse"], Kind::PostTool, &[Context, Output, Notice])
            .replaces_only("yes, but not a command's early output"),
        row(&["UserPromptSubmit"], Kind::Prompt, &[Deny, Context, Notice]),
        row(&["SessionStart"], Kind::SessionStart, &[Halt, Context, Notice]),
        row(&["Stop"], Kind::TurnEnd, &[Deny, Halt, Notice]),
        row(&["SubagentStop"], Kind::SubagentEnd, &[Deny, Halt, Notice]),
        row(&["PreCompact"], Kind::PreCompact, &[Halt, Notice]),
        row(&["Interrupt"], Kind::Cancel, &[Notice]),
        row(&["SessionEnd"], Kind::SessionEnd, &[]),
        row(&["SubagentStart"], Kind::Other, &[Context, Notice]),
        row(&["PostCompact"], Kind::Other, &[Halt, Notice]),
    ],
    context_cap: 9000,
    setup: Some(Setup {
        program: "codex",
        folders: &[".codex"],
        project_path: ".codex/hooks.json",
        lookup: Lookup::EveryLevel,
        user_path: ".codex/hooks.json",
        home_variable: Some(HomeVariable { name: "CODEX_HOME", replaces: ".codex/" }),
        settings: Settings {
            own: &[".codex/hooks.json", ".codex/config.toml", ".codex/.env", ".codex/plugins"],
            machine: &["etc/codex", "c/ProgramData/OpenAI/Codex"],
            variables: &[],
        },
        managed: Some(Managed {
            linux: "etc/codex",
            macos: "etc/codex",
            windows: "c/ProgramData/OpenAI/Codex",
            file: REQUIREMENTS,
            keeps_hooks_on: None,
            ways_around: None,
        }),
        worktrees: None,
        project_replaces_user_hooks: false,
        terminal_settings: Some(CONFIG),
        format: Format::Groups(claude_style::handler),
        // The session's shell, which is cmd only if it finds no PowerShell.
        on_windows: OnWindows::OwnLineInEither,
        approval: "Trust the project in Codex, and approve the hooks under /hooks. Until then it skips them without a word.",
        approves_by_position: true,
        max_timeout: |kind| matches!(kind, Kind::SessionEnd | Kind::Cancel).then_some(Duration::from_secs(3)),
        probe_payload,
        dedup_key: |_| None,
    }),
    name_key: "hook_event_name",
    other_callers: &[],
    decode,
    encode,
};

pub(crate) const TOOLS: Vocabulary = Vocabulary(&[
    tool(&["Bash"], Does::Shell { command: &["command"], cwd: &[] }),
    tool(&["apply_patch"], Does::Patch { text: &["command"], path: &[] }),
    tool(&["view_image"], Does::Read { path: &["path"] }),
]);

/// A script gets a replaced result only as an error. With any other answer it would get the real result.
const SCRIPT_PREFACE: &str =
    "The tool did run, so do not repeat the call. A hook changed its result, which ends the script here. The result:\n";

/// Some models call tools from JavaScript, and Codex then makes up the call's id.
fn is_from_a_script(event: &Event) -> bool {
    event.tool.as_ref().and_then(|call| call.id.as_ref()).is_some_and(|id| id.starts_with("exec-"))
}

fn decode(payload: &Object, event: &mut Event) -> Result<(), String> {
    if event.kind == Kind::PostTool {
        event.result = Some(mcp::result(or_empty(payload, "tool_response")));
    }
    claude_style::decode(payload, event, TOOLS)
}

fn encode(event: &Event, outcome: &Outcome) -> Reply {
    let mut answer = claude_style::Answer::default();
    answer.verdict(event.kind, outcome);
    if outcome.input.is_some() {
        // Codex takes new input only with `allow`, which here does not skip its own approval.
        answer.nested.set("permissionDecision", "allow").set("updatedInput", &outcome.input);
    }
    if let Some(output) = &outcome.output {
        // A block's reason becomes the whole result, and must not be blank.
        let output = if output.trim().is_empty() { "(no output)" } else { output };
        let preface = if is_from_a_script(event) { SCRIPT_PREFACE } else { "" };
        answer.block(Some(&format!("{preface}{output}")));
    }
    Reply::json_or_silence(&answer.finish(event, outcome))
}

fn probe_payload(call: ProbeCall) -> Value {
    let (tool, input) = match call {
        ProbeCall::Shell(line) => ("Bash", json!({ "command": line })),
        ProbeCall::Read(path) => ("view_image", json!({ "path": path })),
        ProbeCall::Write(path) => {
            ("apply_patch", json!({ "command": format!("*** Begin Patch\n*** Add File: {path}\n*** End Patch\n") }))
        }
    };
    claude_style::probe_payload("PreToolUse", tool, input)
}
