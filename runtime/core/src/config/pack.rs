//! An `[[include]]` of a pack: a folder of config and code, which may come from a registry.

use super::{Digest, Exception, Filter, Grant, Hook, Keys, Limits, Mode, OnError, Projects, Source};
use crate::EventKind;

pub const OCI_SCHEME: &str = "oci://";
/// Tells a pack's programs where its files are.
pub const PACK_VARIABLE: &str = "TENTER_PACK";

#[derive(Clone, Debug)]
pub struct PackInclude {
    /// `oci://REF`, or a folder relative to the config file.
    pub place: String,
    pub keys: Keys,
    /// Of its manifest.
    pub digest: Option<Digest>,
    /// What its hooks' names start with.
    pub name: String,
    pub enabled: bool,
    pub mode: Mode,
    pub projects: Projects,
    pub(super) allow: Option<bool>,
    pub(super) except: Vec<Exception>,
    pub line: usize,
    /// Among its file's includes.
    pub index: usize,
}

impl PackInclude {
    pub fn is_remote(&self) -> bool {
        self.place.starts_with(OCI_SCHEME)
    }

    /// The last name of a folder, or of a reference's repository.
    pub fn usual_name(place: &str) -> &str {
        let last = place.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default();
        last.split([':', '@']).next().filter(|name| !name.trim_matches('.').is_empty()).unwrap_or("pack")
    }

    /// One of the pack's own hooks, under the terms of this entry in `file`.
    pub fn hook(&self, mut own: Hook, file: &str) -> Hook {
        let name = format!("{}:{}", self.name, own.name);
        let is_for_it = |exception: &&Exception| exception.hook.as_ref().is_none_or(|hook| *hook == name);
        own.except.extend(self.except.iter().filter(is_for_it).cloned());
        Hook {
            name,
            origin: Some(own.place()),
            file: file.into(),
            line: self.line,
            mode: if self.mode == Mode::Observe { Mode::Observe } else { own.mode },
            allow: self.allow.or(own.allow),
            ..own
        }
    }

    /// What fails in the place of its guards, while no version of it is here.
    pub fn stand_in(&self, file: &str) -> Hook {
        Hook {
            name: self.name.clone(),
            file: file.into(),
            line: self.line,
            origin: Some(self.place.clone()),
            source: Source::Wasm(self.place.clone()),
            digest: None,
            keys: Keys::default(),
            on: vec![EventKind::Prompt, EventKind::PreTool, EventKind::PostTool],
            filter: Filter::default(),
            projects: Projects::default(),
            on_error: Some(OnError::Deny),
            mode: self.mode,
            enabled: true,
            log: false,
            unconfined: false,
            limits: Limits::default(),
            grant: Grant::default(),
            pins: crate::Globs::default(),
            allow: self.allow,
            except: Vec::new(),
            settings: "{}".into(),
        }
    }
}
