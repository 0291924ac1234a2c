//! Finding, reading and writing case files.

use super::case::Case;
use crate::Error;
use crate::simulation::Simulation;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io;
use tenter_core::agents::MAX_EVENT_BYTES;
use tenter_core::config::{self, ConfigError};
use tenter_core::paths::AbsolutePath;
use tenter_host::Report;
use tenter_host::internals::files;
use tenter_host::internals::recordings::{RecordedHook, Recording, set_code};

/// Folders that are not searched for case files.
const SKIPPED: [&str; 4] = [".git", "node_modules", "target", "tenter-sdk"];

pub struct CaseFile {
    pub path: AbsolutePath,
    /// `[[hook]]` tables. With none, the project's config is under test.
    pub(super) hooks: Vec<Value>,
    pub(super) cases: Vec<Case>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenFile {
    /// One table, or a list of them.
    hook: Option<toml::Value>,
    #[serde(default)]
    case: Vec<Case>,
}

impl CaseFile {
    pub fn load(path: &AbsolutePath) -> Result<Self, Error> {
        let text = files::read_text(path, MAX_EVENT_BYTES)
            .and_then(|text| text.ok_or_else(|| io::Error::other("there is no such file or folder")))
            .map_err(Error::file("read", path))?;
        let written: WrittenFile = config::parse_toml(path, &text)?;
        let hooks = match written.hook.map(config::to_json) {
            Some(Value::Array(hooks)) => hooks,
            Some(hook) => vec![hook],
            None => Vec::new(),
        };
        if written.case.is_empty() || !hooks.iter().all(Value::is_object) {
            let message = "it needs at least one [[case]], and `hook` must be a table";
            return Err(ConfigError::new(path, None, message).into());
        }
        Ok(Self { path: path.clone(), hooks, cases: written.case })
    }

    /// `path` itself if it is a file, and otherwise each `cases.toml` and `*.cases.toml` below it, sorted.
    pub fn find(path: &AbsolutePath) -> Vec<AbsolutePath> {
        let Ok(mut entries) = files::entries(path) else { return vec![path.clone()] };
        entries.sort();
        let mut found = Vec::new();
        for entry in entries {
            let name = entry.name();
            let is_folder = entry.to_os().symlink_metadata().is_ok_and(|found| found.is_dir());
            if is_folder && !SKIPPED.contains(&name) {
                found.extend(Self::find(&entry).into_iter().filter(|file| file.ends_with("cases.toml")));
            } else if !is_folder && (name == "cases.toml" || name.ends_with(".cases.toml")) {
                found.extend(Self::find(&entry));
            }
        }
        found
    }

    /// Adds the file's hooks as `case` has them. `code` runs in place of their own.
    pub(super) fn add_hooks(
        &self,
        case: &Case,
        code: Option<&AbsolutePath>,
        simulation: &mut Simulation,
    ) -> Result<(), Error> {
        for written in &self.hooks {
            let mut entry = written.clone();
            case.override_in(&mut entry);
            if entry["name"].is_null() {
                entry["name"] = json!("hook");
            }
            if let Some(file) = code {
                set_code(&mut entry, file);
            }
            let roots = take_roots(&mut entry).unwrap_or_else(|| vec![simulation.policy.project.root.to_string()]);
            let place = self.path.name().into();
            simulation.add_entry(&self.path, RecordedHook { entry, roots, place, code: None, pack: None })?;
        }
        Ok(())
    }
}

/// A hook's table in a case file may have `roots`, which is no key of a config.
fn take_roots(entry: &mut Value) -> Option<Vec<String>> {
    let roots = entry.as_object_mut()?.remove("roots")?;
    serde_json::from_value(roots).ok()
}

/// The text of a case file that repeats a recording and expects `report`. `name_file` says how to name a hook's code.
pub fn from_recording(
    recording: &Recording,
    name: &str,
    report: &Report,
    name_file: impl Fn(&str) -> String,
) -> Result<String, Error> {
    let mut entries = Vec::new();
    for hook in &recording.hooks {
        let mut entry = hook.entry.clone();
        if !hook.is_native()
            && let Some(file) = &hook.code
        {
            set_code(&mut entry, &name_file(file));
        }
        entry["roots"] = json!(hook.roots);
        remove_nulls(&mut entry);
        entries.push(entry);
    }
    let hooks = toml::Value::try_from(entries).map_err(Error::CannotWriteCase)?;
    let written = WrittenFile { hook: Some(hooks), case: vec![Case::from_recording(recording, name, report)] };
    toml::to_string(&written).map_err(Error::CannotWriteCase)
}

/// TOML has none.
fn remove_nulls(value: &mut Value) {
    if let Some(members) = value.as_object_mut() {
        members.retain(|_, member| !member.is_null());
        members.values_mut().for_each(remove_nulls);
    }
}
