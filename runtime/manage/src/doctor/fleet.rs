//! Whether packs are kept up to date, and the journal reaches its collectors. It goes by the last tries, and asks no server.

use super::{Doctor, Level};
use crate::export::Progress;
use crate::install;
use crate::packs::{self, History};
use jiff::{SignedDuration, Timestamp};
use tenter_host::Policy;
use tenter_host::internals::{Subscription, files};

/// After this long without an update being tried, nothing seems to be trying.
const STALE: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Doctor<'_> {
    /// What would make a policy differ from the one that was meant, with no error to show it.
    pub(super) fn check_rollout(&mut self) {
        let policy = self.policy;
        for closed in install::closed_to_users(policy, self.runtime.folders()) {
            let message = format!("Only root can read {closed}, and every user needs it.");
            self.add(Level::Problem, "config", message, "Run `chmod -R a+rX` on it.");
        }
        for folder in policy.files().iter().filter(|file| file.name() == Policy::DROP_INS) {
            for file in files::entries(folder).unwrap_or_default().iter().filter(|file| !policy.files().contains(file))
            {
                self.add(
                    Level::Note,
                    "config",
                    format!("{file} is not read."),
                    "If it is config, end its name in .toml.",
                );
            }
        }
        let elsewhere = policy.entries().iter().filter(|entry| entry.is_for_other_projects).count();
        if elsewhere > 0 {
            let remotes = policy.project.remotes(policy.home.as_deref()).unwrap_or_default().join(", ");
            let message =
                format!("Hooks that are for other projects: {elsewhere}. This one's remotes are [{remotes}].");
            self.add(Level::Note, "config", message, "If they are meant for this one, correct their `projects`.");
        }
    }

    pub(super) fn check_subscriptions(&mut self) {
        for subscription in self.policy.subscriptions() {
            let subject = format!("pack {}", subscription.name);
            match History::of(subscription) {
                Ok(history) => self.check_subscription(subscription, &history, &subject),
                Err(error) => self.add(Level::Problem, &subject, error, "Run `tenter pull`."),
            }
        }
    }

    fn check_subscription(&mut self, subscription: &Subscription, history: &History, subject: &str) {
        if let Some(failure) = &history.failure {
            let message = format!("The last update changed nothing: {failure}.");
            self.add(Level::Note, subject, message, "Run `tenter pull` to try again.");
        }
        // That it is missing is said of its hook.
        let Some(kept) = &subscription.in_force else { return };
        if !packs::is_intact(&kept.folder, &kept.version) {
            return self.add(Level::Problem, subject, "Its files have been changed.", "Run `tenter pull`.");
        }
        self.add(Level::Ok, subject, format!("{} of {} is in force.", kept.version.digest, subscription.reference), "");
        if history.waiting.is_some() {
            self.add(Level::Note, subject, "A new version asks for more.", "Review it with `tenter hooks update`.");
        }
        let schedule = "Have an administrator run `tenter pull` from a scheduler.";
        let is_stale = history.checked.is_none_or(|time| Timestamp::now().duration_since(time) > STALE);
        match &subscription.shared_store {
            Some(shared) if *shared != kept.store => {
                self.add(Level::Note, subject, "The machine has no copy, so yours stands in for it.", schedule);
            }
            Some(_) if is_stale && subscription.follows_tag() => {
                self.add(Level::Problem, subject, "Nobody has looked for a new version in a week.", schedule);
            }
            _ => {}
        }
    }

    pub(super) fn check_exports(&mut self) {
        let retry = "Run `tenter export`.";
        for (file, export) in self.policy.exports() {
            let url = &export.url;
            let progress = match Progress::of(export, file, self.runtime.folders()) {
                Ok(progress) => progress,
                Err(error) => {
                    self.add(Level::Problem, "export", error, retry);
                    continue;
                }
            };
            match (&progress.failure, progress.last_sent) {
                (Some(failure), _) => {
                    self.add(Level::Problem, "export", format!("The last try failed: {failure}."), retry)
                }
                (None, None) => self.add(Level::Note, "export", format!("Nothing has been sent to {url} yet."), retry),
                (None, Some(time)) => {
                    self.add(
                        Level::Ok,
                        "export",
                        format!("{url} has {} records, the last at {time:.0}.", progress.sent),
                        "",
                    );
                }
            }
            if progress.lost > 0 || progress.rejected > 0 {
                let Progress { lost, rejected, .. } = progress;
                let message =
                    format!("{lost} records were gone before they were sent to {url}, and it rejected {rejected}.");
                self.add(Level::Note, "export", message, "Run `tenter export` from a scheduler too.");
            }
        }
    }
}
