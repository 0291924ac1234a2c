//! The way of one event: admit the hooks, run each, combine, fit the outcome to the agent, journal.

mod admit;
mod endings;
mod once;

use crate::journal::{self, Record, Run};
use crate::sandbox::{Invocation, Usage};
use crate::trust::Standing;
use crate::{Policy, Runtime, self_protection};
use admit::Admitted;
use futures_util::FutureExt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tenter_core::decide::{Answer, Failure, Round};
use tenter_core::{Decision, Event, EventKind, Outcome, Phase, Verdict, config::Mode, text};

/// For all of a project's unapproved hooks together, however many a stranger has listed.
const BARE_TIME: Duration = Duration::from_secs(2);

/// All that came of one event.
#[derive(Debug)]
pub struct Report {
    /// The event after any rewrite.
    pub event: Arc<Event>,
    /// For an agent that tenter knows, reduced to what it can honour.
    pub outcome: Outcome,
    pub runs: Vec<Run>,
}

/// The outcome and the runs, while they are gathered.
#[derive(Default)]
struct Findings {
    outcome: Outcome,
    runs: Vec<Run>,
}

impl Findings {
    /// Something that tenter itself decides or says, under `name`.
    fn rule(&mut self, name: &str, verdict: Verdict, message: &str) -> &mut Run {
        let message = text::clean(message, 2000);
        let decision =
            if verdict == Verdict::Pass { Decision::notice(&message) } else { Decision::new(verdict, &message) };
        self.outcome.add(name, &decision);
        self.runs.push_mut(Run::new(name, &Ok(Decision::new(verdict, message))))
    }

    /// A fault that keeps the hooks from judging the event. It stops what can be stopped.
    fn fault(&mut self, kind: EventKind, message: &str) {
        let stops = kind.is_gate() || kind == EventKind::PermissionRequest;
        self.rule(Outcome::OWN_NAME, if stops { Verdict::Deny } else { Verdict::Pass }, message).verdict =
            journal::Conclusion::Failed;
    }

    fn into_report(mut self, event: Arc<Event>) -> Report {
        event.fit(&mut self.outcome);
        Report { event, outcome: self.outcome, runs: self.runs }
    }
}

impl Report {
    /// The report for an event that could not be dispatched at all.
    pub fn of_fault(event: Event, message: &str) -> Self {
        let mut findings = Findings::default();
        findings.fault(event.kind, message);
        findings.into_report(Arc::new(event))
    }
}

impl Runtime {
    /// Takes an event through the policy's hooks. It does not fail: whatever goes wrong is part of the outcome.
    pub async fn dispatch(&self, policy: &Policy, mut event: Event) -> Report {
        let start = Instant::now();
        if !event.cwd.starts_with('/') {
            event.cwd = tenter_core::paths::normalize(&tenter_core::paths::join(&policy.project.start, &event.cwd));
        }
        if let Err(cause) = event.locate(&*self.folders) {
            return self.refuse(policy, event, &cause);
        }
        let mut findings = Findings::default();
        let admitted = self.admit(policy, &event, &mut findings);
        let event = self.run_round(policy, event, &admitted, start + self.deadline, &mut findings).await;
        self.account_for_unadmitted(policy, &event, &admitted, &mut findings);
        if let Some((verdict, reason)) = self_protection::check(&event, policy.own_files(&self.folders), &self.folders)
        {
            findings.rule(Outcome::OWN_NAME, verdict, &reason);
        }
        if event.kind.is_ending() && !admitted.runnable.is_empty() {
            Box::pin(self.limit_denials(policy, &event, &mut findings.outcome)).await;
        }
        let report = findings.into_report(event);
        // The half that decides is journalled; this half only if it did something.
        if report.event.phase == Phase::Rewrites && report.runs.is_empty() {
            report
        } else {
            self.journal(policy, report, start.elapsed())
        }
    }

    /// Answers and journals an event that could not be read. `cause` reads on from "The event cannot be read:".
    pub fn refuse(&self, policy: &Policy, event: Event, cause: &str) -> Report {
        let mut findings = Findings::default();
        let message = format!("The event cannot be read: {cause}.");
        findings.fault(event.kind, &message);
        if event.kind == EventKind::PostTool
            && policy.entries().iter().any(|entry| entry.hook.enabled && entry.hook.guards(event.kind))
        {
            findings.outcome.output = Some(format!("This result was withheld. {message}"));
        }
        self.journal(policy, findings.into_report(Arc::new(event)), Duration::ZERO)
    }

    async fn run_round(
        &self,
        policy: &Policy,
        event: Event,
        admitted: &admit::Admission<'_>,
        deadline: Instant,
        findings: &mut Findings,
    ) -> Arc<Event> {
        let hooks = admitted.runnable.iter().map(|Admitted { entry, .. }| (&entry.hook, entry.anchors(&self.folders)));
        let mut round = Round::new(event, hooks, &*self.folders);
        let (mut bare_time, mut out_of_time) = (BARE_TIME, false);
        while let Some(turn) = round.next_turn() {
            let hook = &admitted.runnable[turn.index];
            let is_bare = hook.standing == Standing::Bare;
            let run =
                self.run_hook(policy, hook, round.event(), if is_bare { bare_time } else { Duration::MAX }, deadline);
            let (answer, usage, elapsed) = AssertUnwindSafe(run).catch_unwind().await.unwrap_or_else(|_| {
                (
                    Err(Failure::new("ran into a fault in tenter itself", "Please report it")),
                    Usage::default(),
                    Duration::ZERO,
                )
            });
            if is_bare {
                bare_time = bare_time.saturating_sub(elapsed);
            }
            let (mut answer, rewritten) = round.check(turn, answer);
            if let (Ok(decision), Some(state), false) = (&mut answer, usage.state, turn.again)
                && let Err(error) = state.commit()
            {
                decision.notice = Some(format!("Its state was not saved: {error}"));
            }
            let hook = &hook.entry.hook;
            out_of_time |= answer.is_err() && hook.mode == Mode::Enforce && Instant::now() >= deadline;
            let run = findings.runs.push_mut(Run::new(&hook.name, &answer));
            (run.fuel, run.memory, run.micros) = (usage.fuel, usage.memory, elapsed.as_micros() as u64);
            (run.refused, run.output) = (usage.refusals, text::clean(&usage.output, usize::MAX));
            (run.observed, run.again, run.logs) = (hook.mode == Mode::Observe, turn.again, run.logs || hook.log);
            round.record(turn, &answer, rewritten);
        }
        let event = round.finish(&mut findings.outcome);
        if out_of_time {
            let time = humantime::format_duration(self.deadline);
            findings.fault(
                event.kind,
                &format!("The hooks did not finish within the deadline of {time}. Try again, or raise `--deadline`."),
            );
        }
        event
    }

    /// The elapsed time leaves out compiling.
    async fn run_hook(
        &self,
        policy: &Policy,
        hook: &Admitted<'_>,
        event: &Arc<Event>,
        time: Duration,
        deadline: Instant,
    ) -> (Answer, Usage, Duration) {
        let invocation = |start| Invocation {
            entry: hook.entry.clone(),
            event: event.clone(),
            project: policy.project.clone(),
            folders: self.folders.clone(),
            own_files: policy.own_files(&self.folders).clone(),
            program_folder: hook.program_folder(event).clone(),
            time: hook.entry.hook.limits.time().min(time).min(deadline.saturating_duration_since(start)),
        };
        if let Some(native) = hook.entry.hook.source.native() {
            let start = Instant::now();
            let (answer, usage) = Box::pin(crate::native::run(native, &invocation(start))).await;
            return (answer, usage, start.elapsed());
        }
        let prepare = async {
            let (code, sandbox) = (self.code(hook.entry)?, self.sandbox()?);
            if hook.pinned_code.as_ref().is_some_and(|pinned| pinned.as_deref() != Some(code.digest())) {
                return Err(Failure::new("changed on disk while it was being loaded", "Try again"));
            }
            let prepared = tokio::time::timeout_at(deadline.into(), sandbox.prepare(&self.cache, &code)).await;
            Ok((
                sandbox,
                prepared.unwrap_or_else(|_| Err(Failure::new("is still being compiled", "Try again in a moment")))?,
            ))
        };
        let (sandbox, prepared) = match prepare.await {
            Ok(ready) => ready,
            Err(failure) => return (Err(failure), Usage::default(), Duration::ZERO),
        };
        let start = Instant::now();
        let (answer, usage) = sandbox.call(&prepared, invocation(start)).await;
        (answer, usage, start.elapsed())
    }

    fn journal(&self, policy: &Policy, mut report: Report, elapsed: Duration) -> Report {
        // Losing the record is no reason to change the verdict. It is mentioned once in a session, not at each call.
        if let Some(folder) = &self.folders.journal
            && let Err(error) = journal::append(folder, &Record::of(&report, &policy.project, elapsed))
            && report.event.kind == EventKind::SessionStart
        {
            report.outcome.tell(&format!("The journal in {folder} cannot be written: {error}."));
        }
        report
    }
}
