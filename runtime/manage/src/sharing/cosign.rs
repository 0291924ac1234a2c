//! Signatures in a registry, as cosign keeps them. No transparency log or other service is asked.
//!
//! cosign 2 puts a signed note under a tag, and cosign 3 attaches a Sigstore bundle. Both are read. The first is
//! written, since both versions verify it.

use super::download::MAX_DOCUMENT_BYTES;
use super::keys::{self, SigningKey};
use super::registry::Registry;
use base64::prelude::{BASE64_STANDARD, Engine};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciManifest};
use serde_json::{Value, json};
use tenter_core::config::Digest;

const NOTE_TYPE: &str = "application/vnd.dev.cosign.simplesigning.v1+json";
const NOTE_KIND: &str = "cosign container image signature";
const SIGNATURE: &str = "dev.cosignproject.cosign/signature";
const CONFIG_TYPE: &str = "application/vnd.oci.image.config.v1+json";
const BUNDLE_TYPE: &str = "application/vnd.dev.sigstore.bundle";
const STATEMENT_TYPE: &str = "application/vnd.in-toto+json";
/// Any other statement, such as a scanner's, does not say that the artifact may be used.
const SIGNING_PREDICATE: &str = "https://sigstore.dev/cosign/sign/v1";
/// How many signatures of each form are looked at.
const MAX_SIGNATURES: usize = 100;

/// A signature over something that names the artifact.
struct Signed {
    message: Vec<u8>,
    signature: Vec<u8>,
}

pub async fn sign(registry: &mut Registry, digest: &Digest, keys: &[SigningKey]) -> Result<(), String> {
    let identity = json!({ "docker-reference": format!("{}/{}", registry.host(), registry.repository()) });
    let critical = json!({ "identity": identity, "image": { "docker-manifest-digest": digest }, "type": NOTE_KIND });
    let note = json!({ "critical": critical, "optional": null }).to_string();
    let blob = registry.push_blob(NOTE_TYPE, note.clone().into()).await?;
    let mut layers = Vec::new();
    for key in keys {
        let mut layer = blob.clone();
        layer["annotations"] = json!({ SIGNATURE: BASE64_STANDARD.encode(key.sign(note.as_bytes())?) });
        layers.push(layer);
    }
    let rootfs = json!({ "type": "layers", "diff_ids": vec![&blob["digest"]; layers.len()] });
    let config = json!({ "architecture": "", "os": "", "rootfs": rootfs, "config": {} });
    let config = registry.push_blob(CONFIG_TYPE, config.to_string().into()).await?;
    let manifest = json!({ "schemaVersion": 2, "mediaType": OCI_IMAGE_MEDIA_TYPE, "config": config, "layers": layers });
    registry.push_manifest(&tag_for(digest), &manifest.to_string()).await
}

/// Those of `keys` that have signed the manifest with this digest.
pub async fn signers(registry: &mut Registry, digest: &Digest, keys: &[String]) -> Result<Vec<String>, String> {
    keys.iter().try_for_each(|key| keys::check_public(key))?;
    let signers_among = |all: &[Signed]| {
        let has_signed = |key: &&String| all.iter().any(|signed| keys::verify(key, &signed.message, &signed.signature));
        Vec::from_iter(keys.iter().filter(has_signed).cloned())
    };
    let mut all = Vec::new();
    // Trouble with one signature does not take another's word away.
    let mut looked = add_notes(registry, digest, &mut all).await;
    if signers_among(&all).len() < keys.len() {
        looked = looked.and(add_bundles(registry, digest, &mut all).await);
    }
    let signers = signers_among(&all);
    if signers.is_empty() { looked.map(|()| signers) } else { Ok(signers) }
}

fn tag_for(digest: &Digest) -> String {
    format!("sha256-{}.sig", digest.hex())
}

async fn add_notes(registry: &mut Registry, digest: &Digest, all: &mut Vec<Signed>) -> Result<(), String> {
    for layer in layers_of(registry, &tag_for(digest), NOTE_TYPE).await? {
        let Some(signature) = layer.annotations.as_ref().and_then(|all| decode(all.get(SIGNATURE)?)) else { continue };
        let message = registry.layer(&layer, MAX_DOCUMENT_BYTES, &|_, _| {}).await?;
        let note: Value = serde_json::from_slice(&message).unwrap_or_default();
        let critical = &note["critical"];
        if critical["type"] == NOTE_KIND && critical["image"]["docker-manifest-digest"] == digest.to_string() {
            all.push(Signed { message, signature });
        }
    }
    Ok(())
}

async fn add_bundles(registry: &mut Registry, digest: &Digest, all: &mut Vec<Signed>) -> Result<(), String> {
    for referrer in registry.referrers(digest).await?.iter().take(MAX_SIGNATURES) {
        if let Some(layer) = layers_of(registry, referrer, BUNDLE_TYPE).await?.first() {
            let bundle = registry.layer(layer, MAX_DOCUMENT_BYTES, &|_, _| {}).await?;
            all.extend(in_bundle(&bundle, digest));
        }
    }
    Ok(())
}

/// A bundle has one signature, over a DSSE envelope.
fn in_bundle(bundle: &[u8], digest: &Digest) -> Option<Signed> {
    let bundle: Value = serde_json::from_slice(bundle).ok()?;
    let envelope = &bundle["dsseEnvelope"];
    let payload = decode(envelope["payload"].as_str()?)?;
    let statement: Value = serde_json::from_slice(&payload).ok()?;
    let is_about_it =
        statement["subject"].as_array()?.iter().any(|subject| subject["digest"]["sha256"] == digest.hex());
    if !is_about_it || statement["predicateType"] != SIGNING_PREDICATE {
        return None;
    }
    let heading = format!("DSSEv1 {} {STATEMENT_TYPE} {} ", STATEMENT_TYPE.len(), payload.len());
    let signature = decode(envelope["signatures"][0]["sig"].as_str()?)?;
    Some(Signed { message: [heading.into_bytes(), payload].concat(), signature })
}

async fn layers_of(registry: &mut Registry, version: &str, media_type: &str) -> Result<Vec<OciDescriptor>, String> {
    let Some(OciManifest::Image(manifest)) = registry.manifest_if_any(version).await? else { return Ok(Vec::new()) };
    let layers = manifest.layers.into_iter().filter(|layer| layer.media_type.starts_with(media_type));
    Ok(layers.take(MAX_SIGNATURES).collect())
}

fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text).ok()
}
