//! WhyCodes, by its source. Events come in variables and answers go by exit code.
//!
//! It rewrites a call in one event and can stop it only in a later one, so each does half of a `pre-tool`.

use crate::event::Ability::{Context, Deny, Rewrite};
use crate::json::{Json, Object, ObjectBuilder};
use crate::protocol::{
    Agent, Format, Handler, HomeVariable, Lookup, ProbeCall, Reply, Settings, Setup, or_empty, required, row,
};
use crate::registration::OnWindows;
use crate::tools::{Does, ToolCall, Vocabulary, tool};
use crate::{Event, EventKind as Kind, Outcome, Phase, ToolResult, Verdict};
use serde_json::{Value, json};

pub static AGENT: Agent = Agent {
    name: "whycodes",
    title: "WhyCodes",
    project_variable: None,
    // Not all of its variables: hooks are shown the event, and one of the others may be a key.
    event_variables: Some(&[
        "WHYCODES_HOOK_",
        "WHYCODES_TOOL_",
        "WHYCODES_SESSION_ID",
        "WHYCODES_WORKING_DIR",
        "WHYCODES_PROMPT",
        "WHYCODES_RESPONSE",
        "WHYCODES_SUBAGENT_",
    ]),
    tools: TOOLS,
    events: &[
        row(&["pre_tool"], Kind::PreTool, &[Deny]),
        row(&[TRANSFORM], Kind::PreTool, &[Rewrite]),
        row(&["post_tool"], Kind::PostTool, &[Context]),
        row(&["user_prompt_submit"], Kind::Prompt, &[Deny, Context]),
        row(&["session_start"], Kind::SessionStart, &[Context]),
        row(&["stop"], Kind::TurnEnd, &[]),
        row(&["subagent_stop"], Kind::SubagentEnd, &[]),
        row(&["pre_compact"], Kind::PreCompact, &[]),
    ],
    context_cap: MAX_TEXT,
    setup: Some(Setup {
        program: "whycodes",
        folders: &[".whycodes"],
        project_path: ".whycodes/config.toml",
        lookup: Lookup::Start,
        user_path: ".whycodes/config.toml",
        home_variable: Some(HomeVariable { name: "WHYCODES_HOME", replaces: ".whycodes/" }),
        settings: Settings { own: &[".whycodes/config.toml"], machine: &[], variables: &[] },
        managed: None,
        worktrees: None,
        project_replaces_user_hooks: true,
        terminal_settings: None,
        format: Format::Tables(handler),
        on_windows: OnWindows::SameLineInCmd,
        approval: "It needs no approval. But a project's list of hooks replaces each user's own, which `tenter doctor` tells them.",
        approves_by_position: false,
        max_timeout: |_| None,
        probe_payload,
        dedup_key: |_| None,
    }),
    name_key: "WHYCODES_HOOK_EVENT",
    other_callers: &[],
    decode,
    encode,
};

pub const TRANSFORM: &str = "pre_tool_transform";
/// WhyCodes cuts texts at this many characters, both ways.
pub const MAX_TEXT: usize = 8192;

pub const TOOLS: Vocabulary = Vocabulary(&[
    tool(&["bash", "shell"], Does::Shell { command: &["command"], cwd: &[] }),
    tool(&["schedule"], Does::MaybeShell { command: &["command"] }),
    tool(&["read"], Does::Read { path: &["path"] }),
    tool(&["grep", "glob", "list"], Does::Search { path: &["path"] }),
    tool(&["write"], Does::Write { path: &["path"], text: &["content"] }),
    tool(&["edit"], Does::Edit { path: &["path"], old: &["old_string"], new: &["new_string"] }),
    tool(&["apply_patch"], Does::Patch { text: &["patch_content"], path: &["path"] }),
    tool(&["webfetch"], Does::Fetch { url: &["url"] }),
]);

fn decode(payload: &Object, event: &mut Event) -> Result<(), String> {
    let text = |name: &str| payload.get::<String>(&format!("WHYCODES_{name}"));
    event.session = text("SESSION_ID").unwrap_or_default();
    event.cwd = text("WORKING_DIR").unwrap_or_default();
    event.text = match event.kind {
        Kind::Prompt => text("PROMPT"),
        Kind::TurnEnd => text("RESPONSE"),
        Kind::SubagentEnd => text("SUBAGENT_TYPE"),
        _ => None,
    }
    .unwrap_or_default();
    if event.kind == Kind::PreTool {
        event.phase = if event.name == TRANSFORM { Phase::Rewrites } else { Phase::Verdicts };
    }
    if event.kind.has_tool() {
        let input = Json::parse(required::<String>(payload, "WHYCODES_TOOL_INPUT")?)
            .map_err(|error| format!("WHYCODES_TOOL_INPUT is not JSON ({error})"))?;
        let mut call = ToolCall::new(TOOLS, required::<String>(payload, "WHYCODES_TOOL_NAME")?, input);
        call.id = text("TOOL_ID");
        event.tool = Some(call);
    }
    if event.kind == Kind::PostTool {
        event.result = Some(ToolResult::plain(
            or_empty(payload, "WHYCODES_TOOL_OUTPUT"),
            text("TOOL_IS_ERROR").as_deref() == Some("1"),
        ));
    }
    Ok(())
}

fn encode(_: &Event, outcome: &Outcome) -> Reply {
    if outcome.verdict >= Verdict::Deny
        && let Some(reason) = outcome.reason()
    {
        return Reply { stdout: String::new(), stderr: reason + "\n", exit_code: 1 };
    }
    let stdout = match &outcome.input {
        Some(input) => input.to_text(),
        None => outcome.context().unwrap_or_default(),
    };
    Reply { stdout, ..Reply::default() }
}

fn handler(handler: &Handler) -> ObjectBuilder {
    let can = |ability| AGENT.row(handler.event).is_some_and(|row| row.can.contains(&ability)).then_some(true);
    let mut members = ObjectBuilder::default();
    members.set("event", handler.event).set("command", &handler.command).set("timeout_secs", handler.timeout.as_secs());
    members.set("block_on_failure", can(Deny)).set("feedback", can(Context));
    members
}

fn probe_payload(call: ProbeCall) -> Value {
    let (tool, input) = match call {
        ProbeCall::Shell(line) => ("bash", json!({ "command": line })),
        ProbeCall::Read(path) => ("read", json!({ "path": path })),
        ProbeCall::Write(path) => ("write", json!({ "path": path, "content": "" })),
    };
    json!({
        "WHYCODES_HOOK_EVENT": "pre_tool",
        "WHYCODES_SESSION_ID": ProbeCall::SESSION,
        "WHYCODES_TOOL_NAME": tool,
        "WHYCODES_TOOL_INPUT": input.to_string(),
    })
}
