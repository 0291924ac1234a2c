//! Handlers as `[[hooks]]` tables in a TOML settings file.

use super::{HookLocation, Registration, command};
use crate::{Error, edit};
use std::ops::Range;
use tenter_core::agents::Handler;
use tenter_core::config::{ConfigError, parse_toml};
use tenter_core::json::ObjectBuilder;
use tenter_core::text_file;
use toml_edit::{Document, Item, Table};

/// One of tenter's tables.
struct OwnTable {
    registration: Registration,
    /// From its header to the end of its last line.
    span: Range<usize>,
}

pub fn registrations(location: &HookLocation, text: &str) -> Result<Vec<Registration>, Error> {
    Ok(own_tables(location, text)?.into_iter().map(|table| table.registration).collect())
}

/// `None` if nothing is left of the file.
pub fn with_handlers(
    location: &HookLocation,
    old: Option<&str>,
    handlers: &[Handler],
    entry_of: fn(&Handler) -> ObjectBuilder,
) -> Result<Option<String>, Error> {
    let new = text_file::edit::<Error>(old.unwrap_or_default(), |text| {
        let mut text = without_own_tables(location, text)?;
        for entry in handlers.iter().filter_map(|handler| entry_of(handler).to_json().object()) {
            let members = entry.members().map(|(key, value)| (key, value.get().unwrap_or_default()));
            text = edit::with_table(&text, "hooks", with_command_on_one_line(edit::table(members)));
        }
        // As when `hooks` is a list in brackets, which tables cannot be added to.
        own_tables(location, &text).map_err(|error| Error::CannotRegister(Box::new(error)))?;
        Ok(text)
    })?;
    Ok(if new.is_empty() && !edit::is_link(&location.path) { None } else { Some(new) })
}

/// A line break in it is written as an escape, which git cannot turn into Windows' line end.
pub(super) fn with_command_on_one_line(mut table: Table) -> Table {
    let as_json = serde_json::json!(table["command"].as_str()).to_string();
    if let Ok(escaped) = as_json.parse::<toml_edit::Value>() {
        table["command"] = Item::Value(escaped);
    }
    table
}

fn without_own_tables(location: &HookLocation, text: &str) -> Result<String, Error> {
    let mut text = text.to_owned();
    for OwnTable { mut span, .. } in own_tables(location, &text)?.into_iter().rev() {
        // The line break that was put before it goes too, if what follows does not need that.
        let before = &text[..span.start];
        let is_last = span.end == text.len();
        if before.ends_with("\n\n") || (before.ends_with('\n') && is_last) {
            span.start -= 1;
        }
        text.replace_range(span, "");
    }
    Ok(text)
}

fn own_tables(location: &HookLocation, text: &str) -> Result<Vec<OwnTable>, Error> {
    // This parser's errors name their line.
    parse_toml::<toml::Table>(&location.path, text)?;
    let document = Document::parse(text).map_err(|error| ConfigError::new(&location.path, None, error))?;
    let Some(tables) = document.get("hooks").and_then(Item::as_array_of_tables) else { return Ok(Vec::new()) };
    Ok(tables.iter().filter_map(|table| as_own_table(location, text, table)).collect())
}

fn as_own_table(location: &HookLocation, text: &str, table: &Table) -> Option<OwnTable> {
    let line = table.get("command")?.as_str()?;
    if !command::runs_tenter(location, line) {
        return None;
    }
    let last_value_end = table.iter().filter_map(|(_, item)| item.span()).map(|span| span.end).max()?;
    let end = text[last_value_end..].find('\n').map_or(text.len(), |newline| last_value_end + newline + 1);
    let span = table.span()?.start..end;
    let (_header, body) = text[span.clone()].split_once('\n')?;
    let entry = toml::from_str(body).ok()?;
    let event = table.get("event").and_then(Item::as_str).unwrap_or(location.agent.main_event().name());
    Some(OwnTable { registration: Registration::new(event, line, entry), span })
}
