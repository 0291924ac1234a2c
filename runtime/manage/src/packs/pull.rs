//! What a policy needs from registries and servers.

use super::History;
use crate::Error;
use std::sync::Arc;
use tenter_host::internals::{Subscription, files};
use tenter_host::trust::Approvals;
use tenter_host::{Entry, Layer, Policy, Runtime};

#[derive(Default)]
pub struct Wants<'a> {
    pub subscriptions: Vec<&'a Arc<Subscription>>,
    /// The entries that pin a component which is fetched.
    pub components: Vec<&'a Arc<Entry>>,
}

impl<'a> Wants<'a> {
    /// For a person who asks.
    pub fn all(policy: &'a Policy) -> Self {
        let is_pinned = |entry: &&Arc<Entry>| entry.hook.digest.is_some() && entry.hook.source.remote().is_some();
        Self {
            subscriptions: policy.subscriptions().iter().collect(),
            components: policy.entries().iter().filter(is_pinned).collect(),
        }
    }

    /// Only what is not here at all.
    pub fn missing(mut self, runtime: &Runtime) -> Self {
        let is_kept = |entry: &Entry| {
            let file = entry.hook.digest.as_ref().and_then(|digest| runtime.folders().component_file(digest));
            file.is_none_or(|file| files::is_file(&file))
        };
        self.subscriptions.retain(|subscription| subscription.in_force.is_none());
        self.components.retain(|entry| !is_kept(entry));
        self
    }

    /// Only what may be fetched with nobody asked. A stranger's project sends tenter nowhere.
    pub fn unattended(mut self, policy: &Policy, runtime: &Runtime) -> Result<Self, Error> {
        if self.is_empty() {
            return Ok(self);
        }
        let approvals = runtime.trust().approvals(policy)?;
        self.subscriptions.retain(|subscription| is_trusted(subscription, policy, &approvals));
        self.components.retain(|entry| {
            entry.is_on_somewhere() && (entry.layer != Layer::Project || is_approved(entry, &approvals))
        });
        Ok(self)
    }

    pub fn is_empty(&self) -> bool {
        self.subscriptions.is_empty() && self.components.is_empty()
    }

    /// The hooks that need these.
    pub fn entries(&self, policy: &'a Policy) -> impl Iterator<Item = &'a Arc<Entry>> {
        let subscribed = self.subscriptions.iter().flat_map(|subscription| entries_of(subscription, policy));
        subscribed.chain(self.components.iter().copied())
    }
}

/// Whether the user has agreed to take hooks from there. Whether those may run is judged once they are here.
pub fn is_trusted(subscription: &Subscription, policy: &Policy, approvals: &Approvals) -> bool {
    subscription.layer != Layer::Project || entries_of(subscription, policy).any(|entry| is_approved(entry, approvals))
}

fn is_approved(entry: &Entry, approvals: &Approvals) -> bool {
    let approved = approvals.of(entry).filter(|approved| !approved.digests.is_empty());
    !approvals.ignores(&entry.project) && approved.is_some_and(|approved| approved.entry == entry.canonical())
}

fn entries_of<'a>(subscription: &Subscription, policy: &'a Policy) -> impl Iterator<Item = &'a Arc<Entry>> {
    let is_its = |entry: &&Arc<Entry>| entry.subscription.as_deref().is_some_and(|own| std::ptr::eq(own, subscription));
    policy.entries().iter().filter(is_its)
}

/// A sentence for each new version that waits for the user.
pub fn waiting_notices(policy: &Policy) -> Vec<String> {
    let waits =
        |subscription: &&Arc<Subscription>| History::of(subscription).is_ok_and(|history| history.waiting.is_some());
    let notice = |subscription: &Arc<Subscription>| {
        format!(
            "A new version of `{}` asks for more than this one. Review it with `tenter hooks update`.",
            subscription.name
        )
    };
    policy.subscriptions().iter().filter(waits).map(notice).collect()
}
