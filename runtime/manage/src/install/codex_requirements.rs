//! Handlers in Codex's `requirements.toml`, where they stand in `[[hooks.EVENT]]` and need no user's approval.

use super::toml_settings::with_command_on_one_line;
use super::{HookLocation, Registration, TERMINAL_FEATURE, command};
use crate::{Error, edit};
use tenter_core::agents::Handler;
use tenter_core::config::{self, ConfigError, parse_toml};
use tenter_core::json::ObjectBuilder;
use tenter_core::text_file;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

/// A user's own config could otherwise turn hooks off, or open terminals whose input no hook sees.
const FEATURES: [(&str, bool); 2] = [("hooks", true), (TERMINAL_FEATURE, false)];
const MARK: &str = " # Added by `tenter install`.";

pub fn registrations(location: &HookLocation, text: &str) -> Result<Vec<Registration>, Error> {
    let file = config::to_json(parse_toml::<toml::Table>(&location.path, text)?.into());
    let mut found = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            for entry in group["hooks"].as_array().into_iter().flatten() {
                if let Some(line) = entry["command"].as_str().filter(|line| command::runs_tenter(location, line)) {
                    let matcher = group["matcher"].as_str().map(String::from);
                    found.push(Registration { matcher, ..Registration::new(event, line, entry.clone()) });
                }
            }
        }
    }
    Ok(found)
}

/// `None` if nothing is left of the file.
pub fn with_handlers(
    location: &HookLocation,
    old: Option<&str>,
    handlers: &[Handler],
    entry_of: fn(&Handler) -> ObjectBuilder,
) -> Result<Option<String>, Error> {
    let in_brackets = || Error::EntriesInBrackets(location.path.clone());
    let new = text_file::edit::<Error>(old.unwrap_or_default(), |text| {
        parse_toml::<toml::Table>(&location.path, text)?;
        let mut file: DocumentMut = text.parse().map_err(|error| ConfigError::new(&location.path, None, error))?;
        set_features(&mut file, !handlers.is_empty()).ok_or_else(in_brackets)?;
        let hooks = file.entry("hooks").or_insert_with(unseen_table).as_table_mut().ok_or_else(in_brackets)?;
        remove_own(location, hooks);
        for handler in handlers {
            let entry = entry_of(handler).to_json().object().expect("a handler is an object");
            let members = entry.members().map(|(key, value)| (key, value.get().unwrap_or_default()));
            let own = ArrayOfTables::from_iter([with_command_on_one_line(edit::table(members))]);
            let groups = hooks.entry(handler.event).or_insert(ArrayOfTables::new().into());
            groups.as_array_of_tables_mut().ok_or_else(in_brackets)?.push(Table::from_iter([("hooks", own)]));
        }
        let new = file.to_string();
        if registrations(location, &new)?.len() == handlers.len() { Ok(new) } else { Err(in_brackets()) }
    })?;
    Ok(if new.trim().is_empty() && !edit::is_link(&location.path) { None } else { Some(new) })
}

fn remove_own(location: &HookLocation, hooks: &mut Table) {
    let is_own = |handler: &Table| {
        handler.get("command").and_then(Item::as_str).is_some_and(|line| command::runs_tenter(location, line))
    };
    for groups in hooks.iter_mut().filter_map(|(_, groups)| groups.as_array_of_tables_mut()) {
        for handlers in groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_of_tables_mut()) {
            handlers.retain(|handler| !is_own(handler));
        }
        groups.retain(|group| {
            !group.get("hooks").and_then(Item::as_array_of_tables).is_some_and(ArrayOfTables::is_empty)
        });
    }
}

/// What the administrator has set stays. `None` if `features` is a table in braces.
fn set_features(file: &mut DocumentMut, are_wanted: bool) -> Option<()> {
    let features = file.entry("features").or_insert_with(unseen_table).as_table_mut()?;
    let is_marked = |item: &Item| item.as_value().and_then(|value| value.decor().suffix()?.as_str()) == Some(MARK);
    let had_own = features.iter().any(|(_, item)| is_marked(item));
    for (name, is_on) in FEATURES {
        if are_wanted {
            features.entry(name).or_insert(Value::from(is_on).decorated(" ", MARK).into());
        } else if features.get(name).is_some_and(is_marked) {
            features.remove(name);
        }
    }
    if had_own && TableLike::is_empty(features) {
        features.set_implicit(true);
    }
    Some(())
}

/// It is written only once it holds something.
fn unseen_table() -> Item {
    let mut table = Table::new();
    table.set_implicit(true);
    table.into()
}
