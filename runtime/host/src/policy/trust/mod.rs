//! Which of a project's hooks may run.
//!
//! A hook that asks for nothing beyond the bare sandbox runs at once. Any other waits until the user has approved its
//! entry together with the content of the files that it names. So does a hook of the machine's that runs a project's code.

mod approvals;
mod pin;

pub use pin::Pin;

use super::Policy;
use super::entry::Entry;
use super::layer::Layer;
use crate::error::Error;
use crate::platform::links;
use crate::store::cache::Cache;
use crate::store::folders::Folders;
use crate::store::trust::{Approvals, Trust};
use serde::Serialize;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TrustStatus {
    /// From the machine's or the user's own config.
    Own,
    /// Needs no approval, because it can do no more than object to a call, or redact as a bundled guard.
    Bare,
    Approved,
    /// Never approved.
    New,
    /// Approved in another version only.
    Changed,
    /// The user has turned this project's hooks off.
    Ignored,
}

impl TrustStatus {
    pub fn may_run(self) -> bool {
        matches!(self, Self::Own | Self::Bare | Self::Approved)
    }

    pub fn awaits_approval(self) -> bool {
        matches!(self, Self::New | Self::Changed)
    }
}

/// An entry's status, with the version of it that was judged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    pub status: TrustStatus,
    /// For entries that ask for something.
    pub pin: Option<Pin>,
}

/// Judges entries by the user's approvals, and by their files as they are now.
pub struct TrustChecker {
    pub source: Arc<dyn Trust>,
    pub folders: Arc<Folders>,
    pub cache: Arc<Cache>,
}

impl TrustChecker {
    /// The user's approvals. Where the policy has no project's file in it, unreadable ones are as good as none.
    pub fn approvals(&self, policy: &Policy) -> Result<Approvals, Error> {
        let read = || {
            let mut approvals = self.source.approvals(&policy.project)?;
            for project in policy.project.outer() {
                approvals.outer.insert(project.root.to_string(), self.source.approvals(project)?);
            }
            Ok(approvals)
        };
        let has_project_file = policy.entries().iter().any(|entry| entry.layer == Layer::Project)
            || policy.broken().iter().any(|(layer, _)| *layer == Layer::Project);
        if has_project_file { read() } else { Ok(read().unwrap_or_default()) }
    }

    /// Whether the user may have approvals that cannot be found, because the environment has no `HOME`.
    pub fn cannot_find_approvals(&self) -> bool {
        self.folders.lack_home() && self.folders.trust.is_none()
    }

    /// The status, with a pin for any entry that the user would be asked to review.
    pub fn judge(&self, entry: &Entry, approvals: &Approvals) -> Result<Judgement, Error> {
        let Some(status) = self.status_without_files(entry, approvals) else {
            return self.judge_by_files(entry, approvals);
        };
        // A bundled guard with a grant counts for the project's digest, though it need not wait for approval.
        let is_reviewed = status == TrustStatus::New || (status == TrustStatus::Bare && !entry.hook.asks_for_nothing());
        let pin = if is_reviewed { Some(Pin::of(entry, self.home(), &self.cache)?) } else { None };
        Ok(Judgement { status, pin })
    }

    /// The status, with a pin only where the status rests on one. Nothing of a stranger's is analysed for that.
    pub fn judge_to_run(&self, entry: &Entry, approvals: &Approvals) -> Result<Judgement, Error> {
        match self.status_without_files(entry, approvals) {
            Some(status) => Ok(Judgement { status, pin: None }),
            None => self.judge_by_files(entry, approvals),
        }
    }

    /// `None` if some version of the entry has been approved.
    fn status_without_files(&self, entry: &Entry, approvals: &Approvals) -> Option<TrustStatus> {
        let is_ignored = approvals.ignores(&entry.project);
        match entry.layer {
            Layer::User => Some(TrustStatus::Own),
            Layer::Machine if !entry.runs_project_code(self.home()) => Some(TrustStatus::Own),
            // No user turns the machine's guard off. It only lacks their trust in the project.
            Layer::Machine if is_ignored => Some(TrustStatus::New),
            Layer::Project if is_ignored => Some(TrustStatus::Ignored),
            Layer::Project if is_bare(entry, self.home()) => Some(TrustStatus::Bare),
            _ if approvals.of(entry).is_some_and(|approved| !approved.digests.is_empty()) => None,
            _ => Some(TrustStatus::New),
        }
    }

    fn judge_by_files(&self, entry: &Entry, approvals: &Approvals) -> Result<Judgement, Error> {
        let pin = Pin::of(entry, self.home(), &self.cache)?;
        let status = match approvals.of(entry) {
            None => TrustStatus::New,
            Some(approved) if approved.has_current(&pin.digest) => TrustStatus::Approved,
            Some(approved) => match approved.earlier_digest_for(entry, &pin, self.home(), &self.cache) {
                None => TrustStatus::Changed,
                Some(earlier) => {
                    let elsewhere = pin.in_other_worktrees(entry, &approved.files, &self.cache);
                    let carry_over =
                        |approvals: &mut Approvals| approvals.carry_over(entry, &earlier, &pin, &elsewhere);
                    self.source.amend(&entry.project, &carry_over);
                    TrustStatus::Approved
                }
            },
        };
        Ok(Judgement { status, pin: Some(pin) })
    }

    fn home(&self) -> Option<&str> {
        self.folders.home.as_deref()
    }
}

/// A missing file counts as inside, so that a guard that has lost its file fails and is not skipped.
fn is_bare(entry: &Entry, home: Option<&str>) -> bool {
    entry.hook.is_bare()
        && entry.subscription.is_none()
        && entry.code_file(home).is_none_or(|file| links::resolve(&file).is_within(&entry.project.root))
}
