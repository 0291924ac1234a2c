//! Puts an event into the journal.

use super::allow;
use super::report::Report;
use crate::policy::Policy;
use crate::policy::subscription::Subscription;
use crate::store::folders::Folders;
use crate::store::journal::{self, Record, Run};
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;
use tenter_core::tools::Action;
use tenter_core::{EventKind, Verdict, text};

const MAX_PATHS: usize = 50;
const MAX_FIELD_CHARS: usize = 1000;

/// Tells the agent how the user can say yes to a question that it cannot put. Without a journal there is no way.
pub fn offer_allow(folders: &Folders, report: &mut Report) {
    if folders.journal.is_some() && report.outcome.verdict == Verdict::Deny {
        report.id = new_id();
        let advice = format!("The user can allow it once, by running `tenter allow {}` in a terminal.", report.id);
        report.outcome.add_own_verdict(Verdict::Deny, &advice);
    }
}

fn new_id() -> String {
    format!("{:012x}", RandomState::new().hash_one(()) >> 16)
}

/// Gives the report an id, if it has none yet. `elapsed` is how long the agent waited.
pub fn append(folders: &Folders, policy: &Policy, report: &mut Report, elapsed: Duration) {
    let Some(folder) = &folders.journal() else { return };
    if report.id.is_empty() {
        report.id = new_id();
    }
    // Losing the record is no reason to change the verdict. It is mentioned once in a session, not at each call.
    if let Err(error) = journal::append(folder, &record_of(report, policy, elapsed))
        && report.event.kind == EventKind::SessionStart
    {
        report.outcome.add_own_notice(&format!("The journal in {folder} cannot be written: {error}."));
    }
}

fn record_of(report: &Report, policy: &Policy, elapsed: Duration) -> Record {
    let event = &report.event;
    let field = |text: &str| text::one_line(text, MAX_FIELD_CHARS);
    let paths = event.actions().iter().filter_map(Action::path).take(MAX_PATHS);
    let met_objection = report.stopped_call.is_some() || report.runs.iter().any(|run| run.allowed.is_some());
    let as_kept = |run: &Run| {
        let mut kept = Run { output: if run.logs { run.output.clone() } else { String::new() }, ..run.clone() };
        if met_objection {
            allow::redact_run(&mut kept);
        }
        kept
    };
    let version_of = |pack: &Subscription| Some((pack.name.clone(), pack.in_force.as_ref()?.version.digest.clone()));
    Record {
        packs: policy.subscriptions().iter().filter_map(|pack| version_of(pack)).collect(),
        version: 1,
        number: None,
        id: report.id.clone(),
        time: jiff::Timestamp::now(),
        agent: field(&event.agent),
        event: event.kind,
        name: field(&event.name),
        session: field(&event.session),
        project: policy.project.root.to_string(),
        tool: event.tool.as_ref().map(|tool| field(&tool.name)),
        paths: paths.map(|path| field(&path.written)).collect(),
        call: report.stopped_call.clone(),
        verdict: report.outcome.verdict,
        micros: elapsed.as_micros() as u64,
        hooks: report.runs.iter().map(as_kept).collect(),
    }
}
