//! `tenter trust`

use super::{compile, inspect, pull};
use crate::print::{self, BOLD, DIM, WARN, plain, say, styled};
use crate::workspace::Workspace;
use crate::workspace::approvals::HookVersion;
use anyhow::{Result, bail, ensure};
use std::process::ExitCode;
use tenter_core::text;
use tenter_host::internals::{Approved, TrustStore};
use tenter_host::trust::{Approvals, Pin, TrustStatus};
use tenter_host::{Entry, Layer};
use tenter_manage::packs::Wants;

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Choice {
    /// Approve without asking
    #[arg(short, long)]
    yes: bool,
    /// Approve only if the hooks are exactly the version with this digest, as shown by `tenter trust`
    #[arg(long)]
    digest: Option<String>,
    /// Turn all of this project's hooks off
    #[arg(long)]
    ignore: bool,
    /// Forget the approvals of this project, or of one of its hooks
    #[arg(long, value_name = "HOOK")]
    revoke: Option<Option<String>>,
    /// List what is approved, in every project
    #[arg(long)]
    list: bool,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// With --list
    #[arg(long, requires = "list")]
    json: bool,
}

pub fn run(Args { choice, json }: &Args) -> Result<ExitCode> {
    let workspace = Workspace::here()?;
    let project = &workspace.policy.project;
    if choice.list {
        list(&TrustStore::new(workspace.runtime.folders()).all()?, *json)?;
    } else if choice.ignore {
        workspace.change_approvals(project, |approvals| approvals.ignored = true)?;
        say!("The hooks of {} are off. `tenter trust` turns them on again.", plain(&project.root));
        if workspace.policy.entries().iter().any(|entry| entry.project.root != project.root) {
            say!("Those of the repository around it stay on. Run this there to turn them off.");
        }
    } else if let Some(name) = &choice.revoke {
        let revoked = workspace.change_approvals(project, |approvals| approvals.revoke(name.as_deref()))?;
        ensure!(revoked > 0 || name.is_none(), "no hook of that name is approved here; see `tenter trust --list`");
        say!("Approvals revoked: {revoked}.");
    } else {
        return review(&with_packs(workspace)?, choice.yes, choice.digest.as_deref());
    }
    Ok(ExitCode::SUCCESS)
}

/// What is not here cannot be reviewed.
fn with_packs(workspace: Workspace) -> Result<Workspace> {
    let mut missing = Wants::all(&workspace.policy).missing(&workspace.runtime);
    missing.subscriptions.retain(|subscription| subscription.layer == Layer::Project);
    missing.components.clear();
    if missing.is_empty() {
        return Ok(workspace);
    }
    ensure!(
        pull::fetch_all(&workspace, &missing),
        "what cannot be fetched cannot be reviewed, so nothing was approved"
    );
    Workspace::here()
}

/// A hook that runs only in a version that the user has approved.
struct PinnedHook<'a> {
    entry: &'a Entry,
    status: TrustStatus,
    pin: Pin,
}

fn review(workspace: &Workspace, yes: bool, wanted: Option<&str>) -> Result<ExitCode> {
    let Workspace { policy, runtime } = workspace;
    if let Some((_, error)) = policy.broken().iter().find(|(layer, _)| *layer == Layer::Project) {
        bail!("{error}");
    }
    let mut approvals = runtime.trust().approvals(policy)?;
    let was_ignored = std::mem::take(&mut approvals.ignored);
    let mut pinned = Vec::new();
    // Those that need no approval are still listed, so that it is noticed if one goes.
    let mut unlisted = Vec::new();
    // What a pack's hook may do in other projects, a later version may do here.
    let counts = |entry: &Entry| entry.hook.enabled || (entry.is_for_other_projects && entry.layer == Layer::Project);
    for entry in policy.entries().iter().filter(|entry| counts(entry)) {
        let judgement = runtime.judge(policy, entry, &approvals)?;
        if judgement.status == TrustStatus::Bare && !approvals.lists(entry) {
            unlisted.push(HookVersion { entry, pin: None });
        }
        if let Some(pin) = judgement.pin {
            pinned.push(PinnedHook { entry, status: judgement.status, pin });
        }
    }
    // A fetched pack counts once, however many hooks this version has.
    let mut distinct = Vec::from_iter(&pinned);
    distinct.dedup_by(|next, hook| next.entry.subscription.is_some() && next.pin.digest == hook.pin.digest);
    let digest = Pin::combined(distinct.iter().map(|hook| &hook.pin));
    if let Some(wanted) = wanted.map(|wanted| wanted.trim_start_matches("sha256:")) {
        ensure!(
            wanted == digest,
            "the project's hooks have the digest {digest}, not {wanted}; review them with `tenter trust`"
        );
    }
    let pending: Vec<_> = pinned.into_iter().filter(|hook| hook.status.awaits_approval()).collect();
    let removed: Vec<_> = approvals.dropped(policy).map(|(_, guard)| guard).collect();
    if pending.is_empty() && removed.is_empty() && !was_ignored {
        say!("Nothing is waiting for approval.\n{}", styled(DIM, format!("Digest: {digest}")));
    } else {
        for hook in &pending {
            show_pending(hook, &approvals);
        }
        for guard in &removed {
            show_removed(guard);
        }
        say!("{}", styled(DIM, format!("Digest: {digest}")));
        let question = if was_ignored {
            "Turn this project's hooks on?"
        } else if pending.is_empty() {
            "Accept that?"
        } else {
            "Approve these hooks?"
        };
        if !yes && wanted.is_none() && !print::confirm(question)? {
            say!("Nothing was approved.");
            return Ok(ExitCode::FAILURE);
        }
        if was_ignored {
            workspace.change_approvals(&policy.project, |approvals| approvals.ignored = false)?;
        }
        // These pins are what was shown. A file that has changed since will not match them.
        let shown: Vec<_> =
            pending.into_iter().map(|hook| HookVersion { entry: hook.entry, pin: Some(hook.pin) }).collect();
        workspace.approve(&shown)?;
        workspace.confirm_removal(|_| true)?;
        say!("Approved.");
    }
    workspace.approve(&unlisted)?;
    compile::compile_all(workspace)?;
    Ok(ExitCode::SUCCESS)
}

fn show_removed(guard: &Approved) {
    let name = styled(BOLD, plain(&guard.name));
    let file = styled(DIM, format!("({})", text::revealed(&guard.file)));
    say!("{name} no longer guards {file}\n  {}\n", styled(WARN, "It has been deleted, switched off or replaced."));
}

fn show_pending(PinnedHook { entry, status, pin }: &PinnedHook, approvals: &Approvals) {
    let hook = &entry.hook;
    let news = if *status == TrustStatus::New { "is new" } else { "has changed" };
    say!(
        "{} {news} {}",
        styled(BOLD, &hook.name),
        styled(DIM, format!("({}:{})", text::revealed(&entry.file_key), hook.line))
    );
    if let Some(approved) = approvals.of(entry) {
        for change in approved.changes_to(pin) {
            say!("  {}", styled(WARN, text::revealed(&change)));
        }
    }
    if let Some(subscription) = &entry.subscription {
        let follows =
            if subscription.follows_tag() { ", as will each signed version that asks for no more" } else { "" };
        say!("  It comes from {}{follows}.", text::revealed(&subscription.reference));
    }
    if entry.layer == Layer::Machine {
        say!("  It is the machine's hook, and runs code that comes with this project.");
    }
    inspect::show_hook(entry);
    for (file, digest) in &pin.files {
        say!("  {}", styled(DIM, format!("Pinned: {} {}", text::revealed(file), &digest[..12])));
    }
    for part in &pin.unpinned {
        let warning = format!(
            "! Not pinned: {}. Name its files in `pins`, or a change to them runs unasked.",
            text::revealed(part)
        );
        say!("  {}", styled(WARN, warning));
    }
    say!("");
}

fn list(all: &[Approvals], json: bool) -> Result<()> {
    if json {
        return print::json(&all);
    }
    if all.is_empty() {
        say!("Nothing is approved.");
    }
    for approvals in all {
        say!(
            "{}{}",
            styled(BOLD, plain(&approvals.project)),
            if approvals.ignored { " (its hooks are off)" } else { "" }
        );
        for hook in &approvals.hooks {
            say!(
                "  {} {}",
                plain(&hook.name),
                styled(DIM, format!("{}, approved versions: {}", plain(&hook.file), hook.digests.len()))
            );
        }
    }
    Ok(())
}
