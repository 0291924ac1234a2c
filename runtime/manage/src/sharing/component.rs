//! A component in a registry, in the CNCF's layout for Wasm artifacts: one config and one `application/wasm` layer.

use super::artifact::{Artifact, TITLE};
use super::registry::{Found, Registry};
use super::{Fetched, Progress};
use crate::inspect::Kind;
use serde_json::{Map, json};
use tenter_core::config::Digest;
use tenter_host::internals::cache::MAX_FILE_BYTES;
use tenter_host::internals::packs::COMPONENT_FILE;

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
pub const LAYER_TYPE: &str = "application/wasm";

impl Fetched {
    pub fn to_artifact(&self) -> Artifact {
        let found = &self.inspection;
        let mut config = json!({
            "created": jiff::Timestamp::now(),
            "architecture": "wasm",
            "os": if found.kind == Kind::Module { "wasip1" } else { "wasip2" },
            "layerDigests": [self.digest()],
        });
        if found.kind != Kind::Module {
            config["component"] = json!({ "imports": found.imports, "exports": found.exports });
        }
        let mut annotations = Map::new();
        if let Some(own) = &found.manifest {
            annotations.insert(TITLE.into(), json!(own.name));
            annotations.insert("org.opencontainers.image.version".into(), json!(own.version));
            annotations.insert("org.opencontainers.image.description".into(), json!(own.description));
        }
        Artifact {
            artifact_type: None,
            config_type: CONFIG_TYPE,
            config,
            layer_type: LAYER_TYPE,
            layer: self.bytes.clone().into(),
            // `oras pull` writes only the layers that have a name.
            layer_annotations: json!({ TITLE: COMPONENT_FILE }),
            annotations,
        }
    }
}

pub async fn pull(reference: &str, pin: Option<&Digest>, progress: Progress<'_>) -> Result<Vec<u8>, String> {
    let mut registry = Registry::to_pull(reference)?;
    if let Some(pin) = pin {
        return registry.blob(&pin.to_string(), MAX_FILE_BYTES, progress).await;
    }
    let found = registry.find(&registry.version()).await?;
    download(&mut registry, &found, progress).await
}

pub async fn download(registry: &mut Registry, found: &Found, progress: Progress<'_>) -> Result<Vec<u8>, String> {
    let layer =
        found.layer(LAYER_TYPE).ok_or(format!("it is not a Wasm artifact, which has one {LAYER_TYPE} layer"))?;
    registry.layer(layer, MAX_FILE_BYTES, progress).await
}
