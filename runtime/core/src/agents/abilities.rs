//! What an agent can honour, and what is done where it cannot: the stricter thing, or a word on what was dropped.

use super::Agent;
use crate::{Event, EventKind, Outcome, Verdict};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ability {
    Deny,
    Ask,
    Approve,
    Halt,
    /// Take new arguments for the tool.
    Rewrite,
    Context,
    /// Show the model another result than the tool's.
    Output,
    Notice,
}

pub(super) fn fit(agent: &Agent, event: &Event, abilities: &[Ability], outcome: &mut Outcome) {
    let can = |ability| abilities.contains(&ability);
    let cannot = |deed: &str| format!("{} cannot {deed} on {}", agent.title, event.name);

    if outcome.verdict >= Verdict::Deny {
        outcome.input = None;
    }
    // The guards judged the new input, so the old one must not run.
    if !can(Ability::Rewrite)
        && let Some(input) = outcome.input.take()
    {
        outcome
            .rule(Verdict::Deny, &format!("{}. Make this call instead: {}", cannot("rewrite a call"), input.as_str()));
    }
    if !can(Ability::Output) && outcome.output.take().is_some() {
        let problem = format!("{}, so it is still in the conversation.", cannot("replace a result"));
        if can(Ability::Halt) {
            outcome.rule(Verdict::Halt, &format!("{problem} The turn was ended before the model read it."));
        } else {
            outcome.waive(&problem);
        }
    }
    if outcome.verdict == Verdict::Ask && !can(Ability::Ask) {
        // Elsewhere a denial is a power that the hook may not have been granted.
        if event.kind.is_gate() {
            outcome.rule(Verdict::Deny, &format!("{}, so this is refused.", cannot("ask the user")));
        } else {
            outcome.waive(&format!("{}.", cannot("ask the user")));
        }
    }
    if outcome.verdict == Verdict::Halt && !can(Ability::Halt) {
        if event.kind.is_gate() || event.kind == EventKind::PermissionRequest || outcome.output.is_some() {
            outcome.verdict = Verdict::Deny;
            outcome.tell(&format!("{}, so only this step is refused.", cannot("end the task")));
        } else {
            outcome.waive(&format!("{}.", cannot("end the task")));
        }
    }
    if outcome.verdict == Verdict::Deny && !can(Ability::Deny) && outcome.output.is_none() {
        outcome.waive(&format!("{}, so the denial was dropped.", cannot("be stopped")));
    }
    if outcome.verdict == Verdict::Approve && !can(Ability::Approve) {
        outcome.waive(&format!("{}, so its own rules decide.", cannot("take an approval")));
    }
    if !can(Ability::Context) && !outcome.contexts.is_empty() {
        let hooks: Vec<_> = outcome.contexts.drain(..).map(|remark| format!("`{}`", remark.hook)).collect();
        outcome.tell(&format!("{}, so that from {} was dropped.", cannot("take context"), hooks.join(", ")));
    }
    outcome.cap_context(agent.context_cap);
}
