//! One module for each command: its arguments, and what it prints.

pub mod adopt;
pub mod allow;
pub mod background;
pub mod build;
pub mod compile;
pub mod doctor;
pub mod explain;
pub mod export;
pub mod grant;
pub mod hook;
pub mod hooks;
pub mod init;
pub mod inspect;
pub mod install;
mod lasting;
pub mod log;
pub mod manual;
pub mod mcp;
pub mod new;
pub mod publish;
pub mod pull;
pub mod replay;
pub mod report;
pub mod test;
pub mod trust;
pub mod uninstall;
pub mod wrap;
