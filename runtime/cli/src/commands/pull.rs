//! `tenter pull`

use crate::commands::compile;
use crate::print::{self, WARN, plain, say, styled};
use crate::process::executor::block_on;
use crate::workspace::Workspace;
use anyhow::Result;
use indicatif::ProgressBar;
use std::process::ExitCode;
use tenter_core::config::{Digest, Source};
use tenter_host::internals::Subscription;
use tenter_host::internals::packs::KeptVersion;
use tenter_manage::packs::{self, Asks, Update, Updated, Wants};
use tenter_manage::sharing::{self, Fetched};

pub fn run() -> Result<ExitCode> {
    let workspace = Workspace::here()?;
    // One broken file must not keep another's packs from their updates.
    let all_came = fetch_all(&workspace, &Wants::all(&workspace.policy));
    workspace.policy.require_whole()?;
    if !all_came || !compile::compile_all(&Workspace::here()?)? {
        return Ok(ExitCode::FAILURE);
    }
    say!("Every pack and pinned component is here.");
    Ok(ExitCode::SUCCESS)
}

/// A failure is shown, and does not stop the others. Returns whether there was none.
pub fn fetch_all(workspace: &Workspace, wants: &Wants) -> bool {
    let folders = workspace.runtime.folders();
    let subscriptions = wants.subscriptions.iter().map(|subscription| {
        show(subscription, &update(workspace, subscription, None)?);
        Ok(())
    });
    let components = wants.components.iter().map(|entry| {
        if block_on(Fetched::kept(entry, folders))?.is_none() {
            fetch(entry.hook.source.remote().unwrap_or_default(), entry.hook.digest.as_ref())?.keep(folders)?;
            say!("Fetched `{}`.", entry.hook.name);
        }
        Ok(())
    });
    subscriptions.chain(components).filter_map(Result::err).inspect(print::error).count() == 0
}

pub fn update(workspace: &Workspace, subscription: &Subscription, approved: Option<&Digest>) -> Result<Updated> {
    let bar = print::transfer(format!("Checking {}", subscription.reference));
    let progress = |done, total| advance(&bar, done, total);
    let Workspace { policy, runtime } = workspace;
    let is_trusted = packs::is_trusted(subscription, policy, &runtime.trust().approvals(policy)?);
    Ok(block_on(Update { subscription, runtime, approved, is_trusted, progress: &progress }.run())??)
}

pub fn show(subscription: &Subscription, updated: &Updated) {
    let name = &subscription.name;
    match updated {
        Updated::Unchanged(version) => say!("`{name}` is up to date: {}.", in_words(version)),
        Updated::Changed(version) => say!("`{name}` is now {}.", in_words(version)),
        Updated::NotOurs(version) => {
            say!("`{name}` is {}. An administrator's `tenter pull` updates it.", in_words(version))
        }
        Updated::Waiting { digest, more } => {
            say!("`{name}` has a new version, {digest}, which waits for `tenter hooks update`:");
            show_more(more);
        }
    }
}

pub fn show_more(more: &[Asks]) {
    for Asks { hook, powers } in more {
        for power in powers {
            say!("  {}", styled(WARN, plain(&format!("+ `{hook}` asks to {power}."))));
        }
    }
}

fn in_words(version: &KeptVersion) -> String {
    let time = version.published.map(|time| format!(", of {time:.0}"));
    format!("{}{}", version.digest, time.unwrap_or_default())
}

/// `place` is an address or a file. Shows progress where there is a download.
pub fn fetch(place: &str, pin: Option<&Digest>) -> Result<Fetched> {
    let bar = Source::is_remote(place).then(|| print::transfer(format!("Fetching {place}")));
    let progress = |done, total| {
        if let Some(bar) = &bar {
            advance(bar, done, total);
        }
    };
    Ok(block_on(sharing::fetch(place, pin, &progress))??)
}

pub fn advance(bar: &ProgressBar, done: u64, total: Option<u64>) {
    bar.set_length(total.unwrap_or(done));
    bar.set_position(done);
}
