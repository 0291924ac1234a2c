//! `tenter hooks update`

use super::place::Place;
use crate::commands::{compile, pull};
use crate::print::{self, BOLD, WARN, plain, say, styled};
use crate::process::executor::block_on;
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use tenter_core::config::Grant;
use tenter_host::Entry;
use tenter_host::internals::Subscription;
use tenter_host::trust::TrustStatus;
use tenter_manage::edit;
use tenter_manage::sharing::Fetched;

#[derive(clap::Args)]
pub struct Args {
    /// [default: every hook and pack that has a digest or a key]
    name: Option<String>,
    /// Take it from here from now on, such as a newer tag
    #[arg(long, value_name = "PLACE", requires = "name")]
    wasm: Option<PathBuf>,
    /// Move the pins, and grant what is newly asked for, without asking
    #[arg(short, long)]
    yes: bool,
}

pub fn run(arguments: &Args) -> Result<()> {
    let workspace = Workspace::here()?;
    workspace.policy.require_whole()?;
    let is_meant = |entry: &Entry| arguments.name.as_ref().is_none_or(|name| *name == entry.hook.name);
    let pinned: Vec<_> =
        workspace.policy.entries().iter().filter(|entry| entry.hook.digest.is_some() && is_meant(entry)).collect();
    let pinned = Vec::from_iter(pinned.into_iter().filter(|entry| !entry.is_of_pack()));
    let is_named =
        |subscription: &&Arc<Subscription>| arguments.name.as_ref().is_none_or(|name| *name == subscription.name);
    let subscriptions = Vec::from_iter(workspace.policy.subscriptions().iter().filter(is_named));
    ensure!(
        !pinned.is_empty() || !subscriptions.is_empty(),
        "there is no such hook or pack with a `digest` or a `key` here; see `tenter hooks list`"
    );
    ensure!(
        arguments.wasm.is_none() || !pinned.is_empty(),
        "--wasm is for a hook with a `digest`; edit this entry by hand"
    );
    for subscription in subscriptions {
        super::update_pack::run(&workspace, subscription, arguments.yes)?;
    }
    for entry in pinned {
        update(&workspace, entry, arguments)?;
    }
    compile::compile_all(&Workspace::here()?)?;
    Ok(())
}

fn update(workspace: &Workspace, entry: &Entry, arguments: &Args) -> Result<()> {
    let hook = &entry.hook;
    let folders = workspace.runtime.folders();
    let editor = workspace.editor_of(entry)?;
    let new_place = arguments.wasm.as_deref().map(|place| Place::from_argument(workspace, place));
    let code_file = entry.code_file(folders.home.as_deref());
    let place = new_place.as_ref().map(Place::as_str).or(hook.source.remote()).or(code_file.as_deref());
    let new = pull::fetch(place.unwrap_or_default(), None)?;
    if Some(new.digest()) == hook.digest && new_place.is_none() {
        say!("`{}` is up to date.", hook.name);
        return Ok(new.keep(folders)?);
    }
    let old = block_on(Fetched::kept(entry, folders))?;
    say!("{} {} -> {} ({})", styled(BOLD, &hook.name), version(old.as_ref()), version(Some(&new)), new.digest());
    // A grant that the user has narrowed or widened by hand stays, unless the request itself has changed.
    let asked = old.map_or_else(|| hook.grant.clone(), |old| old.wants());
    let grant = (json!(asked) != json!(new.wants())).then(|| new.wants());
    match &grant {
        Some(grant) => show_change(&hook.grant, grant),
        None => say!("  It asks for the same grant as before."),
    }
    ensure!(arguments.yes || print::confirm("Update it?")?, "`{}` was left as it was", hook.name);

    let approvals = workspace.runtime.trust().approvals(&workspace.policy)?;
    let judgement = workspace.runtime.judge(&workspace.policy, entry, &approvals)?;
    let has_only_new_code = match (approvals.of(entry), &judgement.pin) {
        (Some(approved), Some(pin)) => approved.differs_only_in_code(pin),
        _ => false,
    };
    new.keep(folders)?;
    let wasm = new_place.map(|place| place.for_config(workspace, &editor));
    let mut values = edit::table([("wasm", json!(wasm)), ("digest", json!(new.digest())), ("grant", json!(grant))]);
    let mut changes = Vec::new();
    for key in ["wasm", "digest", "grant"] {
        // A key with no new value is not in the table, and stays as it is.
        if let Some(value) = values.remove(key) {
            changes.push((key, Some(value)));
        }
    }
    editor.set(&hook.name, changes)?;
    say!("Updated `{}` in {}.", hook.name, plain(&hook.file));
    // The rest of an entry that was never approved has still not been reviewed.
    if has_only_new_code || matches!(judgement.status, TrustStatus::Approved | TrustStatus::Bare) {
        Workspace::here()?
            .approve_without_review(|updated| updated.hook.file == hook.file && updated.hook.name == hook.name)?;
    }
    Ok(())
}

fn version(component: Option<&Fetched>) -> String {
    let manifest = component.and_then(|component| component.inspection.manifest.as_ref());
    manifest.map_or("?".into(), |manifest| plain(&manifest.version))
}

fn show_change(old: &Grant, new: &Grant) {
    let before = old.in_words();
    let after = new.in_words();
    for power in before.iter().filter(|power| !after.contains(power)) {
        say!("  - It may no longer {power}.");
    }
    for power in after.iter().filter(|power| !before.contains(power)) {
        say!("  + It asks to {power}.");
    }
    for danger in new.dangers() {
        say!("  {}", styled(WARN, format!("! {danger}")));
    }
}
