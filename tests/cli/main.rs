//! The real `tenter` binary, run on scratch folders with guests built from source. `make test` builds those first.

mod support;

mod builtins;
mod cache;
mod claude;
mod config;
mod crashes;
mod deciding;
mod embedding;
mod files;
mod http;
mod inspect;
mod journal;
mod limits;
mod programs;
mod self_protection;
mod state;
mod trust;
