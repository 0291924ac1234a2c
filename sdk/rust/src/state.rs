//! The hook's own small store. A call's changes are kept together, and only if it succeeds.

use crate::Result;
pub use crate::bindings::tenter::hook::state::Scope;
use crate::host::state as host;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Values are kept as JSON.
pub fn get<T: DeserializeOwned>(scope: Scope, key: &str) -> Result<Option<T>> {
    Ok(host::get(scope, key)?.map(|text| serde_json::from_str(&text)).transpose()?)
}

pub fn set(scope: Scope, key: &str, value: &impl Serialize) -> Result<()> {
    Ok(host::set(scope, key, &serde_json::to_string(value)?)?)
}

pub fn delete(scope: Scope, key: &str) -> Result<()> {
    Ok(host::delete(scope, key)?)
}

/// In sorted order.
pub fn keys(scope: Scope) -> Result<Vec<String>> {
    Ok(host::keys(scope)?)
}
