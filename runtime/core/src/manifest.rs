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

    /// Catches a key that the schema needs or rules out. The rest is for the hook itself to check. An error reads on from "It".
    pub fn check_settings(&self, settings: &serde_json::Value) -> Result<(), String> {
        let required = self.settings.iter().filter_map(|schema| schema["required"].as_array()).flatten();
        if let Some(key) = required.filter_map(|key| key.as_str()).find(|key| settings.get(key).is_none()) {
            return Err(format!("needs the setting `{key}`"));
        }
        let schema = self
            .settings
            .as_ref()
            .filter(|schema| schema["additionalProperties"] == false && schema["patternProperties"].is_null());
        let Some(known) = schema.and_then(|schema| schema["properties"].as_object()) else { return Ok(()) };
        match settings.as_object().into_iter().flatten().find(|(key, _)| !known.contains_key(*key)) {
            Some((key, _)) => {
                Err(format!("has no setting `{key}`; use one of {}", Vec::from_iter(known.keys().cloned()).join(", ")))
            }
            None => Ok(()),
        }
    }
}

fn schema<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<serde_json::Value>, D::Error> {
    Ok(Some(config::to_json(toml::Table::deserialize(deserializer)?.into())))
}
