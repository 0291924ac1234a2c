//! Whether the handlers at a location are those that `tenter install` would write now.

use crate::doctor::{Doctor, Level};
use crate::install::{self, HandlerOptions, HookLocation, Registration, Scope};
use tenter_core::agents::{EventRow, Format};
use tenter_host::Policy;
use tenter_host::internals::files;
use tenter_host::internals::script_file::{ScriptFile, Started};

impl Doctor<'_> {
    pub(super) async fn check_registrations(&mut self, location: &HookLocation, found: &[Registration], subject: &str) {
        let reinstall = format!("Run `{}`.", location.install_command());
        let mut faults = Vec::new();
        for row in location.wanted_events(self.policy) {
            let event = row.name();
            let Some(registration) = found.iter().find(|registration| registration.event == event) else {
                faults.push(format!("{event} is not registered"));
                continue;
            };
            // A line from a stranger's repository could be anything.
            let Some(options) = HandlerOptions::parse(location, row, registration) else {
                faults.push(format!("the command for {event} is not the one that tenter writes, and was not run"));
                continue;
            };
            faults.extend(entry_faults(location, row, registration, &options));
            let needed = location.total_time_limit(self.policy.entries().iter(), row.kind);
            if options.deadline < needed.min(location.deadline(self.policy, row.kind)) {
                faults.push(format!("the deadline for {event} is below its hooks' time limits"));
            } else if options.deadline < needed {
                let message = format!(
                    "The hooks of {event} may take {} s, and are cut off after {} s.",
                    needed.as_secs(),
                    options.deadline.as_secs()
                );
                let fix = "Lower their `limits.time`. For hooks of your own, install with --user.";
                self.add(Level::Note, subject, message, fix);
            }
            if std::ptr::eq(row, location.agent.main_event()) {
                self.try_command(location, &line_to_try(location, row, &options), subject, &reinstall).await;
                self.check_managed(location, &options, subject);
                self.check_windows(location, &options, subject, &reinstall);
                if let Some(message) = self.outdated(location, &options) {
                    self.add(Level::Note, subject, message, &reinstall);
                }
            }
        }
        if !faults.is_empty() {
            self.add(Level::Problem, subject, format!("In {}: {}.", location.path, faults.join("; ")), reinstall);
        }
    }

    /// Whether a user could undo it.
    fn check_managed(&mut self, location: &HookLocation, options: &HandlerOptions, subject: &str) {
        let Some(managed) = location.as_managed() else { return };
        let config = self.runtime.folders().machine().map(|folder| folder.join(Policy::FILE_NAME));
        for path in [location.path.clone(), files::absolute_text(&options.program)].into_iter().chain(config) {
            if let Some(open) = install::open_to_users(&path) {
                let message = format!("A user could replace {path}, since {open} is not an administrator's alone.");
                self.add(Level::Problem, subject, message, "Give it to root, and let no one else write to it.");
            }
        }
        if let Some(ways) = managed.ways_around {
            self.add(Level::Note, subject, ways, "");
        }
    }

    /// A problem on Windows. Elsewhere it is one only for teammates.
    fn check_windows(&mut self, location: &HookLocation, options: &HandlerOptions, subject: &str, reinstall: &str) {
        let level = if cfg!(windows) { Level::Problem } else { Level::Note };
        if !cfg!(windows) && location.scope != Scope::Project {
            return;
        }
        if let Some(script) = location.scripts_in_the_way().first() {
            let fix = format!("Move it elsewhere, and run it through an [[include]]. {reinstall}");
            self.add(level, subject, format!("On Windows, {script} runs and tenter does not."), fix);
        } else if !options.covers_windows {
            self.add(level, subject, "It has no command for Windows' shells.", reinstall);
        }
    }

    /// What `tenter install` would write differently now, in a registration that works.
    fn outdated(&self, location: &HookLocation, options: &HandlerOptions) -> Option<&'static str> {
        if options.advice != location.advice(self.policy) {
            Some("What it tells someone without tenter is out of date.")
        } else if options.label != location.label() {
            Some("With a registration in a folder above, the hooks would run twice.")
        } else {
            None
        }
    }
}

/// It is made anew, so that no text from the settings is run.
fn line_to_try(location: &HookLocation, row: &'static EventRow, options: &HandlerOptions) -> String {
    if cfg!(windows) {
        options.invocation(location, row).powershell_line()
    } else {
        options.handler(location, row).command
    }
}

/// What is wrong around a command that is itself in order.
fn entry_faults(
    location: &HookLocation,
    row: &'static EventRow,
    registration: &Registration,
    options: &HandlerOptions,
) -> Vec<String> {
    let event = &registration.event;
    let mut faults = Vec::new();
    if let Format::Groups(entry_of) | Format::Flat(entry_of) | Format::Tables(entry_of) = location.setup().format {
        let wanted = entry_of(&options.handler(location, row)).to_json();
        if wanted.get() != Some(registration.entry.clone()) {
            faults.push(format!("the timeout or other options for {event} have been changed"));
        }
    }
    if registration.script.is_some() && registration.windows_command != options.handler(location, row).windows_command {
        faults.push(format!("{event}.ps1 is not the script that tenter writes"));
    }
    if let Some(path) = registration.script.as_ref().filter(|_| !cfg!(windows)) {
        faults.extend(ScriptFile { path: path.clone(), started: Started::AsProgram }.fault());
    }
    if registration.is_narrowed() {
        faults.push(format!("a `matcher` keeps some {event} events from tenter"));
    }
    faults
}
