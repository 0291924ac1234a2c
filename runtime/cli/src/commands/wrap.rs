//! `tenter wrap`: the whole life cycle of hooks around one command.

use crate::child::{self, Signals};
use crate::print;
use crate::session::{self, Session};
use anyhow::{Context, Result};
use std::io::{IsTerminal, Write};
use std::process::{ExitCode, Stdio};
use tenter_core::json::{Json, Members};
use tenter_core::tools::{Action, NEUTRAL, ToolCall};
use tenter_core::{Event, EventKind, ToolResult, Verdict, shell};
use tenter_host::Report;

/// As from a shell, for a command that cannot be run.
const DENIED: u8 = 126;

#[derive(clap::Args)]
pub struct Args {
    /// The tool's name, as hooks see it
    #[arg(long)]
    tool: String,
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

struct Wrapper {
    session: Session,
    id: String,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let wrapper = Wrapper { session: Session::here()?, id: child::session_id() };
    session::block_on(async {
        let mut signals = Signals::new()?;
        let is_halted = wrapper.fire(wrapper.event(EventKind::SessionStart)).await.outcome.verdict == Verdict::Halt;
        let code = if is_halted { Ok(DENIED) } else { wrapper.call(arguments, &mut signals).await };
        wrapper.fire(wrapper.event(EventKind::SessionEnd)).await;
        code.map(ExitCode::from)
    })?
}

impl Wrapper {
    fn event(&self, kind: EventKind) -> Event {
        Event { session: self.id.clone(), ..Event::new(kind, "wrap") }
    }

    /// There is no model here, so all that hooks say goes to stderr.
    async fn fire(&self, event: Event) -> Report {
        let report = self.session.runtime.dispatch(&self.session.policy, event).await;
        let outcome = &report.outcome;
        [outcome.reason(), outcome.context(), outcome.notice()]
            .into_iter()
            .flatten()
            .for_each(|text| anstream::eprintln!("{text}"));
        report
    }

    async fn call(&self, Args { tool, command }: &Args, signals: &mut Signals) -> Result<u8> {
        let line = command.iter().map(|word| shell::quote(word)).collect::<Vec<_>>().join(" ");
        let mut call = ToolCall::new(NEUTRAL, "shell", Members::default().set("command", line).to_json());
        call.name = tool.clone();
        let before = tokio::select! {
            report = self.fire(Event { tool: Some(call), ..self.event(EventKind::PreTool) }) => report,
            signal = signals.next() => return Ok(signal.exit_code()),
        };
        let verdict = before.outcome.verdict;
        if verdict >= Verdict::Deny
            || (verdict == Verdict::Ask && !(std::io::stdin().is_terminal() && print::confirm("Run it?")?))
        {
            return Ok(DENIED);
        }
        let words = match before.event.actions() {
            [Action::Shell(line)] if before.outcome.input.is_some() => {
                vec!["/bin/sh".into(), "-c".into(), line.text.clone()]
            }
            _ => command.clone(),
        };
        // Output is held back only if a hook is to see it.
        let is_watched =
            [EventKind::PostTool, EventKind::PostResponse].into_iter().any(|kind| self.session.policy.listens_to(kind));
        let stdio = || if is_watched { Stdio::piped() } else { Stdio::inherit() };
        let running = tokio::process::Command::new(&words[0])
            .args(&words[1..])
            .stdout(stdio())
            .stderr(stdio())
            .kill_on_drop(true)
            .spawn();
        let running = running.with_context(|| format!("could not start `{}`", words[0]))?;
        let (output, signal) = signals.supervise(running.id(), running.wait_with_output()).await;
        let Some(output) = output.transpose()? else { return Ok(child::exit_code(None, signal)) };

        let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
        let result = ToolResult::plain(Json::of(&text), !output.status.success());
        let after = self
            .fire(Event { tool: before.event.tool.clone(), result: Some(result), ..self.event(EventKind::PostTool) })
            .await;
        // A reader that has gone away does not cancel the hooks that are left.
        let (stdout, stderr) = match after.outcome.output.as_ref().map(String::as_bytes) {
            None => (&output.stdout[..], &output.stderr[..]),
            // The hooks saw both as one text. A stream that they left alone shows where it divides.
            Some(new) if !output.stderr.is_empty() && new.starts_with(&output.stdout) => {
                new.split_at(output.stdout.len())
            }
            Some(new) if new.ends_with(&output.stderr) => new.split_at(new.len() - output.stderr.len()),
            Some(new) => (new, &[][..]),
        };
        let _ = std::io::stdout().write_all(stdout).and_then(|()| std::io::stderr().write_all(stderr));
        let _ = std::io::stdout().flush();
        let shown =
            after.event.result.clone().map(|result| ToolResult { rewritten: after.outcome.output.clone(), ..result });
        self.fire(Event { tool: before.event.tool.clone(), result: shown, ..self.event(EventKind::PostResponse) })
            .await;
        Ok(child::exit_code(Some(output.status), signal))
    }
}
