//! Whether an approved hook would start, and get through a plain event.

use super::Doctor;
use crate::inspect::Inspection;
use crate::simulation::{self, first_sentence, loading_error};
use std::process::Command;
use tenter_core::config::{Grant, Hook, Source};
use tenter_core::decide::Failure;
use tenter_core::dialects::Launch;
use tenter_core::shell::Certainty;
use tenter_host::Entry;
use tenter_host::internals::code::ScriptText;
use tenter_host::internals::process::{self, Confinement};
use tenter_host::internals::script_file::ScriptFile;
use tenter_host::internals::{address_space, can_supervise, os};

impl Doctor<'_> {
    /// The error is why it would fail. Otherwise, the cause of any failure that real events may not meet.
    pub(super) async fn readiness(&self, entry: &Entry) -> Result<Option<String>, Failure> {
        check_memory_room(&entry.hook)?;
        self.runtime.prepare(entry).await?;
        self.check_can_start(entry)?;
        check_can_confine(&entry.hook)?;
        let Some(failure) = self.failure_on_made_up_event(entry).await else { return Ok(None) };
        let cause = format!("failed on a made-up event: it {}", first_sentence(&failure.cause));
        // A made-up event has no agent's payload, which only a script or a bundled hook can be known not to need.
        let ignores_payload = match ScriptText::of_entry(entry, self.runtime.folders()) {
            Ok(Some(script)) => !script.text.contains("payload"),
            _ => matches!(entry.hook.source, Source::Builtin(_)),
        };
        if loading_error(&failure).is_some() || ignores_payload {
            return Err(Failure::new(cause, "Correct it, or its entry"));
        }
        Ok(Some(cause))
    }

    /// How a sandboxed hook fails on a plain made-up event, if it does. One that reaches beyond the event is left
    /// alone, since what it would find there is not known.
    async fn failure_on_made_up_event(&self, entry: &Entry) -> Option<Failure> {
        let Grant { read, write, env, exec, http, transcript, .. } = &entry.hook.grant;
        let sees_only_event =
            read.is_empty() && write.is_empty() && env.is_empty() && exec.is_empty() && http.is_empty() && !transcript;
        if !sees_only_event || entry.hook.source.native().is_some() {
            return None;
        }
        simulation::failure_on_made_up_event(entry, &self.policy.project, self.runtime).await
    }

    fn check_can_start(&self, entry: &Entry) -> Result<(), Failure> {
        let Some(native) = entry.hook.source.native() else { return self.check_settings(entry) };
        if native.sandboxed {
            return Ok(());
        }
        let home = self.runtime.folders().home.as_deref();
        let root = &entry.roots[0];
        let missing = match &native.launch {
            Launch::Run(words) => {
                words.first().filter(|name| process::find_program(name, root, home).is_err()).cloned()
            }
            Launch::Command(_) if native.windows_line.is_some() => None,
            Launch::Command(_) if process::find_program("/bin/sh", root, home).is_err() => Some("bash".into()),
            Launch::Command(line) if !native.env.contains_key("PATH") => missing_first_program(entry, line, home),
            _ => None,
        };
        let fault = match missing {
            Some(program) => Some(format!("`{program}` is not in PATH")),
            None => entry.scripts(root, home).iter().find_map(ScriptFile::fault),
        };
        match fault {
            Some(fault) => Err(Failure::new(format!("could not start: {fault}"), "Correct that, or the entry")),
            None => Ok(()),
        }
    }

    fn check_settings(&self, entry: &Entry) -> Result<(), Failure> {
        let inspection = self.runtime.sandbox().code(entry).and_then(|code| Inspection::of_bytes(&code.bytes()?));
        let Ok(Inspection { manifest: Some(manifest), .. }) = inspection else { return Ok(()) };
        let settings = serde_json::from_str(&entry.hook.settings).unwrap_or_default();
        manifest.check_settings(&settings).map_err(|cause| Failure::new(cause, "Correct its entry"))
    }
}

/// The program that a command line starts with, if the shell would not find it and the line has no fallback.
fn missing_first_program(entry: &Entry, line: &str, home: Option<&str>) -> Option<String> {
    let analysis = entry.analyses(&entry.roots[0], home).pop()?;
    let first = &analysis.commands.first()?.program;
    let is_plain_name = first.certainty == Certainty::Exact && !first.text.is_empty() && !first.text.contains('/');
    if !is_plain_name || line.split_whitespace().next() != Some(&first.text) || line.contains("||") {
        return None;
    }
    // Only the shell knows its own commands. The name is an argument, and so stays text.
    let shell = process::find_program("/bin/sh", &entry.roots[0], None).ok()?;
    let lookup = Command::new(&*shell.to_os()).args(["-c", r#"command -v -- "$0""#, &first.text]).output().ok()?;
    if lookup.status.success() { None } else { Some(first.text.clone()) }
}

/// Whether a limit on virtual memory leaves a sandboxed hook all the memory that it may use.
fn check_memory_room(hook: &Hook) -> Result<(), Failure> {
    let needed = address_space::needed_for(hook.limits.memory());
    match address_space::limit() {
        Some(limit) if limit < needed && hook.source.is_sandboxed() => Err(Failure::new(
            format!("cannot be sure of its memory, since virtual memory is limited to {} MiB", limit >> 20),
            format!("Raise `ulimit -v` to {} or more", needed >> 10),
        )),
        _ => Ok(()),
    }
}

/// Whether this system can hold a program to its grants.
pub fn can_confine() -> std::io::Result<()> {
    os::confine(&mut Command::new("true"), &Confinement::default())?;
    // Only starting a program shows whether Seatbelt works.
    if cfg!(target_os = "macos") { can_supervise() } else { Ok(()) }
}

fn check_can_confine(hook: &Hook) -> Result<(), Failure> {
    let runs_programs = !hook.source.is_sandboxed() || !hook.grant.exec.is_empty();
    if !runs_programs || hook.has_full_rights() {
        return Ok(());
    }
    let remedy = "To run it with all of your rights, set `unconfined = true`";
    can_confine()
        .map_err(|error| Failure::new(format!("runs a program that cannot be confined here: {error}"), remedy))?;
    if hook.grant.write.is_empty() {
        return Ok(());
    }
    can_supervise().map_err(|error| {
        Failure::new(format!("runs a program that cannot use its `write` grant here: {error}"), remedy)
    })
}
