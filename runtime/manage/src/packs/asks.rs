//! What a hook asks for beyond the bare sandbox, in a form in which two versions can be compared.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use tenter_core::config::{Grant, Hook};
use tenter_core::{EventKind, Globs, text};
use tenter_host::internals::hash;

const FULL_RIGHTS: &str = "run with all of your rights";

/// These are stored, so their words stay as they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asks {
    pub hook: String,
    /// Each is one power, and follows "It asks to".
    pub powers: BTreeSet<String>,
}

impl Asks {
    pub(super) fn of_hook(hook: &Hook) -> Self {
        let mut asks = Self::of_grant(&hook.name, &Grant::default());
        if hook.has_full_rights() {
            asks.powers.insert(FULL_RIGHTS.into());
        } else if !hook.is_bare() {
            asks = Self::of_grant(&hook.name, &hook.grant);
            let events = hook.on.iter().filter(|kind| **kind != EventKind::PreTool);
            asks.powers.extend(events.map(|kind| format!("see each {kind} event")));
            asks.powers.extend(hook.limits.raised().iter().map(|limit| format!("use {limit}")));
            asks.powers.extend((!hook.source.is_sandboxed()).then(|| "run natively, confined".into()));
            asks.powers.extend(hook.source.is_sandboxed_script().then(|| "run a Python or Node script".into()));
        }
        asks
    }

    pub(super) fn of_grant(name: &str, grant: &Grant) -> Self {
        let mut powers = BTreeSet::new();
        // Taking an exception away is asking for more, so each is a part of the power that it narrows.
        let mut add = |deed: &str, items: Vec<String>, exceptions: Vec<String>| {
            let but = if exceptions.is_empty() { String::new() } else { format!(" but for {}", exceptions.join(", ")) };
            powers.extend(items.iter().map(|item| format!("{deed} {item}{but}")));
        };
        for (deed, globs) in [("read", &grant.read), ("change", &grant.write)] {
            let (items, exceptions) = split(globs);
            add(deed, items, exceptions);
        }
        let ruled_out = &grant.ruled_out;
        add("read the variable", quoted(&grant.env), quoted(&ruled_out.env));
        add("run", quoted(&grant.exec), quoted(&ruled_out.exec));
        let whole_network = ruled_out.network.then(|| "`*`".to_owned());
        add(
            "send requests to",
            quoted(&grant.http),
            quoted(&ruled_out.http).into_iter().chain(whole_network).collect(),
        );
        add("have the effect", quoted(&grant.effects), Vec::new());
        powers.extend(grant.transcript.then(|| "read the whole conversation".into()));
        Self { hook: name.into(), powers }
    }

    /// The same for any version with these powers, whatever its hooks are called.
    pub(super) fn hash_of(all: &[Self]) -> String {
        let powers = BTreeSet::from_iter(all.iter().map(|asks| &asks.powers).filter(|powers| !powers.is_empty()));
        hash::sha256(serde_json::json!(powers).to_string())
    }

    /// Those of `wanted` that no one hook of `accepted` covers. Two hooks' powers together are more than either's.
    pub fn beyond(accepted: &[Self], wanted: &[Self]) -> Vec<Self> {
        let covers = |old: &Self, new: &Self| old.powers.contains(FULL_RIGHTS) || new.powers.is_subset(&old.powers);
        let is_covered = |new: &Self| new.powers.is_empty() || accepted.iter().any(|old| covers(old, new));
        let news_in = |new: &Self| {
            let old = accepted.iter().find(|old| old.hook == new.hook);
            Self { powers: old.map_or(new.powers.clone(), |old| &new.powers - &old.powers), hook: new.hook.clone() }
        };
        wanted.iter().filter(|new| !is_covered(new)).map(news_in).collect()
    }
}

fn quoted<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| format!("`{}`", text::revealed(&item.to_string()))).collect()
}

fn split(globs: &Globs) -> (Vec<String>, Vec<String>) {
    let written = globs.written().iter();
    (
        quoted(written.clone().filter(|glob| !glob.starts_with('!'))),
        quoted(written.filter_map(|glob| glob.strip_prefix('!'))),
    )
}
