//! `tenter wrap`: the whole life cycle of hooks around one command.

mod filter;
mod relay;

use crate::print;
use crate::process::child::{self, GRACE, Signals, Supervised};
use crate::process::executor::block_on;
use crate::result_hooks;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use filter::OutputFilter;
use relay::Relay;
use std::io::{IsTerminal, Write};
use std::process::{ExitCode, Stdio};
use std::sync::Arc;
use tenter_core::json::ObjectBuilder;
use tenter_core::tools::{Action, NEUTRAL, ToolCall};
use tenter_core::{Event, EventKind, Verdict, shell};
use tenter_host::Report;
use tenter_host::internals::process;
use tokio::sync::{Semaphore, oneshot};

/// As from a shell, for a command that cannot be run.
const DENIED: u8 = 126;
/// For a command that succeeded, but whose output did not all arrive.
const OUTPUT_LOST: u8 = 125;
/// How many events may be with observers at once. Each holds a piece of output, so long output waits past this.
const MAX_OBSERVED: u32 = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The tool's name, as hooks see it
    #[arg(long)]
    tool: String,
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

struct Wrapper {
    workspace: Arc<Workspace>,
    session_id: String,
    /// An event takes a permit until its observers have ended.
    observed: Arc<Semaphore>,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let observed = Arc::new(Semaphore::new(MAX_OBSERVED as usize));
    let mut workspace = Workspace::here()?;
    workspace.fetch_missing(crate::workspace::background::LONGEST_WAIT);
    let wrapper = Wrapper { workspace: Arc::new(workspace), session_id: child::session_id(), observed };
    block_on(async {
        let mut signals = Signals::new()?;
        let start = wrapper.dispatch_and_print(wrapper.event(EventKind::SessionStart)).await;
        let is_halted = start.outcome.verdict == Verdict::Halt;
        let code = if is_halted { Ok(DENIED) } else { wrapper.call(arguments, &mut signals).await };
        wrapper.dispatch_and_print(wrapper.event(EventKind::SessionEnd)).await;
        tokio::select! {
            _ = wrapper.observed.acquire_many(MAX_OBSERVED) => {}
            _ = signals.next() => {}
        }
        code.map(ExitCode::from)
    })?
}

impl Wrapper {
    fn event(&self, kind: EventKind) -> Event {
        Event { session: self.session_id.clone(), ..Event::new(kind, "wrap") }
    }

    /// Returns as soon as the outcome is known. Observers go on in a task of their own.
    async fn dispatch(&self, event: Event) -> Report {
        if !self.workspace.policy.has_observer(event.kind) {
            return self.workspace.runtime.dispatch(&self.workspace.policy, event).await;
        }
        let workspace = self.workspace.clone();
        let (sender, answer) = oneshot::channel();
        let on_outcome = move |report: &Report| _ = sender.send(report.clone());
        let permit = self.observed.clone().acquire_owned().await;
        tokio::spawn(async move {
            workspace.runtime.dispatch_and_act(&workspace.policy, event, on_outcome).await;
            drop(permit);
        });
        answer.await.expect("every event is answered")
    }

    async fn dispatch_and_print(&self, event: Event) -> Report {
        let report = self.dispatch(event).await;
        print_messages(&report);
        report
    }

    /// Asks the hooks, and runs the command if they let it. Returns the exit code.
    async fn call(&self, Args { tool, command }: &Args, signals: &mut Signals) -> Result<u8> {
        let line = command.iter().map(|word| shell::quote(word)).collect::<Vec<_>>().join(" ");
        let mut call = ToolCall::new(NEUTRAL, "shell", ObjectBuilder::default().set("command", line).to_json());
        call.name = tool.clone();
        let before = tokio::select! {
            report = self.dispatch_and_print(Event { tool: Some(call), ..self.event(EventKind::PreTool) }) => report,
            signal = signals.next() => return Ok(signal.exit_code()),
        };
        let may_run = match before.outcome.verdict {
            Verdict::Ask if std::io::stdin().is_terminal() => tokio::select! {
                answer = tokio::task::spawn_blocking(|| print::confirm("Run it?")) => answer??,
                signal = signals.next() => return Ok(signal.exit_code()),
            },
            verdict => verdict < Verdict::Ask,
        };
        if !may_run {
            return Ok(DENIED);
        }
        let words = match before.event.actions() {
            [Action::Shell(line)] if before.outcome.input.is_some() => {
                vec!["/bin/sh".into(), "-c".into(), line.text.clone()]
            }
            _ => command.clone(),
        };
        self.execute(&words, before.event.tool.clone(), signals).await
    }

    async fn execute(&self, words: &[String], call: Option<ToolCall>, signals: &mut Signals) -> Result<u8> {
        // Output is held back only if a hook is to see it.
        let policy = &self.workspace.policy;
        let is_watched = result_hooks::see_results(policy) || policy.listens_to(EventKind::PostResponse);
        let stdio = || if is_watched { Stdio::piped() } else { Stdio::inherit() };
        let running = tokio::process::Command::from(process::command(&words[0]))
            .args(&words[1..])
            .stdout(stdio())
            .stderr(stdio())
            .kill_on_drop(true)
            .spawn();
        let mut running = running.with_context(|| format!("could not start `{}`", words[0]))?;
        let mut relay = Relay::new(OutputFilter { wrapper: self, call, failed: false }, &mut running);
        let Supervised { result: status, mut signal } =
            signals.supervise(running.id(), relay.follow(&mut running)).await;
        let status = status.transpose()?;

        let rest = relay.filter_rest(!status.is_some_and(|status| status.success())).await;
        if signal.is_some() {
            let _ = tokio::time::timeout(GRACE, relay.write(&rest)).await;
        } else {
            signal = signals.supervise(None, relay.write(&rest)).await.signal;
        }
        // A reader that has gone away does not cancel the hooks that are left.
        self.dispatch_and_print(relay.response_event(&rest)).await;
        let code = child::exit_code(status, signal);
        let Some(loss) = relay.loss() else { return Ok(code) };
        // It may be stderr that cannot be written.
        let _ = writeln!(std::io::stderr(), "tenter: {loss}");
        Ok(if code == 0 { OUTPUT_LOST } else { code })
    }
}

/// There is no model here, so all that hooks say goes to stderr.
fn print_messages(Report { outcome, .. }: &Report) {
    for text in [outcome.reason(), outcome.context(), outcome.notice()].into_iter().flatten() {
        anstream::eprintln!("{text}");
    }
}
