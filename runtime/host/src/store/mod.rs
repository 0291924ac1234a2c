//! What tenter keeps on disk between events. Each format has a version, and every later release reads it.

pub mod allowances;
pub mod cache;
mod environment;
pub mod folders;
pub mod hash;
pub mod journal;
pub mod json;
pub mod packs;
pub mod recordings;
pub mod state;
pub mod trust;
