//! OCI registries, in the CNCF's layout for Wasm artifacts: one config and one `application/wasm` layer.

use super::{CONNECT_TIME, Fetched, Progress, STALL_TIME, download};
use crate::Error;
use crate::capabilities::http::{choose_tls_provider, with_causes};
use docker_credential::{CredentialRetrievalError as NoCredential, DockerCredential};
use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use serde_json::json;
use tenter_core::config::Digest;

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";

struct Registry {
    client: Client,
    image: Reference,
    auth: RegistryAuth,
}

impl Registry {
    fn of(reference: &str) -> Result<Self, String> {
        let image: Reference =
            reference.parse().map_err(|error| format!("{error}; a reference is REGISTRY/NAME:TAG"))?;
        let host = image.resolve_registry();
        let is_local = format!("http://{host}").parse().is_ok_and(|url| download::is_loopback(&url));
        choose_tls_provider();
        let config = ClientConfig {
            protocol: if is_local { ClientProtocol::Http } else { ClientProtocol::Https },
            connect_timeout: Some(CONNECT_TIME),
            read_timeout: Some(STALL_TIME),
            user_agent: concat!("tenter/", env!("CARGO_PKG_VERSION")),
            ..ClientConfig::default()
        };
        let client = Client::try_from(config).map_err(|error| with_causes(&error))?;
        Ok(Self { client, auth: credentials(host)?, image })
    }

    fn explain(&self, error: OciDistributionError) -> String {
        let is_refusal = match &error {
            OciDistributionError::UnauthorizedError { .. } | OciDistributionError::AuthenticationFailure(_) => true,
            OciDistributionError::ServerError { code, .. } => *code == 401,
            OciDistributionError::RequestError(error) => error.status().is_some_and(|status| status == 401),
            OciDistributionError::RegistryError { envelope, .. } => {
                envelope.errors.iter().any(|error| error.code == oci_client::errors::OciErrorCode::Unauthorized)
            }
            _ => false,
        };
        match is_refusal {
            true => format!("the registry did not let you in. Run `docker login {}`", self.image.registry()),
            false => tenter_core::text::one_line(&with_causes(&error), 400),
        }
    }
}

fn credentials(host: &str) -> Result<RegistryAuth, String> {
    // Docker files its own hub under this name.
    let server = if host == "index.docker.io" { "https://index.docker.io/v1/" } else { host };
    match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => Ok(RegistryAuth::Basic(user, password)),
        // The user name that registries with identity tokens expect.
        Ok(DockerCredential::IdentityToken(token)) => {
            Ok(RegistryAuth::Basic("00000000-0000-0000-0000-000000000000".into(), token))
        }
        Err(NoCredential::CredentialDecodingError) => {
            Err(format!("your Docker credentials cannot be read. Run `docker login {host}`"))
        }
        // A helper also fails when it has nothing for this registry.
        Err(_) => Ok(RegistryAuth::Anonymous),
    }
}

pub async fn pull(reference: &str, pin: Option<&Digest>, progress: Progress<'_>) -> Result<Vec<u8>, String> {
    let registry = Registry::of(reference)?;
    let Registry { client, image, auth } = &registry;
    client.store_auth_if_needed(image.resolve_registry(), auth).await;
    let layer = match pin {
        Some(pin) => pin.to_string(),
        None => {
            let (manifest, _) =
                client.pull_image_manifest(image, auth).await.map_err(|error| registry.explain(error))?;
            match &manifest.layers[..] {
                [layer] if layer.media_type == LAYER_TYPE => layer.digest.clone(),
                _ => return Err(format!("it is not a Wasm artifact, which has one {LAYER_TYPE} layer")),
            }
        }
    };
    let blob = client.pull_blob_stream(image, layer.as_str()).await.map_err(|error| registry.explain(error))?;
    download::collect(blob.content_length, blob.stream, progress).await
}

/// Pushes a component to `reference`, which may start with `oci://`.
pub async fn publish(component: &Fetched, reference: &str) -> Result<(), Error> {
    let failed = |cause| Error::Invalid(format!("could not publish to {reference}: {cause}"));
    let registry = Registry::of(reference.trim_start_matches("oci://")).map_err(failed)?;
    let found = &component.inspection;
    let config = json!({
        "created": jiff::Timestamp::now(),
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [component.digest()],
        "component": { "imports": found.imports, "exports": found.exports },
    });
    let config = Config::new(config.to_string(), CONFIG_TYPE.into(), None);
    let layers = [ImageLayer::new(component.bytes.clone(), LAYER_TYPE.into(), None)];
    let annotations = found.manifest.as_ref().map(|manifest| {
        [("title", &manifest.name), ("version", &manifest.version), ("description", &manifest.description)]
            .map(|(key, value)| (format!("org.opencontainers.image.{key}"), value.clone()))
            .into()
    });
    let manifest = OciImageManifest {
        media_type: Some(OCI_IMAGE_MEDIA_TYPE.into()),
        ..OciImageManifest::build(&layers, &config, annotations)
    };
    let pushed = registry.client.push(&registry.image, &layers, config, &registry.auth, Some(manifest)).await;
    pushed.map(drop).map_err(|error| failed(registry.explain(error)))
}
