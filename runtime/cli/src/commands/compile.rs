//! `tenter compile`, which other commands also end with.

use crate::print;
use crate::session::{self, Session};
use anyhow::Result;
use std::process::ExitCode;
use tenter_core::decide::Failure;
use tenter_host::Entry;

pub fn run() -> Result<ExitCode> {
    Ok(if ahead(&Session::here()?)? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Compiles every component that may run and is not ready. Returns whether all of them load.
pub fn ahead(session: &Session) -> Result<bool> {
    let mut all_load = true;
    each(session, |entry, failure| {
        print::warning(format!("`{}` {failure} ({}).", entry.hook.name, entry.hook.place()));
        all_load = false;
    })?;
    Ok(all_load)
}

pub fn each(Session { policy, runtime }: &Session, mut on_failure: impl FnMut(&Entry, Failure)) -> Result<()> {
    for entry in runtime.unprepared(policy)? {
        let spinner = print::spinner(format!("Compiling {}", entry.hook.name));
        let prepared = session::block_on(runtime.prepare(&entry))?;
        drop(spinner);
        prepared.unwrap_or_else(|failure| on_failure(&entry, failure));
    }
    Ok(())
}
