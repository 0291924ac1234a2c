//! A look at a pack or a component in a registry, which keeps and runs nothing.

use super::contents::{Contents, PackFile};
use super::{Pack, archive};
use crate::Error;
use crate::inspect::Inspection;
use crate::sharing::registry::{Found, Registry};
use crate::sharing::{Progress, component, cosign};
use serde::Serialize;
use tenter_core::config::Digest;
use tenter_host::Runtime;
use tenter_host::internals::packs::COMPONENT_FILE;
use tenter_host::internals::subscription::Kind;

pub struct Published {
    pub version: Version,
    pub content: Remote,
}

#[derive(Serialize)]
pub struct Version {
    /// Of its manifest.
    pub digest: Digest,
    pub published: Option<jiff::Timestamp>,
    /// Whether one of the keys has signed it. `None` if none was given.
    pub signed: Option<bool>,
}

pub enum Remote {
    Pack(Contents, Box<Pack>),
    Component(Box<Inspection>),
}

impl Published {
    pub async fn at(
        reference: &str,
        keys: &[String],
        runtime: &Runtime,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let failed = |cause| Error::Fetch { place: reference.into(), cause };
        let mut registry = Registry::to_pull(reference).map_err(failed)?;
        let found = registry.find(&registry.version()).await.map_err(failed)?;
        let mut signed = None;
        if !keys.is_empty() {
            signed = Some(!cosign::signers(&mut registry, &found.digest, keys).await.map_err(failed)?.is_empty());
        }
        let content = if found.layer(component::LAYER_TYPE).is_some() {
            let bytes = component::download(&mut registry, &found, progress).await.map_err(failed)?;
            let inspection = Inspection::of_bytes(&bytes);
            Remote::Component(
                inspection.map_err(|failure| Error::NotAComponent { place: reference.into(), failure })?.into(),
            )
        } else {
            let contents = download(&mut registry, &found, Kind::Pack, progress).await.map_err(failed)?;
            let pack = Pack::of(&contents, runtime)?;
            Remote::Pack(contents, pack.into())
        };
        Ok(Self { version: Version { published: found.published(), digest: found.digest, signed }, content })
    }
}

/// A component comes as a pack of one file.
pub(super) async fn download(
    registry: &mut Registry,
    found: &Found,
    kind: Kind,
    progress: Progress<'_>,
) -> Result<Contents, String> {
    let contents = match kind {
        Kind::Pack => {
            let not_a_pack = "it is not a pack; publish its folder with `tenter publish`";
            let (layer, folder) = archive::layer_of(found).ok_or(not_a_pack)?;
            Contents::from_archive(&registry.layer(layer, archive::MAX_ARCHIVE_BYTES, progress).await?, folder)
        }
        Kind::Component => {
            let file = PackFile { bytes: component::download(registry, found, progress).await?, is_executable: false };
            let mut contents = Contents::default();
            contents.add(COMPONENT_FILE.into(), file).map(|()| contents)
        }
    };
    contents.map_err(|error| error.to_string())
}
