//! What a component is and asks for, read from its bytes without compiling or running it.

use crate::Error;
use serde::Serialize;
use tenter_core::decide::Failure;
use tenter_core::{Manifest, text};
use tenter_host::internals::cache::MAX_FILE_BYTES;
use tenter_host::internals::code::check_header;
use tenter_host::internals::{files, hash, linker};
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{Import, Parser, Payload};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A component for the world `hook`.
    Hook,
    /// A WASI 0.2 program.
    Command,
    /// A WASI 0.1 program.
    Module,
}

#[derive(Debug, Serialize)]
pub struct Inspection {
    pub bytes: usize,
    pub sha256: String,
    pub kind: Kind,
    pub manifest: Option<Manifest>,
    pub imports: Vec<String>,
    pub exports: Vec<String>,
    /// Why this tenter cannot run it, or cannot read its manifest.
    pub problems: Vec<String>,
}

impl Inspection {
    /// `target` is a file, or the name of a bundled hook.
    pub fn of(target: &str) -> Result<Self, Error> {
        let path = files::absolute_text(target);
        let inspection = match tenter_builtins::find(target) {
            Some(builtin) if !files::is_file(&path) => Self::of_bytes(builtin.component),
            _ => {
                let (bytes, _) = files::read(&path, MAX_FILE_BYTES).map_err(Error::file("read", target))?;
                Self::of_bytes(&bytes)
            }
        };
        inspection.map_err(|failure| Error::NotAComponent { place: target.into(), failure })
    }

    /// An error unless this tenter can run it. `place` is for messages.
    pub(crate) fn of_usable(bytes: &[u8], place: &str) -> Result<Self, Error> {
        let found = Self::of_bytes(bytes).map_err(|failure| Error::NotAComponent { place: place.into(), failure })?;
        if !found.problems.is_empty() {
            return Err(Error::UnusableComponent { place: place.into(), problems: found.problems });
        }
        Ok(found)
    }

    pub fn of_bytes(bytes: &[u8]) -> Result<Self, Failure> {
        check_header(bytes)?;
        let mut found = Self {
            bytes: bytes.len(),
            sha256: hash::sha256(bytes),
            kind: if Parser::is_core_wasm(bytes) { Kind::Module } else { Kind::Hook },
            manifest: None,
            imports: Vec::new(),
            exports: Vec::new(),
            problems: Vec::new(),
        };
        found.read(bytes).map_err(|error| {
            Failure::new(format!("is not a valid component: {error}"), "Build or download it again")
        })?;
        if found.kind == Kind::Module {
            found.note(linker::check_module_exports(found.exports.iter().map(String::as_str)));
            return Ok(found);
        }
        match linker::check_exports(found.exports.iter().map(String::as_str)).map(linker::is_command) {
            Ok(true) => found.kind = Kind::Command,
            other => found.note(other),
        }
        for import in found.imports.clone() {
            found.note(linker::position(&import));
        }
        Ok(found)
    }

    fn note<T>(&mut self, checked: Result<T, Failure>) {
        if let Err(failure) = checked {
            self.problems.push(format!("It {failure}."));
        }
    }

    /// `bytes` with a manifest in them, unless they have one. A module's custom section is written as a component's is.
    pub fn with_manifest(mut bytes: Vec<u8>, manifest: &str) -> Vec<u8> {
        if Self::of_bytes(&bytes).is_ok_and(|found| found.manifest.is_none()) {
            CustomSection { name: Manifest::SECTION.into(), data: manifest.as_bytes().into() }
                .append_to_component(&mut bytes);
        }
        bytes
    }

    fn read(&mut self, bytes: &[u8]) -> wasmparser::Result<()> {
        let mut depth = 0;
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::Version { .. } => depth += 1,
                Payload::End(_) => depth -= 1,
                Payload::ComponentImportSection(imports) if depth == 1 => {
                    for import in imports {
                        self.imports.push(text::one_line(import?.name.name, 200));
                    }
                }
                Payload::ComponentExportSection(exports) if depth == 1 => {
                    for export in exports {
                        self.exports.push(text::one_line(export?.name.name, 200));
                    }
                }
                Payload::ImportSection(imports) if depth == 1 => {
                    for import in imports.into_imports() {
                        let Import { module, name, .. } = import?;
                        self.imports.push(text::one_line(&format!("{module}.{name}"), 200));
                        self.note(linker::check_module_import(module, name));
                    }
                }
                Payload::ExportSection(exports) if depth == 1 => {
                    for export in exports {
                        self.exports.push(text::one_line(export?.name, 200));
                    }
                }
                Payload::CustomSection(section) if section.name() == Manifest::SECTION => {
                    match Manifest::parse(Manifest::FILE, &String::from_utf8_lossy(section.data())) {
                        Ok(manifest) => self.manifest = Some(manifest),
                        Err(error) => self.problems.push(format!("Its manifest does not load: {error}")),
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
