//! The hooks that ship with tenter: ordinary components, sandboxed like any other.
//!
//! Their sources are the crates beside this one. `make builtins` rebuilds `dist/` from them.

pub struct Builtin {
    pub name: &'static str,
    /// The SHA-256 of `component`.
    pub digest: &'static str,
    pub component: &'static [u8],
}

pub static ALL: &[Builtin] = include!(concat!(env!("OUT_DIR"), "/hooks.rs"));

/// The engine that runs `js` entries.
pub static JAVASCRIPT: Builtin = include!(concat!(env!("OUT_DIR"), "/engine.rs"));

pub fn find(name: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.name == name)
}
