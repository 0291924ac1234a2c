//! What components and packs have in common in a registry: one layer, a time, a home, and perhaps signatures.

use super::cosign;
use super::keys::SigningKey;
use super::registry::{Found, Registry};
use crate::Error;
use bytes::Bytes;
use jiff::{SignedDuration, Timestamp};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor};
use serde_json::{Map, Value, json};
use tenter_core::config::Digest;
use tenter_core::text;
use tenter_host::internals::hash;

pub const TITLE: &str = "org.opencontainers.image.title";
const CREATED: &str = "org.opencontainers.image.created";
/// So that one key's other artifacts cannot be passed off as this one.
const REPOSITORY: &str = "dev.tenter.repository";

pub struct Artifact {
    pub artifact_type: Option<&'static str>,
    pub config_type: &'static str,
    pub config: Value,
    pub layer_type: &'static str,
    pub layer: Bytes,
    pub layer_annotations: Value,
    pub annotations: Map<String, Value>,
}

impl Artifact {
    /// The tag moves last, so that nobody who follows it meets a version that is not signed yet.
    pub async fn publish(self, reference: &str, keys: &[SigningKey]) -> Result<Digest, Error> {
        let failed = |cause| Error::Publish { reference: reference.into(), cause };
        let mut registry = Registry::to_push(reference).map_err(failed)?;
        self.push(&mut registry, keys).await.map_err(failed)
    }

    async fn push(mut self, registry: &mut Registry, keys: &[SigningKey]) -> Result<Digest, String> {
        let mut layer = registry.push_blob(self.layer_type, self.layer).await?;
        layer["annotations"] = self.layer_annotations;
        let config = registry.push_blob(self.config_type, self.config.to_string().into()).await?;
        self.annotations.insert(CREATED.into(), json!(time_to_publish(registry, keys).await));
        self.annotations.insert(REPOSITORY.into(), registry.repository().into());
        let mut manifest = json!({
            "schemaVersion": 2,
            "mediaType": OCI_IMAGE_MEDIA_TYPE,
            "config": config,
            "layers": [layer],
            "annotations": self.annotations,
        });
        if let Some(artifact_type) = self.artifact_type {
            manifest["artifactType"] = artifact_type.into();
        }
        let manifest = manifest.to_string();
        let digest = Digest::of_hex(&hash::sha256(&manifest));
        if !keys.is_empty() {
            registry.push_manifest(&digest.to_string(), &manifest).await?;
            cosign::sign(registry, &digest, keys).await?;
        }
        registry.push_manifest(&registry.version(), &manifest).await?;
        Ok(digest)
    }
}

/// Now, or just after the signed version that it replaces, whose publisher's clock may have been ahead.
async fn time_to_publish(registry: &mut Registry, keys: &[SigningKey]) -> Timestamp {
    let now = Timestamp::now();
    if keys.is_empty() {
        return now;
    }
    let Ok(replaced) = registry.find(&registry.version()).await else { return now };
    let Some(ahead) = replaced.published().filter(|time| *time >= now) else { return now };
    let public_keys = Vec::from_iter(keys.iter().map(SigningKey::public_key));
    match cosign::signers(registry, &replaced.digest, &public_keys).await {
        Ok(signers) if !signers.is_empty() => ahead.saturating_add(SignedDuration::from_secs(1)).unwrap_or(now),
        _ => now,
    }
}

impl Found {
    pub fn published(&self) -> Option<Timestamp> {
        self.annotation(CREATED)?.parse().ok()
    }

    /// Its only layer, if that has this type.
    pub fn layer(&self, media_type: &str) -> Option<&OciDescriptor> {
        match &self.manifest.layers[..] {
            [layer] if layer.media_type == media_type => Some(layer),
            _ => None,
        }
    }

    /// A mirror may put names in front of the repository's own.
    pub fn check_home(&self, registry: &Registry) -> Result<(), String> {
        match self.annotation(REPOSITORY) {
            Some(home) if !format!("/{}", registry.repository()).ends_with(&format!("/{home}")) => Err(format!(
                "it was published as `{}`, and is not this one. Publish it under this name",
                text::one_line(home, 200)
            )),
            _ => Ok(()),
        }
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.manifest.annotations.as_ref()?.get(key).map(String::as_str)
    }
}
