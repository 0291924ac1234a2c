//! What a policy needs registered at a location: which events, with what deadline, label and advice.

use super::command::{self, HandlerOptions};
use super::{HookLocation, Scope};
use crate::packs;
use std::sync::Arc;
use std::time::Duration;
use tenter_core::EventKind;
use tenter_core::agents::{EventRow, Handler, Registered};
use tenter_core::config::{self, ConfigFile};
use tenter_core::paths::ResolvedPath;
use tenter_core::registration::PROGRAM;
use tenter_host::internals::files;
use tenter_host::internals::subscription::Kind;
use tenter_host::{Entry, Layer, Options, Policy};

/// Between the sum of the hooks' limits and the deadline, for compiling and for hooks added later.
const HEADROOM: Duration = Duration::from_secs(10);

impl HookLocation {
    pub(super) fn wanted_handlers(&self, policy: &Policy, program: &str, optional: bool) -> Vec<Handler> {
        let advice = self.advice(policy);
        let mut handlers = Vec::new();
        for row in self.wanted_events(policy) {
            let options = HandlerOptions {
                program: program.into(),
                // A user's `PATH` has no say in an administrator's hook.
                falls_back: program != PROGRAM && self.scope != Scope::Managed,
                label: self.label(),
                optional,
                advice: advice.clone(),
                deadline: self.deadline(policy, row.kind),
                covers_windows: true,
            };
            handlers.push(options.handler(self, row));
        }
        handlers
    }

    /// If tenter is registered here, and hooks have come since that need more events or more time: its program.
    pub(crate) fn outgrown_by(&self, policy: &Policy) -> Option<String> {
        let registrations = self.registrations().ok()?;
        let options_for = |row: &'static EventRow| {
            let registration = registrations.iter().find(|registration| registration.event == row.name())?;
            HandlerOptions::parse(self, row, registration)
        };
        let program = options_for(self.agent.main_event())?.program;
        let falls_short = |row: &'static EventRow| {
            let needed = self.total_time_limit(policy.entries().iter(), row.kind).min(self.deadline(policy, row.kind));
            let is_registered = registrations.iter().any(|registration| registration.event == row.name());
            !is_registered || options_for(row).is_some_and(|options| options.deadline < needed)
        };
        self.wanted_events(policy).into_iter().any(falls_short).then_some(program)
    }

    /// The events to register for.
    pub(crate) fn wanted_events(&self, policy: &Policy) -> Vec<&'static EventRow> {
        let withholds_elsewhere =
            |entry: &Arc<Entry>| entry.is_for_other_projects && entry.hook.guards(EventKind::PostTool);
        let is_wanted = |row: &&EventRow| match row.registered {
            Registered::Always => true,
            Registered::Checkpoint if policy.may_withhold() || policy.entries().iter().any(withholds_elsewhere) => true,
            Registered::Checkpoint if self.awaits_packs(policy) => true,
            // `other` stands for events that come many times a second, and is registered only once it is wanted.
            Registered::OnDemand if self.awaits_packs(policy) && row.kind != EventKind::Other => true,
            Registered::OnDemand | Registered::Checkpoint => {
                policy.entries().iter().any(|entry| entry.needs_registration_for(self.agent.name, row.kind))
            }
            Registered::Never => false,
        };
        self.agent.events.iter().filter(is_wanted).collect()
    }

    /// The deadline that this event's hooks need, and that the agent will wait for.
    pub(crate) fn deadline(&self, policy: &Policy, kind: EventKind) -> Duration {
        let counted = policy.entries().iter().filter(|entry| self.counts(entry.layer));
        let mut needed = self.total_time_limit(counted.filter(|entry| !is_of_fetched_pack(entry)), kind);
        let packs = self.fetched_packs(policy).max(self.awaits_packs(policy).into());
        needed += packs::MAX_EVENT_TIME * packs as u32;
        let wanted = Options::DEADLINE.max(Duration::from_secs((needed + HEADROOM).as_secs()));
        match (self.setup().max_timeout)(kind) {
            Some(max_timeout) => wanted.min(max_timeout - command::margin(max_timeout)),
            None => wanted,
        }
    }

    /// What is written for a whole project or machine must not depend on one user's own hooks.
    fn counts(&self, layer: Layer) -> bool {
        self.scope == Scope::User || layer == self.scope.layer()
    }

    fn fetched_packs(&self, policy: &Policy) -> usize {
        let packs = policy.subscriptions().iter().filter(|subscription| subscription.kind == Kind::Pack);
        packs.filter(|pack| self.counts(pack.layer)).count()
    }

    /// Whether hooks may come and change with nobody there to register again.
    fn awaits_packs(&self, policy: &Policy) -> bool {
        self.scope == Scope::Managed || self.fetched_packs(policy) > 0
    }

    /// What those of `entries` that run for this event may take together.
    pub(crate) fn total_time_limit<'a>(
        &self,
        entries: impl Iterator<Item = &'a Arc<Entry>>,
        kind: EventKind,
    ) -> Duration {
        let running = entries.filter(|entry| entry.needs_registration_for(self.agent.name, kind));
        running.map(|entry| entry.hook.limits.time()).sum()
    }

    /// What tells this registration from the agent's others.
    pub(crate) fn label(&self) -> String {
        if self.depth == 0 { self.scope.to_string() } else { format!("{}-{}", self.scope, self.depth) }
    }

    /// What someone without tenter is told to do. It names no registry, where anyone might have published a `tenter`.
    pub(crate) fn advice(&self, policy: &Policy) -> String {
        match self.scope {
            Scope::User => return "Install it again, or put it in PATH.".into(),
            Scope::Managed => return "Ask an administrator to install it again.".into(),
            Scope::Project => {}
        }
        let hint_in = |folder: ResolvedPath| {
            let path = folder.join(".tenter").join(Policy::FILE_NAME);
            let text = files::read_text(&path, config::MAX_CONFIG_BYTES).ok()??;
            ConfigFile::parse(&path, &text).ok()?.install_hint
        };
        let nearest = policy.project.levels().into_iter().take(self.depth + 1).filter_map(hint_in).next_back();
        nearest.map_or("Ask a maintainer of this project how to install it.".into(), |hint| hint.as_str().into())
    }
}

fn is_of_fetched_pack(entry: &Entry) -> bool {
    entry.is_of_pack() && entry.subscription.is_some()
}
