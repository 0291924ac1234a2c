//! Cline and DevcoreAI: a script for each event, named after it, with JSON both ways.
//!
//! Scripts are written for three shapes of payload: the extension's, the CLI's, and that of DevcoreAI's manual, which
//! comes in a variable. They get all three at once.

use super::{Call, Dialect, Exit, Forgives, Found, Launch, MAX_VARIABLE_BYTES, Native, Place, Reads, Request};
use crate::agents::cline::{AGENT, TOOLS};
use crate::decide::Answer;
use crate::json::{Json, Members};
use crate::tools::View;
use crate::{Decision, EventKind as Kind, Verdict, paths, text};
use serde_json::json;

pub static DIALECT: Dialect = Dialect {
    name: "cline",
    project_places: &[".clinerules/hooks", ".cline/hooks"],
    user_places: &["Documents/Cline/Hooks", ".cline/hooks", "Documents/DevcoreAI/Hooks"],
    run_by: [&["cline"], &["cline"]],
    log: None,
    reads: Reads::Scripts(found),
    tools: Some((TOOLS, |server, tool| format!("{server}__{tool}"))),
    forgives: Forgives::OwnFaults,
    rewrites: |_, kind| kind == Kind::PreTool,
    selects: |_| true,
    request,
    answer,
};

const VARIABLE: &str = "CLINE_TOOL_INPUT";
const EXTENSIONS: [&str; 11] = ["sh", "bash", "zsh", "js", "mjs", "cjs", "ts", "mts", "cts", "py", "ps1"];
/// What is kept of each argument when they do not all fit in the variable.
const SHORTENED: usize = 4000;

fn found(path: &str, is_executable: bool) -> Option<Found> {
    let name = paths::split(path).1;
    let (stem, extension) =
        name.split_once('.').map_or((name, None), |(stem, extension)| (stem, Some(extension.to_lowercase())));
    let row = AGENT.events.iter().find(|row| {
        !row.names[0].contains('_') && row.names[0].eq_ignore_ascii_case(stem) && row.kind != Kind::Other
    })?;
    // The extension's switch is the execute bit. Only the CLI, which ignores that, runs the other names and places.
    let enabled = is_executable || extension.is_some() || path.contains("/.cline/");
    extension.is_none_or(|extension| EXTENSIONS.contains(&extension.as_str())).then(|| Found {
        label: name.into(),
        on: vec![row.kind],
        native: Native::new(Launch::Script(path.into()), &DIALECT),
        enabled,
        time: None,
        on_error: None,
        definition: Json::of(&json!({ "script": name })),
    })
}

fn request(call: &Call, place: &Place) -> Request {
    let event = call.event;
    let name =
        AGENT.row_for(event.kind).filter(|row| row.kind != Kind::Other).map_or(event.name.as_str(), |row| row.names[0]);
    let mut payload = Members::default();
    payload
        .set("hookName", name)
        .set("clineVersion", "")
        .set("timestamp", place.now.as_millis().to_string())
        .set("taskId", &event.session);
    payload
        .set("userId", "unknown")
        .set("workspaceRoots", [place.folder])
        .set("model", json!({ "provider": "unknown", "slug": "unknown" }));
    let task = |more: &str, value: &str| json!({ "taskMetadata": { "taskId": event.session, "ulid": event.session, more: value } });
    let data = match event.kind {
        Kind::SessionStart | Kind::SessionResume => Json::of(&task("initialTask", "")),
        Kind::TurnEnd => Json::of(&task("result", &event.text)),
        Kind::Cancel => Json::of(&task("completionStatus", "cancelled")),
        Kind::Prompt => Json::of(&json!({ "prompt": event.text, "attachments": [] })),
        Kind::Notification => Json::of(&json!({ "event": "user_attention", "message": event.text })),
        _ => call
            .view
            .as_ref()
            .map_or_else(|| Json::of(&json!({ "taskId": event.session })), |view| tool_data(call, view, &mut payload)),
    };
    let mut letters = name.chars();
    payload.set(&letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect::<String>(), data);

    let stdin = payload.to_json().to_text();
    let (variable, notice) = if fits(&stdin) { (stdin.clone(), None) } else { lesser_variable(call, name) };
    Request { stdin, variables: vec![(VARIABLE.into(), variable)], notice }
}

fn fits(value: &str) -> bool {
    VARIABLE.len() + 1 + value.len() <= MAX_VARIABLE_BYTES
}

/// DevcoreAI's manual has one name for both ways of writing a file.
fn manual_name(view: &View) -> &str {
    if matches!(view.name.as_str(), "write_to_file" | "replace_in_file" | "editor") { "write_file" } else { &view.name }
}

/// The extension's shape, in which every argument is a string. The other two shapes go into `payload`.
fn tool_data(call: &Call, view: &View, payload: &mut Members) -> Json {
    let (mut data, mut typed, mut strings) = (Members::default(), Members::default(), Members::default());
    for (key, value) in view.input.object().iter().flat_map(|input| input.members()) {
        strings.set(key, value.to_text());
    }
    if let (Some(old), Some(new)) = (strings.get("old_text"), strings.get("new_text")) {
        strings.set("diff", format!("------- SEARCH\n{}\n=======\n{}\n+++++++ REPLACE", old.to_text(), new.to_text()));
    }
    data.set("toolName", &view.name).set("tool", &view.name).set("parameters", strings);
    typed.set("id", call.event.tool.as_ref().map(|tool| &tool.id)).set("name", &view.name).set("input", &view.input);
    if let Some(result) = &call.event.result {
        data.set("result", result.text()).set("success", !result.failed).set("executionTimeMs", 0).set("durationMs", 0);
        typed.set("output", result.text());
    }
    payload.set("tool_name", manual_name(view)).set("params", &view.input);
    payload.set(if call.event.result.is_some() { "tool_result" } else { "tool_call" }, typed);
    data.to_json()
}

/// Only the manual's shape, with long arguments shortened if even that is too much. A command line is never shortened,
/// since what is cut from it could be anything.
fn lesser_variable(call: &Call, event: &str) -> (String, Option<String>) {
    let with = |params: Option<&Json>| {
        Members::default()
            .set("hookName", event)
            .set("tool_name", call.view.as_ref().map(manual_name))
            .set("params", params)
            .to_json()
            .to_text()
    };
    let input = call.view.as_ref().map(|view| &view.input);
    let whole = with(input);
    if fits(&whole) {
        return (whole, None);
    }
    let mut params = Members::default();
    for (key, value) in input.and_then(Json::object).iter().flat_map(|input| input.members()) {
        let is_long = value.as_str().len() > SHORTENED && !key.starts_with("command");
        params.set(
            key,
            if is_long { Json::of(&text::shorten(value.to_text().chars(), SHORTENED)) } else { value.clone() },
        );
    }
    (
        with(Some(&params.to_json())),
        Some(format!(
            "The call is too large for {VARIABLE}, so long arguments are shortened there. Standard input has them whole."
        )),
    )
}

/// A `cancel` counts whatever the exit code, as in the CLI.
fn answer(call: &Call, exit: &Exit) -> Answer {
    let Some(answer) = exit.json(&["cancel", "context", "contextModification", "errorMessage", "overrideInput"])?
    else {
        return if exit.code == 0 { Ok(Decision::default()) } else { Err(exit.failure()) };
    };
    let text =
        |keys: &[&str]| keys.iter().find_map(|key| answer.get::<String>(key).filter(|text| !text.trim().is_empty()));
    let (kind, context) = (call.event.kind, text(&["context", "contextModification"]));
    if matches!(kind, Kind::TurnEnd | Kind::Cancel | Kind::Notification | Kind::SessionEnd) {
        return Ok(Decision::default());
    }
    if answer.get("cancel") == Some(true) {
        let verdict =
            if matches!(kind, Kind::SessionStart | Kind::SessionResume) { Verdict::Halt } else { Verdict::Deny };
        return Ok(Decision::new(verdict, text(&["errorMessage", "message"]).or(context).unwrap_or_default()));
    }
    call.with_input(
        Decision { context: context.or(text(&["errorMessage"])), ..Decision::default() },
        answer.member("overrideInput"),
    )
}
