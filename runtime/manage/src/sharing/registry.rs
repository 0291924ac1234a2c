//! One repository of an OCI registry: its manifests and blobs, each checked against its digest.
//!
//! oci-client's own client follows a registry to plain HTTP, with the user's password, so only its types are used.

use super::transport::{self, Credentials, Request};
use super::{Progress, download, login};
use bytes::Bytes;
use oci_client::Reference;
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageIndex, OciImageManifest, OciManifest};
use reqwest::{Method, Response, StatusCode, Url};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha512};
use tenter_core::config::{Digest, OCI_SCHEME, is_loopback};
use tenter_core::text;
use tenter_host::internals::hash;

const BLOB_TYPE: &str = "application/octet-stream";
const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";

pub struct Registry {
    image: Reference,
    /// `/v2/NAME/` on its host.
    base: Url,
    /// What a token is asked for.
    scope: String,
    /// The user's own, from Docker.
    login: Option<Credentials>,
    /// What requests carry, once the registry has asked for something.
    sent: Option<Credentials>,
}

/// What a tag or a digest stands for.
pub struct Found {
    /// What is signed and pinned. It is that of the index, if there is one.
    pub digest: Digest,
    pub manifest: OciImageManifest,
}

impl Registry {
    pub fn to_pull(reference: &str) -> Result<Self, String> {
        Self::new(reference, "pull")
    }

    pub fn to_push(reference: &str) -> Result<Self, String> {
        Self::new(reference, "pull,push")
    }

    /// `reference` may start with `oci://`.
    fn new(reference: &str, actions: &str) -> Result<Self, String> {
        let invalid = |error: &dyn std::fmt::Display| format!("{error}; a reference is REGISTRY/NAME:TAG");
        let image: Reference = reference.trim_start_matches(OCI_SCHEME).parse().map_err(|error| invalid(&error))?;
        let host = image.resolve_registry();
        let base = |scheme| Url::parse(&format!("{scheme}://{host}/v2/{}/", image.repository()));
        let is_local = base("http").is_ok_and(|url| is_loopback(&url));
        Ok(Self {
            base: base(if is_local { "http" } else { "https" }).map_err(|error| invalid(&error))?,
            scope: format!("repository:{}:{actions}", image.repository()),
            login: login::docker_credentials(host)?,
            sent: None,
            image,
        })
    }

    pub fn host(&self) -> &str {
        self.image.registry()
    }

    pub fn repository(&self) -> &str {
        self.image.repository()
    }

    /// The digest or the tag in the reference.
    pub fn version(&self) -> String {
        self.image.digest().or(self.image.tag()).unwrap_or("latest").into()
    }

    /// Through an index, if `version` names one.
    pub async fn find(&mut self, version: &str) -> Result<Found, String> {
        let response = self.send(self.manifest_request(version)).await?;
        let (digest, mut manifest) = read_manifest(response, version).await?;
        if let OciManifest::ImageIndex(index) = &manifest
            && let Some(chosen) = choose_from(index)
        {
            let response = self.send(self.manifest_request(&chosen)).await?;
            (_, manifest) = read_manifest(response, &chosen).await?;
        }
        match manifest {
            OciManifest::Image(manifest) => Ok(Found { digest, manifest }),
            OciManifest::ImageIndex(_) => Err("it is an index with nothing for WebAssembly".into()),
        }
    }

    /// `None` if the registry does not have it.
    pub async fn manifest_if_any(&mut self, version: &str) -> Result<Option<OciManifest>, String> {
        let response = self.send_for_any_answer(self.manifest_request(version)).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        Ok(Some(read_manifest(self.successful(response).await?, version).await?.1))
    }

    /// The digests of the manifests that are about this one.
    pub async fn referrers(&mut self, digest: &Digest) -> Result<Vec<String>, String> {
        let request = Request { media_type: MANIFEST_TYPES, ..Request::get(self.url(&format!("referrers/{digest}"))) };
        let response = self.send_for_any_answer(request).await?;
        let index = if response.status().is_success() {
            serde_json::from_slice(&download::document(response).await?).ok()
        } else {
            // Where a registry keeps no such list, clients keep one under this tag.
            self.manifest_if_any(&format!("sha256-{}", digest.hex())).await?
        };
        let Some(OciManifest::ImageIndex(index)) = index else { return Ok(Vec::new()) };
        Ok(index.manifests.into_iter().map(|entry| entry.digest).collect())
    }

    /// One that says that it is larger than `limit` is not asked for.
    pub async fn layer(
        &mut self,
        layer: &OciDescriptor,
        limit: u64,
        progress: Progress<'_>,
    ) -> Result<Vec<u8>, String> {
        if u64::try_from(layer.size).is_ok_and(|size| size > limit) {
            return Err(download::too_large(limit));
        }
        self.blob(&layer.digest, limit, progress).await
    }

    pub async fn blob(&mut self, digest: &str, limit: u64, progress: Progress<'_>) -> Result<Vec<u8>, String> {
        let response = self.send(Request::get(self.url(&format!("blobs/{digest}")))).await?;
        let bytes = download::at_most(limit, response, progress).await?;
        verify(&bytes, digest)?;
        Ok(bytes)
    }

    /// Returns its descriptor.
    pub async fn push_blob(&mut self, media_type: &str, bytes: Bytes) -> Result<Value, String> {
        let digest = format!("sha256:{}", hash::sha256(&bytes));
        let descriptor = json!({ "mediaType": media_type, "digest": digest, "size": bytes.len() });
        let start = Request {
            method: Method::POST,
            url: self.url("blobs/uploads/"),
            media_type: BLOB_TYPE,
            body: Some(Bytes::new()),
        };
        let mut url = transport::location(&self.send(start).await?)?;
        url.query_pairs_mut().append_pair("digest", &digest);
        self.send(Request { method: Method::PUT, url, media_type: BLOB_TYPE, body: Some(bytes) }).await?;
        Ok(descriptor)
    }

    pub async fn push_manifest(&mut self, version: &str, manifest: &str) -> Result<(), String> {
        let url = self.url(&format!("manifests/{version}"));
        let body = Some(manifest.to_owned().into());
        self.send(Request { method: Method::PUT, url, media_type: OCI_IMAGE_MEDIA_TYPE, body }).await.map(drop)
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path()));
        url
    }

    fn manifest_request(&self, version: &str) -> Request {
        Request { media_type: MANIFEST_TYPES, ..Request::get(self.url(&format!("manifests/{version}"))) }
    }

    /// Any answer but a success is an error.
    async fn send(&mut self, request: Request) -> Result<Response, String> {
        let response = self.send_for_any_answer(request).await?;
        self.successful(response).await
    }

    /// Logs in if the registry asks for it.
    async fn send_for_any_answer(&mut self, mut request: Request) -> Result<Response, String> {
        let mut response = request.send(self.sent.as_ref().map(|sent| (&self.base, sent))).await?;
        if self.wants_tls(&response).await {
            let _ = (self.base.set_scheme("https"), request.url.set_scheme("https"));
            response = request.send(None).await?;
        }
        let at_root = self.refusal_at_root(&response).await;
        let refusal = at_root.as_ref().unwrap_or(&response);
        // A server that the registry has only pointed to does not get to ask for its password.
        if refusal.status() == StatusCode::UNAUTHORIZED && refusal.url().origin() == self.base.origin() {
            self.sent = login::answer(refusal, self.login.as_ref(), &self.scope).await?;
            if let Some(sent) = &self.sent {
                response = request.send(Some((&self.base, sent))).await?;
            }
        }
        Ok(response)
    }

    /// A registry on this machine that speaks TLS takes every plain request for a bad one.
    async fn wants_tls(&self, response: &Response) -> bool {
        let is_bad = |response: &Response| response.status() == StatusCode::BAD_REQUEST;
        self.base.scheme() == "http" && is_bad(response) && self.ask_root().await.as_ref().is_some_and(is_bad)
    }

    /// Some registries hide what is private behind a 403 or 404, and ask for a login only at `/v2/`.
    async fn refusal_at_root(&self, response: &Response) -> Option<Response> {
        if self.sent.is_some() || !matches!(response.status(), StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) {
            return None;
        }
        self.ask_root().await
    }

    async fn ask_root(&self) -> Option<Response> {
        Request::get(self.base.join("/v2/").ok()?).send(None).await.ok()
    }

    async fn successful(&self, response: Response) -> Result<Response, String> {
        match response.status() {
            status if status.is_success() => Ok(response),
            StatusCode::UNAUTHORIZED => {
                Err(format!("the registry did not let you in. Run `docker login {}`", self.image.registry()))
            }
            status => {
                let body = download::document(response).await.unwrap_or_default();
                let body: Value = serde_json::from_slice(&body).unwrap_or_default();
                let message = body["errors"][0]["message"].as_str().map(|message| format!(": {message}"));
                Err(text::one_line(&format!("the registry answered {status}{}", message.unwrap_or_default()), 400))
            }
        }
    }
}

async fn read_manifest(response: Response, version: &str) -> Result<(Digest, OciManifest), String> {
    let bytes = download::document(response).await?;
    // No tag has a colon in it.
    if version.contains(':') {
        verify(&bytes, version)?;
    }
    let manifest = serde_json::from_slice(&bytes).map_err(|_| "the registry's answer is not a manifest")?;
    Ok((Digest::of_hex(&hash::sha256(&bytes)), manifest))
}

fn choose_from(index: &OciImageIndex) -> Option<String> {
    let for_wasm = index
        .manifests
        .iter()
        .find(|entry| entry.platform.as_ref().is_some_and(|platform| platform.architecture.to_string() == "wasm"));
    let digest = for_wasm.map(|entry| entry.digest.clone());
    digest.or_else(|| oci_client::client::current_platform_resolver(&index.manifests))
}

fn verify(bytes: &[u8], digest: &str) -> Result<(), String> {
    let matches = match digest.split_once(':') {
        Some(("sha256", expected)) => hash::sha256(bytes) == expected,
        Some(("sha512", expected)) => hex::encode(Sha512::digest(bytes)) == expected,
        _ => false,
    };
    if matches { Ok(()) } else { Err(format!("the registry sent other bytes than {}", text::one_line(digest, 140))) }
}
