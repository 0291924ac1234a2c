//! GitHub's Copilot CLI, in both of its spellings: its own camelCase, and the one that it gives hooks registered for
//! Claude Code, which has Claude's names for events and tools but its own for arguments. Answers are the same in both.

use crate::event::Ability::{Approve, Ask, Context, Deny, Halt, Output, Rewrite};
use crate::json::{Json, Object, ObjectBuilder};
use crate::protocol::{
    Agent, Format, Handler, HomeVariable, Lookup, Managed, OtherCaller, PerScope, ProbeCall, Reply, Settings, Setup,
    claude_style, or_empty, row,
};
use crate::registration::OnWindows;
use crate::tools::{Does, McpTool, ToolCall, Vocabulary, tool};
use crate::{Event, EventKind as Kind, Outcome, ToolResult, Verdict};
use serde_json::{Value, json};

/// It also lists the folders that the user trusts.
pub const USER_CONFIG: &str = ".copilot/config.json";
pub const USER_SETTINGS: &str = ".copilot/settings.json";
/// The shared ones, and then one person's own.
pub const PROJECT_SETTINGS: [&str; 2] = [".github/copilot/settings.json", ".github/copilot/settings.local.json"];

pub static AGENT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    project_variable: Some("COPILOT_PROJECT_DIR"),
    event_variables: None,
    tools: TOOLS,
    events: &[
        row(&["preToolUse", "PreToolUse"], Kind::PreTool, &[Deny, Ask, Approve, Rewrite, Context]),
        // It comes for calls that are approved already too, so silence here is no question.
        row(&["permissionRequest", "PermissionRequest"], Kind::PermissionRequest, &[Deny, Approve, Halt]),
        row(&["postToolUse", "PostToolUse"], Kind::PostTool, &[Context, Output]),
        row(&["postToolUseFailure", "PostToolUseFailure"], Kind::PostTool, &[Context]),
        row(&["userPromptSubmitted", "UserPromptSubmit"], Kind::Prompt, &[Deny, Context]),
        row(&["sessionStart", "SessionStart"], Kind::SessionStart, &[Context]),
        row(&["agentStop", "Stop"], Kind::TurnEnd, &[Deny]),
        row(&["subagentStop", "SubagentStop"], Kind::SubagentEnd, &[Deny]),
        row(&["preCompact", "PreCompact"], Kind::PreCompact, &[]),
        row(&["notification", "Notification"], Kind::Notification, &[Context]),
        row(&["sessionEnd", "SessionEnd"], Kind::SessionEnd, &[]),
        row(&["subagentStart", "SubagentStart"], Kind::Other, &[Context]),
        row(&["errorOccurred", "ErrorOccurred"], Kind::Other, &[]),
    ],
    context_cap: 9000,
    setup: Some(Setup {
        program: "copilot",
        folders: &[".copilot", ".github/hooks", ".github/copilot"],
        project_path: ".github/hooks/tenter.json",
        lookup: Lookup::Root,
        user_path: ".copilot/hooks/tenter.json",
        home_variable: Some(HomeVariable { name: "COPILOT_HOME", replaces: ".copilot/" }),
        settings: Settings {
            own: &[
                ".copilot/hooks",
                USER_SETTINGS,
                USER_CONFIG,
                ".copilot/installed-plugins",
                ".copilot/extensions",
                ".copilot/tenter",
                ".github/hooks",
                ".github/copilot",
                ".github/extensions",
            ],
            machine: &[
                "etc/github-copilot",
                "Library/Application Support/GitHubCopilot",
                "c/ProgramData/GitHub/Copilot",
            ],
            variables: &[],
        },
        managed: Some(Managed {
            linux: "etc/github-copilot",
            macos: "etc/github-copilot",
            windows: "c/ProgramData/GitHub/Copilot",
            file: "policy.d/tenter.json",
            keeps_hooks_on: None,
            ways_around: None,
        }),
        worktrees: None,
        project_replaces_user_hooks: false,
        terminal_settings: None,
        format: Format::Flat(handler),
        on_windows: OnWindows::OwnLineInPowerShell,
        approval: "Trust the folder in Copilot CLI. Elsewhere it skips a project's hooks.",
        approves_by_position: false,
        max_timeout: |_| None,
        probe_payload,
        dedup_key: |_| None,
    }),
    name_key: "hook_event_name",
    other_callers: &[],
    decode,
    encode,
};

/// It also runs the hooks that are registered for Claude Code.
pub(super) const CALLS_CLAUDE_HOOKS: OtherCaller =
    OtherCaller { agent: &AGENT, scopes: PerScope { project: true, user: false }, is_sender_of };

const PATH: &[&str] = &["path", "file_path"];

pub(crate) const TOOLS: Vocabulary = Vocabulary(&[
    tool(&["bash", "powershell", "Bash"], Does::Shell { command: &["command"], cwd: &[] })
        .in_powershell_as("powershell"),
    // What is typed into a running shell.
    tool(&["write_bash", "write_powershell"], Does::MaybeShell { command: &["input"] })
        .in_powershell_as("write_powershell"),
    tool(&["view", "Read"], Does::Read { path: PATH }),
    tool(&["grep", "rg", "Grep"], Does::Grep { path: &["paths", "path"], filter: &["glob"] }),
    tool(&["glob", "Glob"], Does::Search { path: &["paths", "path"] }),
    tool(&["create", "Write"], Does::Write { path: PATH, text: &["file_text", "content"] }),
    tool(
        &["edit", "Edit", "str_replace_editor", "str_replace"],
        Does::Editor {
            path: PATH,
            old: &["old_str", "old_string"],
            new: &["new_str", "new_string", "file_text", "diff"],
        },
    ),
    tool(&["apply_patch"], Does::Patch { text: &["input", "patch"], path: &[] }),
    tool(&["web_fetch", "WebFetch"], Does::Fetch { url: &["url"] }),
    tool(&["web_search", "WebSearch"], Does::WebSearch { query: &["query"] }),
]);

/// A camelCase payload does not name its event. If the command line does not either, its first key from here does.
const EVENT_BY_KEY: [(&str, &str); 10] = [
    ("toolResult", "postToolUse"),
    ("errorContext", "errorOccurred"),
    ("error", "postToolUseFailure"),
    ("toolArgs", "preToolUse"),
    ("agentType", "subagentStop"),
    ("stopReason", "agentStop"),
    ("transformedPrompt", "userPromptTransformed"),
    ("prompt", "userPromptSubmitted"),
    ("source", "sessionStart"),
    ("reason", "sessionEnd"),
];

fn decode(payload: &Object, event: &mut Event) -> Result<(), String> {
    if let Some(name) = payload.get::<String>("hookName") {
        AGENT.set_event_name(event, &name);
    } else if event.name.is_empty()
        && let Some((_, name)) = EVENT_BY_KEY.iter().find(|(key, _)| payload.member(key).is_some())
    {
        AGENT.set_event_name(event, name);
    }
    let member = |keys: &[&str]| keys.iter().find_map(|key| payload.member(key));
    let text = |keys: &[&str]| member(keys).and_then(Json::get::<String>);
    event.session = text(&["sessionId", "session_id"]).unwrap_or_default();
    event.subagent = text(&["agentId", "agent_id"]);
    event.cwd = text(&["cwd"]).unwrap_or_default();
    event.transcript = text(&["transcriptPath", "transcript_path"]);
    event.continuing = payload.get("stop_hook_active").unwrap_or(false);
    event.text = text(&["prompt", "message", "agentType", "agent_type"]).unwrap_or_default();
    if event.kind == Kind::SessionStart && text(&["source"]).as_deref() == Some("resume") {
        event.kind = Kind::SessionResume;
    }
    if event.kind.has_tool() {
        let name = text(&["toolName", "tool_name"]).ok_or("`toolName` is missing")?;
        let input = member(&["toolArgs", "toolInput", "tool_input"]).ok_or("`toolArgs` is missing")?;
        let mut call = ToolCall::new(TOOLS, &name, input.unwrapped());
        // Only in a permission request can the server be told from the tool.
        call.mcp = match name.split_once('/') {
            Some((server, tool)) => Some(McpTool { server: Some(server.into()), tool: tool.into() }),
            None => name.contains('-').then_some(McpTool { server: None, tool: name }),
        };
        event.tool = Some(call);
    }
    if event.kind == Kind::PostTool {
        let result = member(&["toolResult", "tool_result"]).and_then(Json::object);
        let output = result
            .as_ref()
            .and_then(|result| result.member("textResultForLlm").or(result.member("text_result_for_llm")));
        event.result =
            Some(ToolResult::plain(output.cloned().unwrap_or_else(|| or_empty(payload, "error")), result.is_none()));
    }
    Ok(())
}

fn encode(event: &Event, outcome: &Outcome) -> Reply {
    let permission = claude_style::permission_word(outcome.verdict);
    let reason = outcome.reason();
    let mut answer = ObjectBuilder::default();
    match (event.kind, outcome.verdict) {
        (Kind::PreTool, _) => {
            answer.set("permissionDecision", permission).set("permissionDecisionReason", reason);
        }
        (Kind::PermissionRequest, Verdict::Approve | Verdict::Deny) => {
            answer.set("behavior", permission).set("message", reason);
        }
        (Kind::PermissionRequest, Verdict::Halt) => {
            answer.set("behavior", permission).set("message", reason).set("interrupt", true);
        }
        (_, Verdict::Deny) if outcome.output.is_none() => {
            answer.set("decision", "block").set("reason", reason);
        }
        _ => {}
    }
    answer.set("modifiedArgs", &outcome.input).set("additionalContext", outcome.context());
    if let Some(text) = &outcome.output {
        answer.set("modifiedResult", json!({ "resultType": "success", "textResultForLlm": text }));
    }
    Reply::json_or_silence(&answer)
}

/// A handler that fails already stops the call. One that times out does not, so tenter's deadline comes first.
fn handler(handler: &Handler) -> ObjectBuilder {
    let mut members = ObjectBuilder::default();
    members.set("type", "command").set("bash", &handler.command).set("powershell", &handler.windows_command);
    members.set("timeoutSec", handler.timeout.as_secs());
    members
}

fn probe_payload(call: ProbeCall) -> Value {
    let (tool, input) = match call {
        ProbeCall::Shell(line) => ("bash", json!({ "command": line })),
        ProbeCall::Read(path) => ("view", json!({ "path": path })),
        ProbeCall::Write(path) => ("create", json!({ "path": path, "file_text": "" })),
    };
    json!({ "sessionId": ProbeCall::SESSION, "toolName": tool, "toolArgs": input })
}

/// Whether a payload for a hook of Claude Code's is Copilot's: it has Copilot's marks, and none of Claude Code's.
fn is_sender_of(payload: &Object) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| payload.member(key).is_some());
    let has_foreign_transcript =
        || payload.get::<String>("transcript_path").is_some_and(|path| !path.ends_with("/events.jsonl"));
    has_any(&["timestamp", "sessionId"]) && !has_any(&["permission_mode", "prompt_id"]) && !has_foreign_transcript()
}
