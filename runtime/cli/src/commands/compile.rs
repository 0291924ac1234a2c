//! `tenter compile`, which other commands also end with.

use crate::print;
use crate::session::{self, Session};
use anyhow::Result;
use std::process::ExitCode;

pub fn run() -> Result<ExitCode> {
    Ok(if ahead(&Session::here()?)? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Compiles every component that may run and is not ready. Returns whether all of them load.
pub fn ahead(Session { policy, runtime }: &Session) -> Result<bool> {
    let mut all_load = true;
    for entry in runtime.unprepared(policy)? {
        let spinner = print::spinner(format!("Compiling {}", entry.hook.name));
        let prepared = session::block_on(runtime.prepare(&entry))?;
        drop(spinner);
        if let Err(failure) = prepared {
            print::warning(format!("`{}` {failure} ({}).", entry.hook.name, entry.hook.place()));
            all_load = false;
        }
    }
    Ok(all_load)
}
