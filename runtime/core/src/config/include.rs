//! An `[[include]]`: another system's hooks, run where they are.

use super::{Exception, Filter, Grant, Hook, Keys, Limits, Mode, OnError, Projects, Source};
use crate::Globs;
use crate::native::{Dialect, ImportedHook, Native};

#[derive(Clone, Debug)]
pub struct Include {
    pub dialect: &'static Dialect,
    /// A file or folder, relative to the config file. With none, the dialect's usual places.
    pub path: Option<String>,
    /// In place of `path`, an installed plugin of the dialect's agent, in whichever version that is.
    pub plugin: Option<String>,
    /// Its hooks run in WebAssembly.
    pub sandbox: bool,
    /// With `sandbox`, a hook whose line holds one of these texts is confined instead.
    pub confine: Vec<String>,
    /// The agent's file that `tenter adopt` took its hooks from, and that `--undo` puts them back in.
    pub adopted_from: Option<String>,
    /// Where its hooks start, unless they say so themselves.
    pub folder: Option<String>,
    /// What its hooks' names start with. By default the dialect's name.
    pub name: Option<String>,
    pub enabled: Option<bool>,
    pub projects: Projects,
    pub(super) on_error: Option<OnError>,
    pub(super) mode: Mode,
    pub(super) log: bool,
    pub(super) unconfined: bool,
    pub(super) limits: Limits,
    pub(super) grant: Option<Grant>,
    pub(super) pins: Globs,
    pub(super) allow: Option<bool>,
    pub(super) except: Vec<Exception>,
    pub line: usize,
    /// Among its file's includes.
    pub index: usize,
}

impl Include {
    /// `None` if its hooks have all of the user's.
    pub fn granted_variables(&self) -> Option<&[String]> {
        match &self.grant {
            Some(grant) => Some(&grant.env),
            None => self.sandbox.then_some(&[]),
        }
    }

    /// A hook that was found in `origin`, under the terms of this entry in `file`.
    pub fn hook(&self, name: String, found: ImportedHook, file: &str, origin: &str) -> Hook {
        let line = found.native.line();
        let native = Native {
            granted: self.grant.is_some() || self.sandbox,
            sandboxed: self.sandbox && !self.confine.iter().any(|text| line.contains(text)),
            folder: found.native.folder.or(self.folder.clone()),
            ..found.native
        };
        let is_for_it = |exception: &&Exception| exception.hook.as_ref().is_none_or(|hook| *hook == name);
        let except = self.except.iter().filter(is_for_it).cloned().collect();
        Hook {
            name,
            digest: None,
            keys: Keys::default(),
            file: file.into(),
            line: self.line,
            origin: Some(origin.into()),
            source: Source::Native(Box::new(native)),
            on: found.on,
            filter: Filter::default(),
            projects: self.projects.clone(),
            on_error: self.on_error.or(found.on_error),
            mode: self.mode,
            enabled: self.enabled.unwrap_or(true) && found.enabled,
            log: self.log,
            unconfined: self.unconfined,
            limits: self.limits.clone().or_time(found.time.unwrap_or(Native::TIME)),
            grant: self.grant.clone().unwrap_or_default(),
            pins: self.pins.clone(),
            allow: self.allow,
            except,
            settings: "{}".into(),
        }
    }
}
