//! From a component's file to native code, compiled once and kept.
//!
//! An entry is `KEY.cwasm`, sealed by `KEY.seal`, which records the file's identity as it was written. wasmtime runs an
//! entry without validating it, so one that has been touched since is compiled again and never loaded.

mod compile;
mod digests;

pub use compile::{Compiler, compile_worker};
pub(crate) use digests::MAX_FILE_BYTES;

use crate::files::{self, Durability};
use digests::{Digests, Identity};
use std::borrow::Cow;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::sync::OnceLock;
use std::time::Duration;
use tenter_builtins::Builtin;
use tenter_core::decide::Failure;
use tenter_core::paths;
use wasmtime::Engine;
use wasmtime::component::Component;

/// Beyond this the oldest entries go.
const MAX_CACHE_BYTES: u64 = 1 << 30;
/// How long a component that exhausted the compiler is not tried again.
const FAILURE_MEMORY: Duration = Duration::from_secs(300);

/// A component, pinned to the content that was looked at.
#[derive(Clone)]
pub(crate) enum Code {
    Builtin(&'static Builtin),
    File { path: String, digest: String },
}

impl Code {
    pub fn digest(&self) -> &str {
        match self {
            Self::Builtin(builtin) => builtin.digest,
            Self::File { digest, .. } => digest,
        }
    }

    pub fn bytes(&self) -> Result<Cow<'static, [u8]>, Failure> {
        let (path, digest) = match self {
            Self::Builtin(builtin) => return Ok(builtin.component.into()),
            Self::File { path, digest } => (path, digest),
        };
        let (bytes, _) = files::read(path, MAX_FILE_BYTES).map_err(|error| unreadable(path, &error))?;
        if files::sha256(&bytes) != *digest {
            return Err(Failure::new(format!("changed on disk while it was being loaded ({path})"), "Try again"));
        }
        Ok(bytes.into())
    }
}

fn unreadable(path: &str, error: &io::Error) -> Failure {
    Failure::new(format!("could not be read from {path}: {error}"), "Build it, or correct the path")
}

pub(crate) struct Cache {
    configured: Option<String>,
    /// The folder, once it is known to be private.
    folder: OnceLock<Option<String>>,
    engine_key: OnceLock<u64>,
    digests: Digests,
    compiler: Compiler,
}

impl Cache {
    pub fn new(folder: Option<String>, compiler: Compiler) -> Self {
        Self {
            configured: folder,
            folder: OnceLock::new(),
            engine_key: OnceLock::new(),
            digests: Digests::default(),
            compiler,
        }
    }

    pub fn digest(&self, path: &str) -> io::Result<String> {
        self.digests.of(path, self.folder())
    }

    pub fn pin(&self, path: String) -> Result<Code, Failure> {
        Ok(Code::File { digest: self.digest(&path).map_err(|error| unreadable(&path, &error))?, path })
    }

    pub fn load(&self, engine: &Engine, code: &Code) -> Option<Component> {
        load_entry(engine, &self.entry(engine, code)?)
    }

    /// Of parallel callers one compiles and the others wait. With no usable folder, each compiles for itself.
    pub async fn compile(&self, engine: &Engine, code: &Code) -> Result<Component, Failure> {
        let bytes = code.bytes()?;
        crate::sandbox::check_header(&bytes)?;
        let mut slot = None;
        if let Some(entry) = self.entry(engine, code)
            && let Ok(file) = File::create(format!("{entry}.lock"))
            && let Ok(lock) = files::lock(file).await
        {
            if let Some(component) = load_entry(engine, &entry) {
                return Ok(component);
            }
            if files::age(fs::metadata(format!("{entry}.failed"))).is_some_and(|age| age < FAILURE_MEMORY) {
                return Err(compile::exhausted());
            }
            slot = Some((entry, lock));
        }
        let entry = slot.as_ref().map(|(entry, _)| entry.clone());
        match self.compiler.compile(engine, bytes, slot).await? {
            Some(artifact) => load_artifact(engine, &artifact),
            None => entry.and_then(|entry| load_entry(engine, &entry)),
        }
        .ok_or_else(|| {
            Failure::new(
                "was compiled, but the result does not load",
                "Check that tenter's cache is on a disk that allows running programs",
            )
        })
    }

    fn folder(&self) -> Option<&str> {
        self.folder
            .get_or_init(|| self.configured.clone().filter(|folder| files::private_folder(folder).is_ok()))
            .as_deref()
    }

    fn entry(&self, engine: &Engine, code: &Code) -> Option<String> {
        let engine_key = self.engine_key.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            engine.precompile_compatibility_hash().hash(&mut hasher);
            hasher.finish()
        });
        Some(paths::join(self.folder()?, &format!("{}-{engine_key:016x}", code.digest())))
    }
}

#[allow(unsafe_code)]
fn load_entry(engine: &Engine, entry: &str) -> Option<Component> {
    let seal = digests::read_note(&format!("{entry}.seal"))?;
    let path = format!("{entry}.cwasm");
    (Identity::of(&fs::metadata(&path).ok()?).text() == seal).then_some(())?;
    // SAFETY: the file is in a folder that only this user can enter, and its seal shows it to be as `store_entry` wrote
    // it. Entries are replaced by renaming, so the mapping never changes under us.
    let component = unsafe { Component::deserialize_file(engine, path) }.ok()?;
    let image = component.image_range();
    crate::os::advise_huge_pages(image.start.addr(), image.end.addr() - image.start.addr());
    Some(component)
}

#[allow(unsafe_code)]
fn load_artifact(engine: &Engine, artifact: &[u8]) -> Option<Component> {
    // SAFETY: the bytes come straight from our own compiler, which reported success.
    unsafe { Component::deserialize(engine, artifact) }.ok()
}

/// The caller holds the entry's lock.
fn store_entry(entry: &str, artifact: &[u8]) -> io::Result<()> {
    files::evict(paths::split(entry).0, MAX_CACHE_BYTES);
    let path = format!("{entry}.cwasm");
    // Whatever else has taken these names is damage too.
    let _ = (fs::remove_dir_all(&path), fs::remove_dir_all(format!("{entry}.seal")));
    files::replace(&path, artifact, 0o600, Durability::Disk)?;
    digests::write_note(&format!("{entry}.seal"), &Identity::of(&fs::metadata(&path)?).text())
}
