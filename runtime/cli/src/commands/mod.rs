//! One module for each command: its arguments, and what it prints.

pub mod compile;
pub mod hook;
pub mod hooks;
pub mod inspect;
pub mod log;
pub mod trust;
