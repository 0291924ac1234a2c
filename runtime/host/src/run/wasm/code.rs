//! The code that an entry names, pinned to the content that was looked at.

use crate::platform::files;
use crate::policy::Entry;
use crate::policy::script::Language;
use crate::run::python;
use crate::store::cache::{Cache, MAX_FILE_BYTES};
use crate::store::folders::Folders;
use crate::store::hash;
use std::borrow::Cow;
use std::io;
use tenter_builtins::Builtin;
use tenter_core::config::Source;
use tenter_core::decide::Failure;
use tenter_core::paths::AbsolutePath;
use tenter_core::text_file;
use wasmparser::Parser;

const MAX_SCRIPT_BYTES: u64 = 4 << 20;

/// The source of a `js` hook, which the bundled JavaScript engine runs.
pub struct ScriptText {
    pub text: String,
    /// Of its file.
    pub digest: String,
}

impl ScriptText {
    /// `None` for any other kind of hook.
    pub fn of_entry(entry: &Entry, folders: &Folders) -> Result<Option<Self>, Failure> {
        if !entry.hook.source.is_script() {
            return Ok(None);
        }
        let Some(path) = entry.code_file(folders.home.as_deref()) else { return Ok(None) };
        let (bytes, _) = files::read(&path, MAX_SCRIPT_BYTES)
            .map_err(|error| Failure::new(format!("could not be read from {path}: {error}"), "Correct the path"))?;
        let text =
            str::from_utf8(&bytes).map_err(|_| Failure::new(format!("is not UTF-8 ({path})"), "Save it as UTF-8"))?;
        Ok(Some(Self { text: text_file::without_bom(text).into(), digest: hash::sha256(&bytes) }))
    }
}

/// A component.
#[derive(Clone)]
pub enum Code {
    Builtin(&'static Builtin),
    File { path: AbsolutePath, digest: String },
}

impl Code {
    pub fn of_entry(entry: &Entry, folders: &Folders, cache: &Cache) -> Result<Self, Failure> {
        match &entry.hook.source {
            Source::Builtin(name) => {
                Ok(Self::Builtin(tenter_builtins::find(name).expect("checked when the config was loaded")))
            }
            Source::Js(_) => Ok(Self::Builtin(&tenter_builtins::JAVASCRIPT)),
            source if source.wasm().is_some() => Self::of_wasm_entry(entry, folders, cache),
            _ => Err(Failure::in_hook("is a script, and no component")),
        }
    }

    /// The component that runs unmodified scripts in this language.
    pub fn of_interpreter(language: Language, cache: &Cache) -> Result<Self, Failure> {
        match language {
            Language::Python => {
                let built = cache.python().and_then(|python| Self::of_file(python.interpreter(), cache).ok());
                built.ok_or_else(|| python::not_ready("the Python interpreter has not been built"))
            }

            Language::Node => Ok(Self::Builtin(&tenter_builtins::NODE)),
        }
    }

    pub fn of_file(path: AbsolutePath, cache: &Cache) -> Result<Self, Failure> {
        let digest = cache.digest(&path).map_err(|error| unreadable(&path, &error))?;
        Ok(Self::File { path, digest })
    }

    /// An entry's own file, or the fetched one, held to the entry's digest.
    fn of_wasm_entry(entry: &Entry, folders: &Folders, cache: &Cache) -> Result<Self, Failure> {
        let own_file = entry.code_file(folders.home.as_deref());
        let not_fetched = || {
            Failure::new(
                "has not been fetched, or its copy is damaged",
                "Run `tenter pull`, which says why if it cannot be",
            )
        };
        let Some(pinned) = &entry.hook.digest else {
            return Self::of_file(own_file.ok_or_else(not_fetched)?, cache);
        };
        if let Some(file) = own_file {
            let code = Self::of_file(file, cache)?;
            if code.digest() != pinned.hex() {
                let remedy = "If it was meant to change, run `tenter hooks update`";
                return Err(Failure::new("does not match its `digest`", remedy));
            }
            return Ok(code);
        }
        match folders.component_file(pinned).map(|file| Self::of_file(file, cache)) {
            Some(Ok(code)) if code.digest() == pinned.hex() => Ok(code),
            _ => Err(not_fetched()),
        }
    }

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
        if hash::sha256(&bytes) != *digest {
            return Err(Failure::new(format!("changed on disk while it was being loaded ({path})"), "Try again"));
        }
        Ok(bytes.into())
    }
}

fn unreadable(path: &str, error: &io::Error) -> Failure {
    Failure::new(format!("could not be read from {path}: {error}"), "Build it, or correct the path")
}

/// Names the usual mistakes before a compiler is started.
pub fn check_header(bytes: &[u8]) -> Result<(), Failure> {
    if Parser::is_component(bytes) || Parser::is_core_wasm(bytes) {
        Ok(())
    } else if wasmtime::Engine::detect_precompiled(bytes).is_some() {
        Err(Failure::new(
            "is precompiled native code, which tenter never loads",
            "Use the .wasm component that it came from",
        ))
    } else {
        Err(Failure::new("is not a WebAssembly component or module", "Name the .wasm file that `tenter build` makes"))
    }
}
