//! Whether each hook is approved, and would run.

use super::{Doctor, Level};
use tenter_core::config::Mode;
use tenter_core::decide::Failure;
use tenter_host::Entry;
use tenter_host::internals::state::Owner;
use tenter_host::trust::TrustStatus;

impl Doctor<'_> {
    pub(super) async fn check_hooks(&mut self) {
        let Self { runtime, policy, .. } = *self;
        for (_, error) in policy.broken() {
            self.add(
                Level::Problem,
                "config",
                error,
                if error.line.is_some() { "Correct that line." } else { "Correct that." },
            );
        }
        for warning in policy.warnings() {
            self.add(Level::Note, "config", warning, "Write it as a command hook, if other agents need it.");
        }
        let approvals = match runtime.trust().approvals(policy) {
            Ok(approvals) => approvals,
            Err(error) => return self.add(Level::Problem, "trust", error, "Run `tenter trust`."),
        };
        if policy.entries().is_empty() && policy.broken().is_empty() {
            self.add(Level::Note, "config", "No hooks apply here.", "Run `tenter init`.");
        }
        for (_, gone) in approvals.dropped(policy) {
            let message =
                format!("You approved it in {}, and it has been deleted, switched off or replaced.", gone.file);
            let fix = "Restore it, or accept that with `tenter trust`.";
            self.add(Level::Problem, &format!("hook {}", gone.name), message, fix);
        }
        let mut compiled = Vec::new();
        for entry in policy.entries().iter().filter(|entry| entry.hook.enabled) {
            let subject = format!("hook {}", entry.hook.name);
            let why = match runtime.trust().judge(entry, &approvals).map(|judged| judged.status) {
                Ok(TrustStatus::New | TrustStatus::Changed) => "this version is not approved",
                Ok(TrustStatus::Ignored) => "this project's hooks are off",
                Err(error) => {
                    self.add(Level::Problem, &subject, error, "Correct its entry.");
                    continue;
                }
                Ok(_) => {
                    if self.check_hook(entry, &subject).await && entry.hook.source.native().is_none() {
                        compiled.push(&**entry);
                    }
                    continue;
                }
            };
            let message = match entry.run_by.join(" or ").as_str() {
                "" => format!("It does not run: {why}."),
                agents => format!("tenter does not run it: {why}. Under {agents}, the agent runs it all the same."),
            };
            self.add(Level::Problem, &subject, message, "Run `tenter trust`.");
        }
        self.check_sandbox(&compiled);
    }

    /// Checks a hook that may run, and returns whether it would start.
    async fn check_hook(&mut self, entry: &Entry, subject: &str) -> bool {
        let has_its_state =
            self.check_state(subject, Owner { project: &entry.project, file: &entry.file_key, hook: &entry.hook.name });
        match self.readiness(entry).await {
            Err(Failure { cause, remedy, .. }) => {
                self.add(Level::Problem, subject, format!("It {cause}."), remedy + ".");
                return false;
            }
            Ok(Some(doubt)) => {
                let fix = "If it is not meant for one agent's payloads only, correct it.";
                self.add(Level::Note, subject, format!("It {doubt}."), fix);
            }
            Ok(None) if has_its_state => self.report_ready(entry, subject),
            Ok(None) => {}
        }
        true
    }

    fn report_ready(&mut self, entry: &Entry, subject: &str) {
        let hook = &entry.hook;
        let mode = if hook.mode == Mode::Observe { " It only observes, and enforces nothing." } else { "" };
        if entry.run_by.is_empty() || hook.has_full_rights() {
            return self.add(Level::Ok, subject, format!("Ready, {}.{mode}", hook.containment()), "");
        }
        let agents = entry.run_by.join(" or ");
        let message = format!(
            "It is {} only where tenter runs it. Under {agents}, the agent runs it with your full rights.{mode}",
            hook.containment()
        );
        self.add(Level::Problem, subject, message, "Run `tenter adopt`.");
    }
}
