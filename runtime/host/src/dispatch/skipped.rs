//! What follows when hooks cannot run: they await approval, or their config does not load. No guard lapses in silence.

use super::Dispatch;
use super::report::ReportBuilder;
use super::select::{Selection, Skipped};
use crate::policy::Layer;
use crate::policy::trust::TrustStatus;
use crate::store::journal::Conclusion;
use crate::store::trust::Approvals;
use tenter_core::config::ConfigError;
use tenter_core::paths::Locator;
use tenter_core::tools::{Action, ActionKind};
use tenter_core::{Event, EventKind, Outcome, Verdict};

pub(super) fn report_hooks_not_run(
    dispatch: &Dispatch,
    event: &Event,
    selection: &Selection,
    report: &mut ReportBuilder,
) {
    for skipped in &selection.skipped {
        account_for_hook(dispatch, event, skipped, &selection.approvals, report);
    }
    account_for_broken_config(dispatch, event, &selection.approvals, report);
}

fn account_for_hook(
    dispatch: &Dispatch,
    event: &Event,
    skipped: &Skipped,
    approvals: &Approvals,
    report: &mut ReportBuilder,
) {
    let hook = &skipped.entry.hook;
    let anchors = skipped.entry.anchors(dispatch.world.home());
    // Its matcher is left out: nobody has approved that pattern, and it could take any time.
    let would_run = hook.listens_to(event.kind) && hook.filter.admits(event, anchors);
    let is_machines = skipped.entry.layer == Layer::Machine;
    let is_relied_on = is_machines || dispatch.trust.cannot_find_approvals() || approvals.know_pack_of(skipped.entry);
    let may_be_guard = is_relied_on && would_run && hook.guards(event.kind);
    let was_guard = approvals.of(skipped.entry).is_some_and(|approved| {
        let has_guarded = approved.has_guarded(event.kind) || (event.kind.is_stop_event() && hook.may_stop(event.kind));
        has_guarded && (would_run || approved.filter.admits(event, anchors))
    });
    let is_guard = may_be_guard || was_guard;
    if !would_run && !is_guard {
        return;
    }
    let why = match &skipped.status {
        Ok(TrustStatus::New) => "has not been approved".into(),
        Ok(_) => "has changed since it was approved".into(),
        Err(error) => format!("cannot be checked: {error}"),
    };
    let message = if is_machines {
        format!(
            "This hook of the machine's did not run: it runs this project's code, which {why}. Review it with `tenter trust`."
        )
    } else {
        format!("This project hook did not run, because it {why}. Review it with `tenter trust`.")
    };
    let run = if !is_guard {
        report.add_own_decision(&hook.name, Verdict::Pass, &message)
    } else if event.kind == EventKind::PostTool {
        report.outcome.output = Some(format!("{}\n[{}] {message}", Outcome::WITHHELD, hook.name));
        report.add_own_decision(&hook.name, Verdict::Pass, &message)
    } else if event.kind.is_stop_event() {
        report.refuse_ending(&hook.name, &message)
    } else if is_machines && !skipped.entry.may_be_loosened() {
        // A yes to a question would lift it.
        report.add_own_decision(&hook.name, Verdict::Deny, &message)
    } else {
        report.add_own_decision(&hook.name, Verdict::Ask, &message)
    };
    run.verdict = Conclusion::Skipped;
}

fn account_for_broken_config(dispatch: &Dispatch, event: &Event, approvals: &Approvals, report: &mut ReportBuilder) {
    let policy = dispatch.policy;
    let mut errors = Vec::new();
    for (layer, error) in policy.broken() {
        if *layer != Layer::Project || !approvals.ignores(policy.project_of(&error.file)) {
            errors.push(error);
        }
    }
    let is_repair = event.actions().iter().all(|action| is_on_broken_file(action, &errors, &*dispatch.locator));
    for error in &errors {
        let message = format!("A config file does not load, so its hooks cannot run. Fix {error}");
        let run = match event.kind {
            EventKind::PreTool if is_repair => report.add_own_decision(Outcome::OWN_NAME, Verdict::Ask, &message),
            kind if kind.is_gate() => report.add_own_decision(Outcome::OWN_NAME, Verdict::Deny, &message),
            kind if kind.is_stop_event() => report.refuse_ending(Outcome::OWN_NAME, &message),
            _ => report.add_own_decision(Outcome::OWN_NAME, Verdict::Pass, &message),
        };
        run.verdict = Conclusion::Failed;
        // The file may hold a redactor.
        if event.kind == EventKind::PostTool && !is_repair {
            report.withhold(&message);
        }
    }
}

fn is_on_broken_file(action: &Action, errors: &[&ConfigError], locator: &dyn Locator) -> bool {
    let Some(path) = action.path() else { return false };
    action.kind() != ActionKind::Delete && errors.iter().any(|error| locator.resolve(&error.file) == path.resolved)
}

/// Says which of the user's folders are not in use, and lists the guards that are to be missed if they go.
pub(super) fn at_session_start(dispatch: &Dispatch, approvals: &Approvals, outcome: &mut Outcome) {
    for entry in approvals.unlisted(dispatch.policy) {
        dispatch.trust.source.amend(&entry.project, &|approvals| {
            approvals.list(entry);
        });
    }
    let folders = &dispatch.trust.folders;
    for note in &folders.passed_over {
        outcome.add_own_notice(note);
    }
    if folders.lack_home() && folders.config.is_none() {
        outcome.add_own_notice("HOME is not set, so no hooks of your own were looked for.");
    }
}
