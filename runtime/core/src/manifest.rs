//! What a component says about itself. It asks; only the user's entry grants.

use crate::EventKind;
use crate::config::{self, ConfigError, Grant};
use serde::{Deserialize, Deserializer, Serialize};

/// A hook's `hook.toml`, which its build embeds as it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    pub on: Vec<EventKind>,
    #[serde(default)]
    pub grant: Grant,
    /// A JSON Schema for the entry's `settings`.
    #[serde(default, deserialize_with = "schema")]
    pub settings: Option<serde_json::Value>,
}

impl Manifest {
    /// The custom section that holds it, at any depth in the component.
    pub const SECTION: &str = "tenter:manifest";
    pub const FILE: &str = "hook.toml";

    pub fn parse(file: &str, text: &str) -> Result<Self, ConfigError> {
        config::parse_toml(file, text)
    }
}

fn schema<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<serde_json::Value>, D::Error> {
    Ok(Some(config::to_json(toml::Table::deserialize(deserializer)?.into())))
}
