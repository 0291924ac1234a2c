//! The bulky parts of the event, which are copied in only when asked for. All reflect earlier rewrites.

use crate::host::payload as host;
use serde::de::DeserializeOwned;

/// The tool's arguments, in the agent's own shape. An event with no tool gives JSON's `null`.
pub fn input<T: DeserializeOwned>() -> serde_json::Result<T> {
    serde_json::from_str(input_text().as_deref().unwrap_or("null"))
}

/// The tool's arguments as JSON text.
pub fn input_text() -> Option<String> {
    host::input()
}

/// The text that the write action at this index adds.
pub fn new_text(action: u32) -> Option<String> {
    host::new_text(action)
}

/// The tool's result.
pub fn output() -> Option<String> {
    host::output()
}

/// The whole event, in the agent's own shape.
pub fn raw<T: DeserializeOwned>() -> serde_json::Result<T> {
    serde_json::from_str(&host::raw())
}
