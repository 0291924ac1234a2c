//! An `[[include]]` as it is written. Its keys tell whether it is of a pack, or of another system's hooks.

use super::pack::OCI_SCHEME;
use super::{Digest, Exception, Grant, Include, Keys, Limits, Mode, OnError, PackInclude, Projects};
use crate::Globs;
use crate::native::Dialect;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "an [[include]] table")]
pub(super) struct WrittenInclude {
    dialect: Option<&'static Dialect>,
    pack: Option<String>,
    key: Option<Keys>,
    digest: Option<Digest>,
    path: Option<String>,
    plugin: Option<String>,
    sandbox: Option<bool>,
    confine: Option<Vec<String>>,
    adopted_from: Option<String>,
    folder: Option<String>,
    pub name: Option<String>,
    enabled: Option<bool>,
    #[serde(default)]
    projects: Projects,
    on_error: Option<OnError>,
    #[serde(default)]
    mode: Mode,
    log: Option<bool>,
    unconfined: Option<bool>,
    limits: Option<Limits>,
    grant: Option<Grant>,
    pins: Option<Globs>,
    allow: Option<bool>,
    #[serde(default)]
    except: Vec<Exception>,
}

pub(super) enum Included {
    Hooks(Box<Include>),
    Pack(Box<PackInclude>),
}

impl WrittenInclude {
    pub fn check(mut self, line: usize, index: usize) -> Result<Included, String> {
        self.except.iter().try_for_each(|exception| exception.check(true))?;
        match (self.dialect, self.pack.take()) {
            (Some(dialect), None) => Ok(Included::Hooks(Box::new(self.of_dialect(dialect, line, index)?))),
            (None, Some(place)) => Ok(Included::Pack(Box::new(self.of_pack(place, line, index)?))),
            _ => Err("an include needs exactly one of `dialect` and `pack`".into()),
        }
    }

    fn of_dialect(self, dialect: &'static Dialect, line: usize, index: usize) -> Result<Include, &'static str> {
        let sandbox = self.sandbox.unwrap_or(false);
        let confine = self.confine.unwrap_or_default();
        if self.key.is_some() || self.digest.is_some() {
            return Err("`key` and `digest` are for a `pack`");
        }
        if self.plugin.is_some() && self.path.is_some() {
            return Err("an include has `plugin` or `path`, and not both");
        }
        if !sandbox && !confine.is_empty() {
            return Err("`confine` names the exceptions to `sandbox = true`; any `grant` confines all");
        }
        Ok(Include {
            dialect,
            path: self.path,
            plugin: self.plugin,
            sandbox,
            confine,
            adopted_from: self.adopted_from,
            folder: self.folder,
            name: self.name,
            enabled: self.enabled,
            projects: self.projects,
            on_error: self.on_error,
            mode: self.mode,
            log: self.log.unwrap_or(false),
            unconfined: self.unconfined.unwrap_or(false),
            limits: self.limits.unwrap_or_default(),
            grant: self.grant,
            pins: self.pins.unwrap_or_default(),
            allow: self.allow,
            except: self.except,
            line,
            index,
        })
    }

    fn of_pack(self, place: String, line: usize, index: usize) -> Result<PackInclude, String> {
        let for_dialects = [
            ("path", self.path.is_some()),
            ("plugin", self.plugin.is_some()),
            ("sandbox", self.sandbox.is_some()),
            ("confine", self.confine.is_some()),
            ("adopted-from", self.adopted_from.is_some()),
            ("folder", self.folder.is_some()),
            ("on-error", self.on_error.is_some()),
            ("log", self.log.is_some()),
            ("unconfined", self.unconfined.is_some()),
            ("limits", self.limits.is_some()),
            ("grant", self.grant.is_some()),
            ("pins", self.pins.is_some()),
        ];
        if let Some((key, _)) = for_dialects.iter().find(|(_, is_set)| *is_set) {
            return Err(format!("the include of a pack has no `{key}`; set that in the pack's own entries"));
        }
        match (place.starts_with(OCI_SCHEME), self.key.is_some(), self.digest.is_some()) {
            (true, true, false) | (true, false, true) => {}
            (true, ..) => {
                return Err(
                    "a fetched pack needs either a `key`, to follow its tag, or a `digest`, to stay as it is".into()
                );
            }
            (false, false, false) if !place.contains("://") => {}
            (false, ..) => return Err("`pack` is a folder, or else `oci://REF` with a `key` or a `digest`".into()),
        }
        if self.name.as_ref().is_some_and(|name| name.contains(':')) {
            return Err("a pack's `name` has no colon".into());
        }
        Ok(PackInclude {
            name: self.name.unwrap_or_else(|| PackInclude::usual_name(&place).into()),
            place,
            keys: self.key.unwrap_or_default(),
            digest: self.digest,
            enabled: self.enabled.unwrap_or(true),
            mode: self.mode,
            projects: self.projects,
            allow: self.allow,
            except: self.except,
            line,
            index,
        })
    }
}
