//! A denied ending makes the agent carry on, so a hook that always denies would keep it going for ever.

use super::Dispatch;
use crate::error::Error;
use crate::store::state::Scope;
use tenter_core::{Event, Outcome, Verdict};

const MAX_IN_A_ROW: u32 = 5;
/// A hook that was written for an agent gets as many as Claude Code and Copilot CLI would give it.
const MAX_IN_A_ROW_IF_INCLUDED: u32 = 8;

pub(super) async fn limit_denials(dispatch: &Dispatch<'_>, event: &Event, outcome: &mut Outcome) {
    let denied = outcome.verdict == Verdict::Deny;
    let is_included = |name: &str| {
        let mut entries = dispatch.policy.entries().iter();
        entries.any(|entry| entry.hook.name == name && entry.hook.origin.is_some() && !entry.is_of_pack())
    };
    let are_all_included = outcome.reasons.iter().all(|reason| is_included(&reason.hook));
    let most = if are_all_included { MAX_IN_A_ROW_IF_INCLUDED } else { MAX_IN_A_ROW };
    match count_denial(dispatch, event, denied, most).await {
        Ok(count) if count > most => {
            outcome.downgrade_to_notice(&format!(
                "The agent was told to carry on {most} times in a row, and may now stop."
            ));
        }
        Err(error) if denied && event.continuing => {
            outcome
                .downgrade_to_notice(&format!("The agent may stop, because its denials cannot be counted: {error}."));
        }
        _ => {}
    }
}

/// Counted here, since not every agent's own flag can be relied on.
async fn count_denial(dispatch: &Dispatch<'_>, event: &Event, denied: bool, most: u32) -> Result<u32, Error> {
    let mut store = dispatch.own_state(event).await?;
    let key = format!("{} {}", event.kind, event.subagent.as_deref().unwrap_or_default());
    let before: u32 = store.get(Scope::Session, &key).and_then(|count| count.parse().ok()).unwrap_or(0);
    let count = if denied { before + 1 } else { 0 };
    if (1..=most).contains(&count) {
        store.set(Scope::Session, key, count.to_string())?;
    } else {
        store.delete(Scope::Session, &key);
    }
    store.commit().map(|()| count)
}
