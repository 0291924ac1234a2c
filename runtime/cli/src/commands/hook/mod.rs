//! `tenter hook`: an agent starts it for one event, writes the event to its stdin, and waits for its reply.
//!
//! [`run`] first makes sure that the agent gets a reply whatever happens ([`last_resort`]). Then [`handle_event`]:
//!
//! 1. reads the agent's payload ([`payload`]) and decodes it to an [`Event`];
//! 2. finds the project and loads its config ([`Workspace`]);
//! 3. leaves the rest to a second process, if some hooks are to run after the reply ([`observers`]);
//! 4. runs the hooks, only once if the agent sends the event twice ([`duplicates`]);
//! 5. encodes their outcome in the agent's own format, writes it and exits.
//!
//! The agent waits for this on every tool call, so nothing is set up that the event does not need.

mod args;
mod duplicates;
mod observers;
mod payload;
mod plugins;

pub use args::Args;

use crate::process::{executor, last_resort};
use crate::workspace::{self, Workspace, background};
use anyhow::Result;
use std::panic::{self, AssertUnwindSafe};
use std::process::{Command, Stdio};
use std::time::Duration;
use tenter_core::agents::{Agent, ProbeCall, Reply};
use tenter_core::{Event, EventKind, Phase};
use tenter_host::internals::process;
use tenter_host::{Options, Policy, Report};
use tenter_manage::doctor::self_test;
use tenter_manage::packs;

/// The runtime keeps the deadline itself, and gives a better reply than the last resort. It has this long to do so.
const GRACE: Duration = Duration::from_millis(300);

pub fn run(arguments: &Args) -> ! {
    // Until the payload is read, only the command line says which event the reply is for.
    let expected = arguments.agent.blank_event(arguments.event.as_deref());
    set_last_resort(None, expected.clone());
    last_resort::arm(arguments.deadline() + GRACE);

    let _ = panic::catch_unwind(AssertUnwindSafe(|| handle_event(arguments, &expected)));
    // Only a panic leads here.
    last_resort::trigger()
}

fn handle_event(arguments: &Args, expected: &Event) -> ! {
    // 1. Read and decode. Even a payload that cannot be decoded says something of which event it is.
    let agent = arguments.agent;
    let decoded = agent.decode(payload::read(agent), arguments.event.as_deref());
    let blank = match &decoded {
        Ok(event) => without_content(event, agent),
        Err(bad) => without_content(&bad.event, agent),
    };
    if blank.name != expected.name || blank.agent != expected.agent || blank.phase != expected.phase {
        set_last_resort(None, blank.clone());
    }

    // 2. Load the config.
    let workspace = match open_workspace(arguments, blank.kind) {
        Ok(workspace) => workspace,
        Err(error) => reply_with_error(blank, &error),
    };
    let Workspace { policy, runtime } = &workspace;
    // A tool's result need not be withheld after a crash, if no hook could have withheld it.
    if blank.kind == EventKind::PostTool && !policy.may_withhold() {
        set_last_resort(Some(policy), blank.clone());
    }
    let event = match decoded {
        Ok(event) => event,
        Err(bad) => reply_with(&runtime.refuse(policy, *bad.event, &bad.cause)),
    };

    // 3. Hand an event with observers to a second process. If that fails, they run in this one.
    let has_observers = policy.has_observer(event.kind) && event.phase != Phase::Rewrites;
    if has_observers
        && !arguments.is_second_process
        && let Ok(reply) = observers::ask_second_process(event.original.as_str())
    {
        last_resort::reply_and_exit(&reply);
    }

    // 4. Run the hooks.
    let executor = if policy.needs_io(event.kind) { executor::with_io() } else { executor::without_io() };
    let executor = match executor {
        Ok(executor) => executor,
        Err(error) => reply_with_error(blank, &error.into()),
    };
    let is_start = matches!(event.kind, EventKind::SessionStart | EventKind::SessionResume);
    let mut news = plugins::take_over_again(&workspace, event.kind);
    if is_start {
        news.extend(packs::waiting_notices(policy));
    }
    let report = executor.block_on(run_hooks(arguments, &workspace, event, &news));
    let is_updating = (is_start || report.event.kind == EventKind::SessionEnd) && workspace.update_and_export();
    if is_start && !is_updating {
        compile_in_background(&workspace);
    }

    // 5. Reply.
    last_resort::reply_and_exit(&encode_with_news(&report, &news))
}

fn open_workspace(arguments: &Args, kind: EventKind) -> Result<Workspace> {
    let project = workspace::project_of(arguments.agent)?;
    let options = Options { deadline: arguments.deadline(), ..workspace::default_options(&project)? };
    let mut workspace = Workspace::open(project, options);
    if !arguments.is_second_process && !matches!(kind, EventKind::SessionEnd | EventKind::Cancel) {
        workspace.fetch_missing(background::LONGEST_WAIT.min(arguments.deadline() / 2));
    }
    Ok(workspace)
}

async fn run_hooks(arguments: &Args, workspace: &Workspace, event: Event, news: &[String]) -> Report {
    let Workspace { policy, runtime } = workspace;
    // Called when the outcome is known, before the observers run.
    let on_outcome = |report: &Report| {
        if arguments.is_second_process {
            observers::reply_to_first_process(&encode_with_news(report, news));
        }
    };
    let Some(scope) = &arguments.registered else {
        return runtime.dispatch_and_act(policy, event, on_outcome).await;
    };
    // `tenter doctor` tries each registration with made-up calls.
    if ProbeCall::is_probe(&event) {
        let agent = event.sender().unwrap_or(arguments.agent);
        let report = Box::pin(self_test::dispatch(runtime, policy, event, agent)).await;
        on_outcome(&report);
        return report;
    }
    let registration = format!("{} {scope}", arguments.agent.name);
    duplicates::dispatch_once(workspace, event, &registration, on_outcome).await
}

/// Compiles the components that are not ready, so that the session's first tool call need not wait for that.
fn compile_in_background(Workspace { policy, runtime }: &Workspace) {
    if runtime.folders().cache.is_some()
        && runtime.unprepared(policy).is_ok_and(|entries| !entries.is_empty())
        && let Ok(program) = std::env::current_exe()
    {
        let mut command = Command::new(program);
        process::lead_group(command.arg("compile").current_dir(policy.project.start.to_os()));
        // If this fails, each component is compiled at its first event.
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}

/// Only as much of `event` as decides the format of its reply.
fn without_content(event: &Event, caller: &'static Agent) -> Event {
    let agent = event.sender().unwrap_or(caller);
    Event { phase: event.phase, ..agent.blank_event(Some(&event.name)) }
}

fn set_last_resort(policy: Option<&Policy>, event: Event) {
    let message = "tenter gave no answer: it passed its deadline, was stopped, or crashed. Run `tenter doctor`.";
    last_resort::set_reply(encode(&Report::of_fault(policy, event, message)));
}

fn reply_with_error(event: Event, error: &anyhow::Error) -> ! {
    reply_with(&Report::of_fault(None, event, &format!("The hooks cannot run: {error:#}.")))
}

fn reply_with(report: &Report) -> ! {
    last_resort::reply_and_exit(&encode(report))
}

/// The stdout, stderr and exit code that mean this outcome to the event's agent.
fn encode(report: &Report) -> Reply {
    report.event.reply(&report.outcome)
}

/// `news` is for the user.
fn encode_with_news(report: &Report, news: &[String]) -> Reply {
    if news.is_empty() {
        return encode(report);
    }
    let mut outcome = report.outcome.clone();
    for sentence in news {
        outcome.add_own_notice(sentence);
    }
    report.event.reply(&outcome)
}
