//! One module for each command: its arguments, and what it prints.

pub mod compile;
pub mod doctor;
pub mod hook;
pub mod hooks;
pub mod init;
pub mod inspect;
pub mod install;
pub mod log;
pub mod mcp;
pub mod trust;
pub mod wrap;
