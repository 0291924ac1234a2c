//! `tenter hooks update`, for a pack or for a component that follows its tag.

use crate::commands::pull;
use crate::print::{self, plain, say};
use crate::process::executor::block_on;
use crate::workspace::Workspace;
use anyhow::{Result, bail, ensure};
use serde_json::json;
use tenter_core::config::Digest;
use tenter_host::internals::Subscription;
use tenter_host::internals::subscription::{Kind, Wanted};
use tenter_host::trust::TrustStatus;
use tenter_host::{Entry, Layer};
use tenter_manage::edit::{self, ConfigEditor};
use tenter_manage::packs::{Asks, Pack, Published, Remote, Updated};

pub fn run(workspace: &Workspace, subscription: &Subscription, yes: bool) -> Result<()> {
    let agree = || {
        ensure!(yes || print::confirm("Update it?")?, "`{}` was left as it was", subscription.name);
        Ok(())
    };
    if let Wanted::Pinned(pin) = &subscription.wanted {
        return move_pin(workspace, subscription, pin, agree);
    }
    let mut updated = pull::update(workspace, subscription, None)?;
    if let Updated::Waiting { digest, more } = &updated {
        say!("`{}` has a new version, {digest}.", subscription.name);
        pull::show_more(more);
        agree()?;
        let was_approved = is_approved(workspace, subscription)?;
        updated = pull::update(workspace, subscription, Some(digest))?;
        if was_approved {
            // One that runs the project's own files has an approval of its own, and those have not been shown.
            let is_meant = |entry: &Entry| {
                is_from(entry, subscription) && (!entry.is_of_pack() || entry.shared_approval().is_some())
            };
            Workspace::here()?.approve_without_review(is_meant)?;
        }
        if subscription.kind == Kind::Component {
            say!(
                "It gets only the `grant` of its entry. Add what it needs at {}:{}.",
                plain(&subscription.file),
                subscription.line
            );
        }
    }
    pull::show(subscription, &updated);
    Ok(())
}

fn is_from(entry: &Entry, subscription: &Subscription) -> bool {
    entry.subscription.as_ref().is_some_and(|own| own.file == subscription.file && own.name == subscription.name)
}

/// Whether a project's approval holds for all of it, as it is now.
fn is_approved(Workspace { policy, runtime }: &Workspace, subscription: &Subscription) -> Result<bool> {
    let approvals = runtime.trust().approvals(policy)?;
    let mut statuses = Vec::new();
    for entry in policy.entries().iter().filter(|entry| entry.hook.enabled && is_from(entry, subscription)) {
        statuses.push(runtime.judge(policy, entry, &approvals)?.status);
    }
    Ok(!statuses.is_empty() && statuses.iter().all(|status| *status == TrustStatus::Approved))
}

fn move_pin(workspace: &Workspace, old: &Subscription, pin: &Digest, agree: impl Fn() -> Result<()>) -> Result<()> {
    let runtime = &workspace.runtime;
    let new = block_on(Published::at(&old.reference, &[], runtime, &|_, _| {}))??;
    let digest = &new.version.digest;
    if digest == pin {
        pull::show(old, &pull::update(workspace, old, None)?);
        return Ok(());
    }
    let Remote::Pack(_, pack) = &new.content else { bail!("{} is no longer a pack", old.reference) };
    let old_pack = old.in_force.as_ref().and_then(|kept| Pack::open(&kept.folder, runtime).ok());
    let more = Asks::beyond(&old_pack.map(|pack| pack.asks()).unwrap_or_default(), &pack.asks());
    say!("`{}` has a new version, {digest}.", old.name);
    if more.is_empty() {
        say!("  It asks for no more than before.");
    }
    pull::show_more(&more);
    agree()?;

    // The new version is fetched before the config names it.
    let moved = workspace.policy.repinned(old, digest);
    let updated = pull::update(workspace, &moved, None)?;
    let editor = ConfigEditor { path: old.file.clone(), layer: old.layer, project: &workspace.policy.project };
    editor.set_at(old.line, "digest", edit::table([("digest", json!(digest))]).remove("digest"))?;
    pull::show(&moved, &updated);
    if old.layer == Layer::Project {
        say!("Approve it for this project with `tenter trust`.");
    }
    Ok(())
}
