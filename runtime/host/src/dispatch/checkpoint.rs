//! Claude Code can neither replace the result of a failed tool nor be halted on that event. It can be halted at the next
//! one, which still comes before the model reads the result. So the halt is kept until then.

use super::Findings;
use crate::scene::Scene;
use crate::state::{Scope, Store};
use crate::{Error, Policy};
use tenter_core::agents::Ability;
use tenter_core::{Event, Outcome, Verdict};

const KEY: &str = "halt";

/// Whether [`keep_or_halt`] has anything to do.
pub(super) fn is_due(policy: &Policy, event: &Event, outcome: &Outcome) -> bool {
    let Some(checkpoint) = event.protocol.and_then(|agent| agent.checkpoint()) else { return false };
    (event.name == checkpoint.names[0] && policy.may_withhold())
        || (outcome.output.is_some() && !event.abilities.contains(&Ability::Output))
}

pub(super) async fn keep_or_halt(
    policy: &Policy,
    scene: &Scene,
    event: &Event,
    findings: &mut Findings,
) -> Result<(), Error> {
    let mut store = Store::open(scene, &policy.project, ["", Outcome::OWN_NAME], event).await?;
    let key = format!("{KEY} {}", event.subagent.as_deref().unwrap_or_default());
    if findings.outcome.output.is_some() {
        store.set(Scope::Session, key, String::new())?;
    } else if store.get(Scope::Session, &key).is_some() {
        store.delete(Scope::Session, &key);
        let reason = "A hook objected to the result of a failed tool, which cannot be replaced. The turn was ended before the model read it.";
        findings.rule(Outcome::OWN_NAME, Verdict::Halt, reason);
    }
    store.commit()
}
