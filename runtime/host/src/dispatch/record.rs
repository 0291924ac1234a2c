//! Keeps an event whole, so that it can be replayed.

use super::report::Report;
use crate::error::Error;
use crate::platform::files;
use crate::policy::Entry;
use crate::project::Project;
use crate::run::wasm::code::Code;
use crate::store::cache::Cache;
use crate::store::folders::Folders;
use crate::store::recordings::{self, NewCode, RecordedHook, Recording};
use crate::world::recording::RecordingWorld;
use serde_json::{Value, json};
use tenter_core::agents::{self, json as neutral};
use tenter_core::dialects::{ImportedDetails, Native};
use tenter_core::paths::AbsolutePath;
use tenter_core::{Decision, Event, EventKind, Remark};

/// What a replay needs besides the world that the hooks saw.
pub struct Inputs<'a> {
    /// Before any rewrite.
    pub(super) event: Box<Event>,
    pub(super) hooks: Vec<&'a Entry>,
    pub(super) own_decisions: Vec<(String, Decision)>,
    pub(super) lifted: Vec<Remark>,
    /// The outcome's, before it names the event's id.
    pub(super) reason: Option<String>,
}

pub fn save(
    inputs: Inputs,
    world: &RecordingWorld,
    report: &Report,
    project: &Project,
    folders: &Folders,
    cache: &Cache,
) -> Result<(), Error> {
    let folder = recordings::folder(folders)?;
    files::private_folder(&folder).map_err(Error::file("create", &folder))?;
    let mut recording = Recording {
        root: project.root.to_string(),
        start: project.start.to_string(),
        home: folders.home.clone(),
        is_partial: world.is_partial(),
        world: world.take_snapshot(),
        own_decisions: inputs.own_decisions,
        lifted: inputs.lifted,
        verdict: report.outcome.verdict,
        reason: inputs.reason,
        ..with_payload_of(&inputs.event)
    };
    let mut new_code = NewCode::new();
    for entry in inputs.hooks {
        let hook = &entry.hook;
        let mut code = entry.code_file(folders.home.as_deref());
        let mut table: Value = serde_json::from_str(entry.definition()).unwrap_or_default();
        if let Some(keys) = table.as_object_mut() {
            keys.remove("key");
            if entry.is_of_pack() {
                keys.extend([("name".into(), json!(hook.name)), ("mode".into(), json!(hook.mode))]);
            }
        }
        if !hook.source.is_sandboxed() {
            if !recording.world.native.contains_key(&hook.name) {
                continue;
            }
            // Its answer is in the snapshot, so it is never run again.
            let kind = inputs.event.kind;
            table = json!({
                "name": hook.name,
                "command": "true",
                "on": [kind],
                "mode": hook.mode,
                "on-error": hook.recorded_on_error(kind),
            });
        } else if let Some(native) = hook.source.native().filter(|_| hook.source.is_sandboxed_script()) {
            // Its files are in the snapshot.
            table = script_table(entry, native, table, inputs.event.kind, code.take());
        } else if let Some(file) = &code {
            let extension = if hook.source.is_script() { "js" } else { "wasm" };
            recordings::set_code(&mut table, &keep_code(file, extension, &folder, cache, &mut new_code));
        }
        recording.hooks.push(RecordedHook {
            roots: entry.roots.texts().into(),
            entry: table,
            place: hook.place(),
            code: code.map(String::from),
            pack: entry.pack.as_ref().map(|pack| pack.root.to_string()),
        });
    }
    recording.save(&folder, &report.id, &new_code)
}

/// A `[[hook]]` table for a sandboxed script. `written` is its own table, unless it is included.
fn script_table(entry: &Entry, native: &Native, written: Value, kind: EventKind, file: Option<AbsolutePath>) -> Value {
    let hook = &entry.hook;
    let mut table = written;
    if hook.origin.is_some() {
        table = json!({
            "name": hook.name,
            "dialect": native.dialect,
            "sandbox": true,
            "on": [kind],
            "mode": hook.mode,
            "on-error": hook.written_on_error(),
            "limits": hook.limits,
            "grant": hook.grant,
            RecordedHook::IMPORTED: ImportedDetails::of(native),
        });
        if file.is_none() {
            table["command"] = native.line().into();
        }
    }
    if let Some(file) = file {
        table["script"] = file.as_str().into();
    }
    table
}

/// In its agent's format, or in tenter's own if `tenter hook` does not read that.
fn with_payload_of(event: &Event) -> Recording {
    match event.sender() {
        Some(agent) if agents::find(agent.name).is_some() => Recording {
            agent: agent.name.into(),
            event: event.name.clone(),
            payload: event.original.as_str().into(),
            ..Recording::default()
        },
        _ => Recording {
            agent: neutral::AGENT.name.into(),
            event: event.kind.to_string(),
            payload: neutral::describe(event).as_str().into(),
            ..Recording::default()
        },
    }
}

/// Returns the file's name among the recordings. One that cannot be read is missing in the replay too.
fn keep_code(
    file: &AbsolutePath,
    extension: &str,
    folder: &AbsolutePath,
    cache: &Cache,
    new_code: &mut NewCode,
) -> String {
    let Ok(code) = Code::of_file(file.clone(), cache) else { return file.to_string() };
    let name = format!("{}.{extension}", code.digest());
    if !recordings::reuse_code(folder, &name)
        && let Ok(bytes) = code.bytes()
    {
        new_code.insert(name.clone(), bytes);
    }
    name
}
