//! What `tenter-manage` and the `tenter` command need beyond an embedder. Any of it may change in any release.

pub use crate::dispatch::self_protection::OWN_FILE;
pub use crate::platform::{account, files, group, links, os, process};
pub use crate::policy::subscription::{self, Subscription};
pub use crate::policy::{OwnCall, Roots, agent_files, builtin_names, find_hooks, hook_files, plugins, script_file};
pub use crate::run::python::PythonNeeds;
pub use crate::run::wasm::engine::engine_config;
pub use crate::run::wasm::loader::Loading;
pub use crate::run::wasm::{address_space, code, linker};
pub use crate::store::trust::{Approved, TrustStore};
pub use crate::store::{allowances, cache, hash, journal, json, packs, recordings, state};
pub use crate::world::programs::{Job, can_supervise};
pub use crate::world::real::http::{choose_tls_provider, with_causes};
pub use crate::world::simulated::SimulatedWorld;
