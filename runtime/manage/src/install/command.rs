//! What goes into the lines that an agent is given to run, and how that is read back.

use super::{HookLocation, Registration, Scope};
use std::time::Duration;
use tenter_core::agents::{Ability, Agent, EventRow, Handler};
use tenter_core::config::InstallHint;
use tenter_core::paths::NoLinks;
use tenter_core::registration::{self, Invocation, OnWindows, PROGRAM};
use tenter_core::shell;
use tenter_core::{EventKind, Outcome, Verdict};
use tenter_host::internals::agent_files::{COMMAND_MARK, is_generated_command};

const MISSING: &str = "tenter is missing, so no hook can run. ";

/// All that differs between one event's line and another machine's.
#[derive(Clone, Debug, PartialEq)]
pub struct HandlerOptions {
    /// `tenter`, or an absolute path as the system writes it.
    pub program: String,
    /// If there is nothing at that path, look in `PATH`. A version manager's upgrade removes the old folder.
    pub falls_back: bool,
    /// Tells this registration from the agent's others.
    pub label: String,
    /// Without tenter, tell the user and go on.
    pub optional: bool,
    /// What the user is then told to do.
    pub advice: String,
    pub deadline: Duration,
    /// Have lines for Windows' shells too, unless `program` is another system's path. Earlier releases wrote none.
    pub covers_windows: bool,
}

/// Between tenter's deadline and the agent's timeout.
pub(super) fn margin(time: Duration) -> Duration {
    Duration::from_secs(if time.as_secs() > 5 { 5 } else { 1 })
}

/// Also true of a line that someone wrote by hand, unless it does anything else, which replacing it would lose.
pub(super) fn runs_tenter(location: &HookLocation, command: &str) -> bool {
    let posix = registration::posix_part(command).unwrap_or(command);
    let is_generated = is_generated_command(posix) && posix.starts_with("command -v ");
    is_generated || (command.contains(" hook ") && only_runs_tenter_hook(location.agent, command))
}

fn only_runs_tenter_hook(agent: &Agent, command: &str) -> bool {
    let script = shell::analyze(command, "/", &NoLinks);
    if script.gap.is_some() {
        return false;
    }
    let commands: Vec<_> =
        script.commands.iter().filter(|command| !matches!(command.name.as_str(), "exec" | "env")).collect();
    let [only] = commands[..] else { return false };
    let program_name = only.program.text.rsplit('/').next().map(|name| name.trim_end_matches(".exe"));
    let first_words = only.arguments.iter().take(2).map(|word| word.text.as_str());
    program_name == Some(PROGRAM) && first_words.eq(["hook", agent.name])
}

impl HandlerOptions {
    pub fn handler(&self, location: &HookLocation, row: &'static EventRow) -> Handler {
        let on_windows = location.setup().on_windows;
        let invocation = self.invocation(location, row);
        let mut handler = Handler {
            event: row.name(),
            kind: row.kind,
            command: invocation.posix_line(),
            windows_command: None,
            timeout: self.deadline + margin(self.deadline),
            fails_closed: row.kind.is_gate() || row.kind.has_tool(),
        };
        if self.covers_windows && invocation.suits_windows() {
            handler.command = invocation.usual_line(on_windows);
            // An agent may run both scripts, which then count as two registrations.
            let suffix = if on_windows == OnWindows::OwnScript { "-ps1" } else { "" };
            let for_windows = Self { label: format!("{}{suffix}", self.label), ..self.clone() };
            handler.windows_command = for_windows.invocation(location, row).windows_line(on_windows);
        }
        handler
    }

    pub fn invocation(&self, location: &HookLocation, row: &'static EventRow) -> Invocation {
        let event = location.agent.blank_event(Some(row.name()));
        let mut programs = vec![self.program.clone()];
        programs.extend(self.falls_back.then(|| PROGRAM.into()));
        let arguments = format!(
            "hook {} {}{COMMAND_MARK}{} --deadline {}s",
            location.agent.name,
            event.name,
            self.label,
            self.deadline.as_secs()
        );
        Invocation { programs, arguments, without_tenter: event.reply(&self.outcome_without_tenter(row)) }
    }

    fn outcome_without_tenter(&self, row: &EventRow) -> Outcome {
        let message = format!("{MISSING}{}", self.advice);
        let mut outcome = Outcome::default();
        if !self.optional && row.kind.is_gate() && row.can.contains(&Ability::Deny) {
            outcome.add_own_verdict(Verdict::Deny, &message);
        } else if matches!(row.kind, EventKind::SessionStart | EventKind::PreTool) {
            outcome.add_own_notice(&message);
        }
        outcome
    }

    /// The options of a registration, if its usual line is exactly one that [`HandlerOptions::handler`] gives. Nothing
    /// else is safe to run unasked.
    pub fn parse(location: &HookLocation, row: &'static EventRow, registration: &Registration) -> Option<Self> {
        let Invocation { programs, arguments, without_tenter } = Invocation::parse(&registration.command)?;
        let (label, deadline) = arguments.split_once(COMMAND_MARK)?.1.split_once(" --deadline ")?;
        let seconds: u32 = deadline.strip_suffix('s')?.parse().ok()?;
        let answer = without_tenter.stdout + &without_tenter.stderr;
        let advice = match answer.split_once(MISSING) {
            Some((_, rest)) => rest.split(['"', '\n']).next()?,
            None => "",
        };
        let known = Self {
            program: programs.first()?.clone(),
            falls_back: programs.len() > 1,
            label: label.into(),
            optional: false,
            advice: advice.into(),
            deadline: Duration::from_secs(seconds.into()),
            covers_windows: true,
        };
        if !known.are_harmless(location.scope) {
            return None;
        }
        // These two show only in the line as a whole, and differently for each agent.
        let mut fitting = Vec::new();
        for (optional, covers_windows) in [(false, true), (false, false), (true, true), (true, false)] {
            let options = Self { optional, covers_windows, ..known.clone() };
            let handler = options.handler(location, row);
            if handler.command == registration.command {
                if handler.windows_command.is_some() == registration.windows_command.is_some() {
                    return Some(options);
                }
                fitting.push(options);
            }
        }
        fitting.into_iter().next()
    }

    /// Whether no part can hold shell code, and a project names no program of its own.
    fn are_harmless(&self, scope: Scope) -> bool {
        let label_is_plain = self.label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let advice_is_plain = self.advice.is_empty() || InstallHint::try_from(self.advice.clone()).is_ok();
        label_is_plain && advice_is_plain && (scope != Scope::Project || self.program == PROGRAM)
    }
}
