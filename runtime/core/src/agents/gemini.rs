//! Google's Gemini CLI. It has no fail-closed option, and its `ask` hangs a headless run, so that is never sent.

mod file_names;

use crate::event::Ability::{Context, Deny, Halt, Notice, Output, Rewrite};
use crate::json::{Json, Object, ObjectBuilder};
use crate::protocol::{
    Agent, Format, Handler, HomeVariable, Lookup, Managed, ProbeCall, Registered, Reply, Settings, Setup, claude_style,
    or_empty, row,
};
use crate::registration::OnWindows;
use crate::tools::{Does, McpTool, Tool, Vocabulary, tool};
use crate::{Event, EventKind as Kind, Outcome, ToolResult, Verdict};
use serde_json::{Value, json};

// Each of these files has a variable that moves it. The first two are in the administrators' folder.
pub const SYSTEM_SETTINGS: &str = "settings.json";
pub const SYSTEM_SETTINGS_VARIABLE: &str = "GEMINI_CLI_SYSTEM_SETTINGS_PATH";
pub const SYSTEM_DEFAULTS: &str = "system-defaults.json";
pub const SYSTEM_DEFAULTS_VARIABLE: &str = "GEMINI_CLI_SYSTEM_DEFAULTS_PATH";
pub const TRUSTED_FOLDERS: &str = ".gemini/trustedFolders.json";
pub const TRUSTED_FOLDERS_VARIABLE: &str = "GEMINI_CLI_TRUSTED_FOLDERS_PATH";

pub static AGENT: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    project_variable: Some("GEMINI_PROJECT_DIR"),
    event_variables: None,
    tools: TOOLS,
    events: &[
        row(&["BeforeTool"], Kind::PreTool, &[Deny, Halt, Rewrite, Notice]),
        row(&["AfterTool"], Kind::PostTool, &[Halt, Context, Output, Notice]),
        row(&["BeforeAgent"], Kind::Prompt, &[Deny, Halt, Context, Notice]),
        row(&["SessionStart"], Kind::SessionStart, &[Context, Notice]),
        row(&["AfterAgent"], Kind::TurnEnd, &[Deny, Halt, Notice]),
        row(&["Notification"], Kind::Notification, &[Notice]),
        // It comes before every request to the model.
        row(&["PreCompress"], Kind::PreCompact, &[Notice]).registered(Registered::OnDemand),
        row(&["SessionEnd"], Kind::SessionEnd, &[Notice]),
        row(&["BeforeModel", "AfterModel"], Kind::Other, &[Deny, Halt, Notice]),
    ],
    context_cap: 30_000,
    setup: Some(Setup {
        program: "gemini",
        folders: &[".gemini"],
        project_path: ".gemini/settings.json",
        lookup: Lookup::Start,
        user_path: ".gemini/settings.json",
        home_variable: Some(HomeVariable { name: "GEMINI_CLI_HOME", replaces: "" }),
        settings: Settings {
            own: &[
                ".gemini/settings.json",
                ".gemini/config/hooks.json",
                ".gemini/.env",
                ".gemini/extensions",
                ".gemini/tenter",
                TRUSTED_FOLDERS,
                ".gemini/trusted_hooks.json",
            ],
            machine: &["etc/gemini-cli", "Library/Application Support/GeminiCli", "c/ProgramData/gemini-cli"],
            variables: &[SYSTEM_SETTINGS_VARIABLE, SYSTEM_DEFAULTS_VARIABLE, TRUSTED_FOLDERS_VARIABLE],
        },
        managed: Some(Managed {
            linux: "etc/gemini-cli",
            macos: "Library/Application Support/GeminiCli",
            windows: "c/ProgramData/gemini-cli",
            file: SYSTEM_SETTINGS,
            keeps_hooks_on: Some(("hooksConfig", r#"{ "enabled": true }"#)),
            ways_around: Some(
                "A user can still name tenter in `hooksConfig.disabled`, distrust a folder, or set GEMINI_CLI_SYSTEM_SETTINGS_PATH.",
            ),
        }),
        worktrees: None,
        project_replaces_user_hooks: false,
        terminal_settings: None,
        format: Format::Groups(handler),
        on_windows: OnWindows::SameLineInPowerShell,
        approval: "Trust the folder in Gemini CLI. In an untrusted folder it runs no hooks, not even the user's.",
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

/// Its events that tenter does not answer.
pub(crate) const OTHER_EVENTS: [&str; 1] = ["BeforeToolSelection"];

pub(crate) const TOOLS: Vocabulary = Vocabulary(&[
    tool(&["run_shell_command"], Does::Shell { command: &["command"], cwd: &["dir_path"] }),
    file_tool(&["read_file"], Does::Read { path: &["file_path"] }),
    file_tool(
        &["grep_search", "search_file_content"],
        Does::Grep { path: &["dir_path"], filter: &["include_pattern", "include"] },
    ),
    file_tool(&["glob", "list_directory"], Does::Search { path: &["dir_path"] }),
    tool(&["read_many_files"], Does::Grep { path: &[], filter: &["include", "paths"] }),
    file_tool(&["write_file"], Does::Write { path: &["file_path"], text: &["content"] }),
    tool(&["replace"], Does::Edit { path: &["file_path"], old: &["old_string"], new: &["new_string"] })
        .also_meaning(file_names::of_an_edit),
    tool(&["google_web_search"], Does::WebSearch { query: &["query"] }),
    tool(&["web_fetch"], Does::FetchFromText { text: &["prompt", "url"] }),
]);

const fn file_tool(names: &'static [&'static str], does: Does) -> Tool {
    tool(names, does).also_meaning(file_names::of_any_tool)
}

fn decode(payload: &Object, event: &mut Event) -> Result<(), String> {
    claude_style::decode(payload, event, TOOLS)?;
    if let (Some(tool), Some(context)) = (&mut event.tool, payload.object("mcp_context")) {
        tool.mcp =
            Some(McpTool { server: context.get("server_name"), tool: context.get("tool_name").unwrap_or_default() });
    }
    if event.kind == Kind::PostTool {
        let response = payload.object("tool_response");
        let content = response.as_ref().map_or_else(|| Json::of(""), |response| or_empty(response, "llmContent"));
        let failed = response.is_some_and(|response| response.member("error").is_some());
        event.result = Some(ToolResult { read: parts_text, ..ToolResult::plain(content, failed) });
    }
    Ok(())
}

fn parts_text(content: &Json) -> String {
    let text = |part: &Json| part.object().and_then(|part| part.get("text")).unwrap_or_else(|| part.to_text());
    content.array().map_or_else(|| text(content), |parts| parts.iter().map(text).collect::<Vec<_>>().join("\n"))
}

/// Always JSON: with an empty stdout, Gemini would take stderr for the answer.
fn encode(event: &Event, outcome: &Outcome) -> Reply {
    let mut answer = claude_style::Answer::default();
    let denies = outcome.verdict == Verdict::Deny || (outcome.verdict == Verdict::Halt && event.kind.is_gate());
    // After a tool, a denial's reason becomes the whole result.
    if let Some(output) = &outcome.output {
        answer.top.set("decision", "deny").set("reason", output);
    } else if denies && let Some(reason) = outcome.reason() {
        answer.top.set("decision", "deny").set("reason", reason);
    }
    answer.nested.set("tool_input", &outcome.input);
    Reply::json(&answer.finish(event, outcome))
}

fn handler(handler: &Handler) -> ObjectBuilder {
    let mut members = ObjectBuilder::default();
    members
        .set("name", "tenter")
        .set("type", "command")
        .set("command", &handler.command)
        .set("timeout", handler.timeout.as_millis() as u64);
    members
}

fn probe_payload(call: ProbeCall) -> Value {
    let (tool, input) = match call {
        ProbeCall::Shell(line) => ("run_shell_command", json!({ "command": line })),
        ProbeCall::Read(path) => ("read_file", json!({ "file_path": path })),
        ProbeCall::Write(path) => ("write_file", json!({ "file_path": path, "content": "" })),
    };
    claude_style::probe_payload("BeforeTool", tool, input)
}
