//! Events kept whole, with all that their hooks learned, so that they can be run again.
//!
//! A recording is `recordings/ID.json` in the journal's folder. The hooks' code is beside it, once for each version.

mod quota;
pub mod snapshot;

use super::folders::Folders;
use super::json::Version;
use crate::error::Error;
use crate::platform::files::{self, Durability};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use snapshot::Snapshot;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{File, FileTimes};
use std::time::SystemTime;
use tenter_core::paths::AbsolutePath;
use tenter_core::{Decision, Remark, Verdict};

/// The bytes of code that is not among the recordings yet, by its name there.
pub(crate) type NewCode = BTreeMap<String, Cow<'static, [u8]>>;

#[derive(Default, Serialize, Deserialize)]
pub struct Recording {
    pub(crate) version: Version<1>,
    /// The format of `payload`, and the name that the event had in it.
    pub agent: String,
    pub event: String,
    pub payload: String,
    pub root: String,
    pub start: String,
    pub home: Option<String>,
    pub hooks: Vec<RecordedHook>,
    pub world: Snapshot,
    /// The hooks learned more than `world` holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
    /// What tenter itself had to say, which depended on config and trust as they were.
    #[serde(rename = "rulings")]
    pub own_decisions: Vec<(String, Decision)>,
    /// The reasons of the objections that the user had overruled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lifted: Vec<Remark>,
    pub verdict: Verdict,
    pub reason: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedHook {
    pub roots: Vec<String>,
    /// Its `[[hook]]` table. A component or script is named by its file among the recordings.
    pub entry: Value,
    /// Where its entry was, and where its code was.
    pub place: String,
    pub code: Option<String>,
    /// The folder of its pack, all of which it could read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pack: Option<String>,
}

impl RecordedHook {
    /// The key of `entry` for an included script's [`ImportedDetails`](tenter_core::dialects::ImportedDetails).
    pub const IMPORTED: &str = "imported";

    pub fn is_native(&self) -> bool {
        self.entry.get("command").is_some() && !self.is_sandboxed_script()
    }

    pub fn is_sandboxed_script(&self) -> bool {
        self.entry["sandbox"] == true && self.entry.get("wasm").is_none()
    }
}

pub fn folder(folders: &Folders) -> Result<AbsolutePath, Error> {
    Ok(folders.journal().ok_or(Error::NoFolder("recordings"))?.join("recordings"))
}

impl Recording {
    /// Stores it under an event's id, with the code that it needs.
    pub(crate) fn save(&self, folder: &AbsolutePath, id: &str, new_code: &NewCode) -> Result<(), Error> {
        let path = folder.join(&format!("{id}.json"));
        let json = serde_json::to_vec(self).map_err(|error| Error::file("write", &path)(error.into()))?;
        let sizes: Vec<_> = new_code.values().map(|bytes| bytes.len()).chain([json.len()]).collect();
        let write = || {
            for (name, bytes) in new_code {
                files::put(&folder.join(name), bytes)?;
            }
            files::replace(&path, &json, 0o600, Durability::Process)
        };
        quota::with_room(folder, &sizes, write).map_err(Error::file("write", &path))
    }
}

/// Whether code of this name is among the recordings. If so, it counts as just used, and so is the last to go.
pub(crate) fn reuse_code(folder: &AbsolutePath, name: &str) -> bool {
    let just_now = FileTimes::new().set_accessed(SystemTime::now());
    File::options().write(true).open(folder.join(name).to_os()).and_then(|kept| kept.set_times(just_now)).is_ok()
}

/// Makes a `[[hook]]` table run this component or script.
pub fn set_code(entry: &mut Value, file: &str) {
    if let Some(members) = entry.as_object_mut() {
        members.retain(|key, _| !matches!(key.as_str(), "builtin" | "wasm" | "digest" | "js"));
        members.insert(if file.ends_with("js") { "js" } else { "wasm" }.into(), file.into());
    }
}
