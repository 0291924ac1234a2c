//! Claude Code.

mod results;

use super::Ability::{Approve, Ask, Context, Deny, Halt, Notice, Output, Rewrite};
use super::{Agent, Reply, required, row};
use crate::json::{Json, Members, Object};
use crate::tools::{Does, McpTool, Tool, ToolCall, Vocabulary};
use crate::{Event, EventKind as Kind, Outcome, ToolResult, Verdict};

pub const AGENT: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    tools: TOOLS,
    events: &[
        row("PreToolUse", Kind::PreTool, &[Deny, Ask, Approve, Halt, Rewrite, Context, Notice]),
        row("PreSkillShellCommand", Kind::PreTool, &[Deny, Ask, Approve, Rewrite, Notice]),
        row("PermissionRequest", Kind::PermissionRequest, &[Deny, Ask, Approve, Halt, Notice]),
        row("PostToolUse", Kind::PostTool, &[Halt, Context, Output, Notice]),
        row("PostToolUseFailure", Kind::PostTool, &[Halt, Context, Notice]),
        row("UserPromptSubmit", Kind::Prompt, &[Deny, Halt, Context, Notice]),
        row("SessionStart", Kind::SessionStart, &[Context, Notice]),
        row("Stop", Kind::TurnEnd, &[Deny, Halt, Context, Notice]),
        row("SubagentStop", Kind::SubagentEnd, &[Deny, Halt, Context, Notice]),
        row("PreCompact", Kind::PreCompact, &[Deny, Notice]),
        row("Notification", Kind::Notification, &[Context, Notice]),
        row("Interrupt", Kind::Cancel, &[Notice]),
        row("SessionEnd", Kind::SessionEnd, &[]),
        row("SubagentStart", Kind::Other, &[Context, Notice]),
        row("PostToolBatch", Kind::Other, &[Halt, Context, Notice]),
        row("UserPromptExpansion", Kind::Other, &[Deny, Context, Notice]),
    ],
    context_cap: 10_000,
    name_key: "hook_event_name",
    decode,
    encode,
};

const TOOLS: Vocabulary = Vocabulary(&[
    Tool { names: &["Bash", "PowerShell"], does: Does::Shell { command: &["command"], cwd: &[] } },
    Tool { names: &["Read"], does: Does::Read { path: &["file_path"] } },
    Tool { names: &["Grep", "Glob"], does: Does::Search { path: &["path"] } },
    Tool { names: &["Write"], does: Does::Write { path: &["file_path"], text: &["content"] } },
    Tool {
        names: &["Edit", "MultiEdit"],
        does: Does::Edit { path: &["file_path"], old: &["old_string"], new: &["new_string", "edits"] },
    },
    Tool { names: &["NotebookEdit"], does: Does::Edit { path: &["notebook_path"], old: &[], new: &["new_source"] } },
    Tool { names: &["WebFetch"], does: Does::Fetch { url: &["url"] } },
    Tool { names: &["Monitor"], does: Does::MaybeShell { command: &["command"] } },
]);

fn decode(payload: &Object, event: &mut Event) -> Result<(), String> {
    let text = |key| payload.get::<String>(key);
    event.session = text("session_id").unwrap_or_default();
    event.subagent = text("agent_id");
    event.cwd = text("cwd").unwrap_or_default();
    event.transcript = text("transcript_path");
    event.continuing = payload.get("stop_hook_active").unwrap_or(false);
    event.text = match event.kind {
        Kind::Prompt => required(payload, "prompt")?,
        Kind::Notification => text("message").unwrap_or_default(),
        Kind::TurnEnd => text("last_assistant_message").unwrap_or_default(),
        Kind::SubagentEnd => text("agent_type").unwrap_or_default(),
        _ => String::new(),
    };
    if event.kind == Kind::SessionStart && matches!(text("source").as_deref(), Some("resume" | "fork")) {
        event.kind = Kind::SessionResume;
    }
    if event.kind.has_tool() {
        let input = payload.member("tool_input").ok_or("`tool_input` is missing")?;
        let mut tool = ToolCall::new(TOOLS, required::<String>(payload, "tool_name")?, input.clone());
        tool.id = text("tool_use_id");
        tool.mcp = McpTool::from_name(&tool.name, payload.object("mcp_server").and_then(|server| server.get("name")));
        event.tool = Some(tool);
    }
    if event.kind == Kind::PostTool {
        let member = |key| payload.member(key).cloned().unwrap_or_else(|| Json::of(""));
        event.result = Some(match event.name.as_str() {
            "PostToolUseFailure" => ToolResult::plain(member("error"), true),
            _ => results::of(member("tool_response")),
        });
    }
    Ok(())
}

/// One `null` makes Claude Code discard the whole answer, so absent values are left out.
fn encode(event: &Event, outcome: &Outcome) -> Reply {
    let (mut answer, mut nested) = (Members::default(), Members::default());
    let (verdict, reason) = (outcome.verdict, outcome.reason());
    if verdict == Verdict::Halt {
        answer.set("continue", false).set("stopReason", &reason);
    }
    let mut permission = Members::default();
    match (event.kind, verdict) {
        (_, Verdict::Pass) | (Kind::PermissionRequest, Verdict::Ask) | (Kind::PostTool, _) => &mut answer,
        (Kind::PreTool, Verdict::Approve) => nested.set("permissionDecision", "allow"),
        (Kind::PreTool, Verdict::Ask) => {
            nested.set("permissionDecision", "ask").set("permissionDecisionReason", reason)
        }
        // A halt too: `continue: false` alone would still let the tool run.
        (Kind::PreTool, _) => nested.set("permissionDecision", "deny").set("permissionDecisionReason", reason),
        (Kind::PermissionRequest, Verdict::Approve) => nested.set("decision", permission.set("behavior", "allow")),
        (Kind::PermissionRequest, _) => {
            permission.set("behavior", "deny").set("message", reason);
            nested.set("decision", permission.set("interrupt", (verdict == Verdict::Halt).then_some(true)))
        }
        (Kind::Prompt, _) | (_, Verdict::Deny) => answer.set("decision", "block").set("reason", reason),
        _ => &mut answer,
    };
    nested.set("updatedInput", &outcome.input).set("additionalContext", outcome.context());
    if let (Some(result), Some(text)) = (&event.result, &outcome.output) {
        nested.set("updatedToolOutput", (result.write)(&result.original, text));
    }
    if !nested.is_empty() {
        answer.set("hookSpecificOutput", nested.set("hookEventName", &event.name));
    }
    answer.set("systemMessage", outcome.notice());
    if answer.is_empty() { Reply::default() } else { Reply::json(&answer) }
}
