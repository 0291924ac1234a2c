//! Handlers in a JSON settings file, where they stand in `hooks.EVENT[]`, or in groups in `hooks.EVENT[].hooks[]`.
//!
//! Each edit inserts or cuts one span of text, and cutting undoes inserting exactly. New entries go last, because an
//! agent may file its approvals under each handler's position.

use super::json_spans::{self, Container, Edit, Slot};
use super::{HookLocation, Registration, command};
use crate::{Error, edit};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::{Range, Ranged};
use tenter_core::agents::{Format, Handler};
use tenter_core::config::ConfigError;
use tenter_core::json::{Json, SETTINGS_SYNTAX};
use tenter_core::text_file;

/// One of tenter's handlers.
struct OwnHandler<'a> {
    registration: Registration,
    range: Range,
    /// `hooks`, in the file's object.
    hooks: Slot<'a>,
    /// Its event, in `hooks`.
    event: Slot<'a>,
    /// Its group, or with none the handler itself, in the event's list.
    item: Slot<'a>,
    in_group: Option<Slot<'a>>,
}

struct Member<'a> {
    slot: Slot<'a>,
    value: &'a Value<'a>,
}

pub fn registrations(location: &HookLocation, text: &str) -> Result<Vec<Registration>, Error> {
    let text = text_file::without_bom(text);
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    Ok(own_handlers(location, &parse(location, text)?).into_iter().map(|own| own.registration).collect())
}

/// `None` if nothing is left of a file that was made for this.
pub fn with_handlers(
    location: &HookLocation,
    old: Option<&str>,
    handlers: &[Handler],
) -> Result<Option<String>, Error> {
    let needs_version = matches!(location.setup().format, Format::Flat(_));
    let mut needed = Vec::from_iter(needs_version.then_some(("version", "1")));
    needed.extend(location.as_managed().and_then(|managed| managed.keeps_hooks_on));
    let skeleton = if needs_version { "{\n  \"version\": 1\n}\n" } else { "{\n}\n" };
    let old = old.filter(|old| !old.trim().is_empty()).unwrap_or(skeleton);
    let new = text_file::edit::<Error>(old, |text| {
        let mut text = needed.iter().fold(text.to_owned(), |text, needed| text.replacen(&added_member(*needed), "", 1));
        while let Some(edit) = next_edit(location, &text, handlers)? {
            text.replace_range(edit.span, &edit.text);
        }
        for (key, value) in needed.iter().filter(|_| !handlers.is_empty()) {
            let root = parse(location, &text)?;
            if member(&root, key).is_none() {
                let inside = root.range.start + 1;
                text.insert_str(inside, &added_member((key, value)));
            }
        }
        Ok(text)
    })?;
    Ok(if new == skeleton && !edit::is_link(&location.path) { None } else { Some(new) })
}

/// The blanks around the colon tell it from one that was there, so that `uninstall` takes it out.
fn added_member((key, value): (&str, &str)) -> String {
    format!("\n  \"{key}\"  :  {value},")
}

fn parse<'a>(location: &HookLocation, text: &'a str) -> Result<Object<'a>, Error> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &SETTINGS_SYNTAX);
    match parsed.map_err(|error| ConfigError::new(&location.path, Some(error.line_display()), error.kind()))?.value {
        Some(Value::Object(root)) => Ok(root),
        _ => Err(ConfigError::new(&location.path, None, "it must hold one JSON object").into()),
    }
}

/// Of several with this key the last, as agents read them.
fn member<'a>(object: &'a Object<'a>, key: &str) -> Option<Member<'a>> {
    let index = object.properties.iter().rposition(|property| property.name.as_str() == key)?;
    Some(Member { slot: Slot { container: Container::Object(object), index }, value: &object.properties[index].value })
}

fn own_handlers<'a>(location: &HookLocation, root: &'a Object<'a>) -> Vec<OwnHandler<'a>> {
    let mut found = Vec::new();
    let Some(Member { slot: hooks, value: Value::Object(events) }) = member(root, "hooks") else { return found };
    for (event_index, property) in events.properties.iter().enumerate() {
        let Value::Array(list) = &property.value else { continue };
        let event = Slot { container: Container::Object(events), index: event_index };
        for (item_index, value) in list.elements.iter().enumerate() {
            let item = Slot { container: Container::Array(list), index: item_index };
            for (handler, in_group) in handlers_in(value) {
                let Some(mut registration) = as_registration(location, property.name.as_str(), handler) else {
                    continue;
                };
                registration.group_index = item_index;
                if let Some(slot) = in_group {
                    registration.index_in_group = slot.index;
                    registration.matcher = matcher_of(value);
                }
                found.push(OwnHandler { registration, range: handler.range(), hooks, event, item, in_group });
            }
        }
    }
    found
}

/// A group's handlers, each with its slot in the group. Any other item is a handler itself.
fn handlers_in<'a>(item: &'a Value<'a>) -> Vec<(&'a Value<'a>, Option<Slot<'a>>)> {
    let Some(group) = item.as_object().and_then(|object| object.get_array("hooks")) else { return vec![(item, None)] };
    let container = Container::Array(group);
    group.elements.iter().enumerate().map(|(index, handler)| (handler, Some(Slot { container, index }))).collect()
}

fn matcher_of(group: &Value) -> Option<String> {
    Some(group.as_object()?.get_string("matcher")?.value.to_string())
}

/// `None` unless the handler runs tenter.
fn as_registration(location: &HookLocation, event: &str, handler: &Value) -> Option<Registration> {
    let entry = serde_json::Value::from(handler.clone());
    let line = entry["command"].as_str().or(entry["bash"].as_str())?;
    command::runs_tenter(location, line).then(|| Registration::new(event, line, entry.clone()))
}

/// One step towards a file whose own handlers are exactly `handlers`. `None` once they are.
fn next_edit(location: &HookLocation, text: &str, handlers: &[Handler]) -> Result<Option<Edit>, Error> {
    let (Format::Groups(entry_of) | Format::Flat(entry_of)) = location.setup().format else { return Ok(None) };
    let root = parse(location, text)?;
    let mut settled_events = Vec::new();
    for own in own_handlers(location, &root) {
        let registration = &own.registration;
        let Some(handler) = handlers.iter().find(|handler| handler.event == registration.event) else {
            return Ok(Some(removal(text, &own)));
        };
        if settled_events.contains(&handler.event) || registration.is_narrowed() {
            return Ok(Some(removal(text, &own)));
        }
        let wanted = entry_of(handler).to_json();
        if wanted.get() != Some(registration.entry.clone()) {
            return Ok(Some(Edit { span: own.range.start..own.range.end, text: wanted.to_text() }));
        }
        settled_events.push(handler.event);
    }
    let Some(missing) = handlers.iter().find(|handler| !settled_events.contains(&handler.event)) else {
        return Ok(None);
    };
    let entry = entry_of(missing).to_json();
    let item = match location.setup().format {
        Format::Groups(_) => format!(r#"{{ "hooks": [{}] }}"#, entry.as_str()),
        _ => entry.to_text(),
    };
    let edit = insertion(text, &root, missing.event, &item);
    Ok(Some(edit.map_err(|message| ConfigError::new(&location.path, None, message))?))
}

/// Adds `item` to an event's list, or else the first container that is missing on the way there.
///
/// A container that is made here closes on a line of its own, which is how [`removal`] knows it.
fn insertion<'a>(text: &str, root: &'a Object<'a>, event: &str, item: &str) -> Result<Edit, String> {
    let indent = json_spans::indent_of(root, text);
    let Some(hooks) = member(root, "hooks") else {
        return Ok(json_spans::append(Container::Object(root), indent, &format!("\"hooks\": {{\n{indent}}}")));
    };
    let Value::Object(events) = hooks.value else { return Err("`hooks` must be an object".into()) };
    let Some(of_event) = member(events, event) else {
        let indent = indent.repeat(2);
        let empty_list = format!("{}: [\n{indent}]", Json::of(event).as_str());
        return Ok(json_spans::append(Container::Object(events), &indent, &empty_list));
    };
    let Value::Array(list) = of_event.value else { return Err(format!("`hooks.{event}` must be a list")) };
    Ok(json_spans::append(Container::Array(list), &indent.repeat(3), item))
}

/// Cuts the handler, along with each container around it that holds nothing else and was made for it.
fn removal(text: &str, own: &OwnHandler) -> Edit {
    if let Some(in_group) = own.in_group
        && !in_group.is_only_item()
    {
        return in_group.cut(text);
    }
    for slot in [own.item, own.event] {
        if !slot.stands_alone(text) {
            return slot.cut(text);
        }
    }
    own.hooks.cut(text)
}
