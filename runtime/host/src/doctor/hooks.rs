//! Whether each hook is approved, and would run.

use super::{Checkup, Level};
use crate::script_files::Script;
use crate::trust::Standing;
use crate::{Entry, Inspection, process};
use tenter_core::dialects::Launch;

impl Checkup<'_> {
    pub(super) async fn hooks(&mut self) {
        let (runtime, policy) = (self.runtime, self.policy);
        policy.broken().iter().for_each(|(_, error)| self.add(Level::Problem, "config", error, "Correct that line."));
        policy.warnings().iter().for_each(|warning| {
            self.add(Level::Note, "config", warning, "Write it as a command hook, if other agents need it.")
        });
        let approvals = match runtime.approvals(policy) {
            Ok(approvals) => approvals,
            Err(error) => return self.add(Level::Problem, "trust", error, "Run `tenter trust`."),
        };
        if policy.entries().is_empty() && policy.broken().is_empty() {
            self.add(Level::Note, "config", "No hooks apply here.", "Run `tenter init`.");
        }
        for entry in policy.entries().iter().filter(|entry| entry.hook.enabled) {
            let subject = format!("hook {}", entry.hook.name);
            match runtime.judge(policy, entry, &approvals).map(|judged| judged.standing) {
                Ok(Standing::New | Standing::Changed) => self.add(
                    Level::Problem,
                    &subject,
                    "It does not run: this version is not approved.",
                    "Run `tenter trust`.",
                ),
                Ok(Standing::Ignored) => self.add(
                    Level::Note,
                    &subject,
                    "It does not run: this project's hooks are off.",
                    "Run `tenter trust`.",
                ),
                Err(error) => self.add(Level::Problem, &subject, error, "Correct its entry."),
                Ok(_) => match self.readiness(entry).await {
                    Ok(()) => self.add(Level::Ok, &subject, format!("Ready, {}.", entry.hook.containment()), ""),
                    Err((cause, remedy)) => self.add(Level::Problem, &subject, format!("It {cause}."), remedy + "."),
                },
            }
        }
    }

    /// The cause and the remedy, if it would fail.
    async fn readiness(&mut self, entry: &Entry) -> Result<(), (String, String)> {
        self.runtime.prepare(entry).await.map_err(|failure| (failure.cause, failure.remedy))?;
        self.startable(entry)?;
        let Some(run) = self.runtime.try_out(self.policy, entry).await else { return Ok(()) };
        let cause = format!("failed on a made-up event: it {}", run.cause());
        // A made-up event has no agent's payload, which only a script can be seen not to read.
        let ignores_payload =
            self.runtime.script(entry).is_ok_and(|script| script.is_some_and(|(text, _)| !text.contains("payload")));
        if run.did_not_load() || ignores_payload {
            return Err((cause, "Correct it, or its entry".into()));
        }
        let fix = "If it is not meant for one agent's payloads only, correct it.";
        self.add(Level::Note, &format!("hook {}", entry.hook.name), format!("It {cause}."), fix);
        Ok(())
    }

    fn startable(&self, entry: &Entry) -> Result<(), (String, String)> {
        let (folders, root) = (self.runtime.folders(), &entry.roots[0]);
        let Some(native) = entry.hook.source.native() else { return self.takes_its_settings(entry) };
        let program = if let Launch::Run(words) = &native.launch { words.first() } else { None };
        let missing = program
            .filter(|program| process::find_program(program, root, folders.home.as_deref()).is_err())
            .map(|program| format!("`{program}` is not in PATH"));
        let fault = missing.or_else(|| entry.scripts(root, folders).iter().find_map(Script::fault));
        fault.map_or(Ok(()), |fault| Err((format!("could not start: {fault}"), "Correct that, or the entry".into())))
    }

    fn takes_its_settings(&self, entry: &Entry) -> Result<(), (String, String)> {
        let manifest = self
            .runtime
            .code(entry)
            .and_then(|code| Inspection::of_bytes(&code.bytes()?))
            .ok()
            .and_then(|found| found.manifest);
        let settings = serde_json::from_str(&entry.hook.settings).unwrap_or_default();
        manifest
            .map_or(Ok(()), |manifest| manifest.check_settings(&settings))
            .map_err(|cause| (cause, "Correct its entry".into()))
    }
}
