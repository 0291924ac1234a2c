//! `hooks.toml`: reading it, and what its entries mean.

mod digest;
mod exception;
mod export;
mod grant;
mod hook;
mod include;
mod install_hint;
mod keys;
mod limits;
mod need;
mod pack;
mod projects;
mod written;
mod written_grant;
mod written_include;

pub use crate::decide::OnError;
pub use crate::parse::{ConfigError, parse_settings, parse_toml, parse_word};
pub use digest::Digest;
pub use exception::{Exception, SubjectKind};
pub use export::{Content, Export, HeaderValue, is_loopback};
pub use grant::{Effect, Grant, Origin, RuledOut, Template};
pub use hook::{Filter, Hook, Mode, Source};
pub use include::Include;
pub use install_hint::InstallHint;
pub use keys::Keys;
pub use limits::Limits;
pub use need::Need;
pub use pack::{OCI_SCHEME, PACK_VARIABLE, PackInclude};
pub use projects::Projects;
pub use written::to_json;
pub use written_grant::NO_NETWORK;

use crate::text_file;

/// The largest config file, in bytes.
pub const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// One file's entries, checked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConfigFile {
    /// Keep each event whole, for `tenter replay`.
    pub record: bool,
    /// What someone without tenter is told to do. `tenter install` writes it into a project's registrations.
    pub install_hint: Option<InstallHint>,
    pub export: Option<Export>,
    pub hooks: Vec<Hook>,
    pub includes: Vec<Include>,
    pub packs: Vec<PackInclude>,
}

impl ConfigFile {
    /// `path` is absolute. Messages name it, and the files that entries name are relative to it.
    pub fn parse(path: &str, text: &str) -> Result<Self, ConfigError> {
        // The entries' places, from which their lines are counted, are in this form of the text.
        let parsed_text = text_file::with_unix_line_ends(text);
        parse_toml::<written::File>(path, text)?.check(path, &parsed_text)
    }
}

/// Each entry of the list `key` as JSON with sorted keys, without `enabled`. Trust pins this text, so it must not
/// change with layout, comments or tenter's version.
pub fn canonical_entries(text: &str, key: &str) -> Vec<String> {
    let Ok(mut file) = text.parse::<toml::Table>() else { return Vec::new() };
    let Some(list) = file.remove(key) else { return Vec::new() };
    let entries: Vec<toml::Table> = list.try_into().unwrap_or_default();
    let canonical = |mut entry: toml::Table| {
        entry.remove("enabled");
        written::to_json(entry.into()).to_string()
    };
    entries.into_iter().map(canonical).collect()
}

/// Whether a `[[key]]` table can be added at the end of `text`. It cannot where `key` is a list in brackets.
pub fn can_append_table(text: &str, key: &str) -> bool {
    format!("{text}\n[[{key}]]\n").parse::<toml::Table>().is_ok()
}

#[cfg(test)]
mod tests;
