//! The order in which hooks are asked, and what each answer may change.
//!
//! The caller runs the hooks: it takes a [`Turn`], asks that hook about [`Round::event`] and records the result, until
//! no turn is left. That keeps these rules free of I/O.

use super::{Decision, Failure, MAX_REASON, Outcome, Verdict};
use crate::config::{Effect, Hook, Mode, OnError};
use crate::paths::Locator;
use crate::{Anchors, Event, EventKind, Phase, text};
use std::sync::Arc;

/// More than any agent takes; the agent's own cap applies later.
const MAX_CONTEXT: usize = 100_000;

pub struct Round<'a> {
    event: Arc<Event>,
    locator: &'a dyn Locator,
    seats: Vec<Seat<'a>>,
    /// How many rewrites have changed the event.
    version: u32,
    /// Counts through the seats twice: once for rewrites, once for verdicts.
    position: usize,
}

struct Seat<'a> {
    hook: &'a Hook,
    anchors: Anchors<'a>,
    /// What counts of the hook's answers, and the version of the event that it last saw.
    answered: Option<(Decision, u32)>,
    failed: bool,
}

/// One hook to ask.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// Its place among the hooks given to [`Round::new`].
    pub index: usize,
    /// It is asked twice about this call, and this is the time for which its state is not kept.
    pub again: bool,
    may_rewrite: bool,
}

/// A hook's answer once it has been checked and cleaned.
pub type Answer = Result<Decision, Failure>;

impl<'a> Round<'a> {
    /// `event` must have been located.
    pub fn new(
        event: Event,
        hooks: impl IntoIterator<Item = (&'a Hook, Anchors<'a>)>,
        locator: &'a dyn Locator,
    ) -> Self {
        let seats =
            hooks.into_iter().map(|(hook, anchors)| Seat { hook, anchors, answered: None, failed: false }).collect();
        Self { event: Arc::new(event), locator, seats, version: 0, position: 0 }
    }

    /// The event with every rewrite so far.
    pub fn event(&self) -> &Arc<Event> {
        &self.event
    }

    pub fn next_turn(&mut self) -> Option<Turn> {
        while self.position < 2 * self.seats.len() {
            let (index, may_rewrite) = (self.position % self.seats.len(), self.position < self.seats.len());
            self.position += 1;
            let seat = &mut self.seats[index];
            let due = match &seat.answered {
                _ if self.event.phase == if may_rewrite { Phase::Verdicts } else { Phase::Rewrites } => false,
                _ if may_rewrite => seat.hook.may_rewrite(self.event.kind) && seat.hook.mode == Mode::Enforce,
                Some((_, version)) => *version != self.version,
                None => true,
            };
            if !due {
                continue;
            }
            if seat.hook.selects(&self.event, seat.anchors) {
                return Some(Turn {
                    index,
                    again: seat.answered.is_some() || self.event.phase == Phase::Rewrites,
                    may_rewrite,
                });
            }
            // An approval was for a call that is no longer the one to be made.
            if let Some((decision @ Decision { verdict: Verdict::Approve, .. }, _)) = &mut seat.answered {
                decision.verdict = Verdict::Pass;
            }
        }
        None
    }

    /// Checks an answer against the hook's grant and the event, and returns it as the journal should have it.
    pub fn check(&self, turn: Turn, answer: Answer) -> (Answer, Option<Event>) {
        let checked = answer.and_then(|decision| {
            self.seats[turn.index].hook.check_effects(&decision, self.event.kind)?;
            let rewritten = decision.rewrite.as_ref().map(|rewrite| self.event.rewritten(rewrite, self.locator));
            let rewritten =
                rewritten.transpose().map_err(|why| Failure::in_hook(format!("gave a bad rewrite: {why}")))?;
            Ok((cleaned(decision), rewritten.flatten()))
        });
        match checked {
            Ok((decision, rewritten)) => (Ok(decision), rewritten),
            Err(failure) => (Err(failure), None),
        }
    }

    /// Takes what [`Round::check`] returned.
    pub fn record(&mut self, turn: Turn, answer: &Answer, rewritten: Option<Event>) {
        let seat = &mut self.seats[turn.index];
        if seat.hook.mode == Mode::Observe {
            return;
        }
        let mut decision = answer.clone().unwrap_or_else(|failure| after_failure(seat.hook, self.event.kind, &failure));
        seat.failed |= answer.is_err();
        match rewritten {
            Some(event) if turn.may_rewrite => (self.event, self.version) = (Arc::new(event), self.version + 1),
            // It approves the call as it would have rewritten it, which is not the call to be made.
            Some(_) if decision.verdict == Verdict::Approve => decision.verdict = Verdict::Pass,
            _ => {}
        }
        if let Some((first, _)) = seat.answered.take() {
            // An objection stands: a later rewrite is no way around a guard, or around its failure.
            let (verdict, reason) = match first.verdict {
                Verdict::Ask | Verdict::Deny | Verdict::Halt if first.verdict > decision.verdict => {
                    (first.verdict, first.reason)
                }
                _ => (decision.verdict, decision.reason),
            };
            let notice = if answer.is_err() { decision.notice.or(first.notice) } else { first.notice };
            decision = Decision { verdict, reason, notice, ..first };
        }
        seat.answered = Some((decision, self.version));
    }

    /// Adds every answer to `outcome`, in the order of the hooks.
    pub fn finish(self, outcome: &mut Outcome) -> Arc<Event> {
        let mut withheld = Outcome::default();
        for Seat { hook, answered, failed, .. } in &self.seats {
            let Some((decision, _)) = answered else { continue };
            outcome.add(&hook.name, decision);
            if self.event.kind == EventKind::PostTool
                && decision.verdict >= Verdict::Deny
                && (*failed || hook.grant.allows(Effect::Rewrite))
            {
                withheld.add(&hook.name, decision);
            }
        }
        outcome.input = self
            .event
            .tool
            .as_ref()
            .filter(|_| self.event.kind == EventKind::PreTool)
            .and_then(|tool| tool.rewritten_input().cloned());
        let rewritten = || self.event.result.as_ref()?.rewritten.clone();
        let withheld = withheld.reason().map(|reason| format!("{}\n{reason}", Outcome::WITHHELD));
        outcome.output = withheld.or(outcome.output.take()).or_else(rewritten);
        self.event
    }
}

fn cleaned(decision: Decision) -> Decision {
    let clean = |text: &str, max| Some(text::clean(text.trim(), max)).filter(|text| !text.is_empty());
    let unexplained = || if decision.verdict >= Verdict::Ask { "No reason was given.".into() } else { String::new() };
    Decision {
        reason: clean(&decision.reason, MAX_REASON).unwrap_or_else(unexplained),
        context: decision.context.and_then(|text| clean(&text, MAX_CONTEXT)),
        notice: decision.notice.and_then(|text| clean(&text, MAX_REASON)),
        ..decision
    }
}

fn after_failure(hook: &Hook, kind: EventKind, failure: &Failure) -> Decision {
    let message = format!("This hook {failure} ({}).", text::one_line(&hook.place(), MAX_REASON));
    match hook.on_failure(kind, failure) {
        OnError::Continue => Decision::notice(message),
        // The user is shown the reason for a refused call or prompt, but not for other denials.
        OnError::Deny if kind.is_gate() => Decision::new(Verdict::Deny, message),
        OnError::Deny => Decision { notice: Some(message.clone()), ..Decision::new(Verdict::Deny, message) },
    }
}

#[cfg(test)]
mod tests;
