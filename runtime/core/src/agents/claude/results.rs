//! Claude Code's tool results.
//!
//! It accepts a replacement only in the tool's own shape, and otherwise silently passes the real result on. So new
//! text goes into a copy of the old result from which all other text has been removed.

use crate::ToolResult;
use crate::json::Json;
use serde_json::{Value, json};

/// Where the built-in tools keep the text that the model reads.
const TEXT_FIELDS: [&str; 2] = ["/stdout", "/file/content"];
/// Where new text may go in the results of other tools, which hooks see as JSON.
const OTHER_FIELDS: [&str; 5] = ["/result", "/content/0/text", "/content", "/filenames/0", "/filePath"];
/// Strings that tell one shape from another, and carry no content.
const TAGS: [&str; 4] = ["type", "status", "mode", "media_type"];

pub fn of(original: Json) -> ToolResult {
    ToolResult { read, write, ..ToolResult::plain(original, false) }
}

fn read(original: &Json) -> String {
    let value = original.get::<Value>().unwrap_or_default();
    if let Some(blocks) = text_blocks(&value) {
        return blocks.join("\n");
    }
    let field = |pointer| value.pointer(pointer).and_then(Value::as_str);
    match (TEXT_FIELDS.into_iter().find_map(field), field("/stderr")) {
        (Some(text), None | Some("")) => text.into(),
        (Some(text), Some(errors)) => format!("{text}\n{errors}"),
        (None, _) => original.to_text(),
    }
}

fn write(original: &Json, text: &str) -> Json {
    let mut value = original.get::<Value>().unwrap_or_default();
    if value.is_array() {
        return Json::of(&json!([{ "type": "text", "text": text }]));
    }
    let is_text = |value: &Value, pointer: &&str| value.pointer(pointer).is_some_and(Value::is_string);
    let text_field = TEXT_FIELDS.into_iter().find(|pointer| is_text(&value, pointer));
    if let Ok(new) = serde_json::from_str(text)
        && text_field.is_none()
        && value.is_object()
        && same_shape(&value, &new)
    {
        return Json::of(&new);
    }
    if !value.is_object() {
        return Json::of(text);
    }
    let field = text_field.or_else(|| OTHER_FIELDS.into_iter().find(|pointer| is_text(&value, pointer)));
    blank(&mut value);
    if let Some(field) = field.and_then(|pointer| value.pointer_mut(pointer)) {
        *field = text.into();
    }
    Json::of(&value)
}

/// The texts of an MCP result. Blocks with text of another form, such as resources, are given as JSON.
fn text_blocks(value: &Value) -> Option<Vec<String>> {
    let text = |block: &Value| match (block["type"].as_str(), block["text"].as_str()) {
        (Some("image" | "audio"), _) => None,
        (_, Some(text)) => Some(text.to_owned()),
        _ => Some(block.to_string()),
    };
    Some(value.as_array()?.iter().filter_map(text).collect())
}

fn blank(value: &mut Value) {
    match value {
        Value::String(text) => text.clear(),
        Value::Array(items) => {
            items.truncate(1);
            items.iter_mut().for_each(blank);
        }
        Value::Object(members) => {
            members.iter_mut().filter(|(key, _)| !TAGS.contains(&key.as_str())).for_each(|(_, value)| blank(value))
        }
        _ => {}
    }
}

/// Whether `new` differs from `old` only in the content of its strings.
fn same_shape(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::String(_), Value::String(_)) => true,
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same_shape(old, new))
        }
        (Value::Object(old), Value::Object(new)) => {
            let kept = |key: &str, old, new| if TAGS.contains(&key) { old == new } else { same_shape(old, new) };
            old.len() == new.len() && old.iter().all(|(key, old)| new.get(key).is_some_and(|new| kept(key, old, new)))
        }
        _ => old == new,
    }
}
