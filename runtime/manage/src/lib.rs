//! What a person does with tenter between events. The `tenter` command and its page both call this.
//!
//! None of it is needed to answer an event, so an embedder of `tenter-host` does not compile it.

pub mod adopt;
pub mod cases;
pub mod denials;
pub mod doctor;
pub mod edit;
mod error;
pub mod export;
pub mod grant;
pub mod inspect;
pub mod install;
pub mod listing;
pub mod packs;
pub mod replay;
pub mod report;
pub mod sharing;
mod simulation;
pub mod turns;
pub mod uninstall;

pub use error::Error;
