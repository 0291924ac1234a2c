//! The ways out of one objection, other than allowing the call.

use serde::Serialize;
use tenter_core::config::Source;
use tenter_core::decide::reason;
use tenter_host::internals::journal::{Conclusion, Record};
use tenter_host::{Entry, Layer};

#[derive(Debug, Serialize)]
pub struct ExplainedObjection {
    pub hook: String,
    pub verdict: Conclusion,
    pub reason: String,
    pub rule: Option<String>,
    /// Where the hook's entry is now.
    pub layer: Option<Layer>,
    pub file: Option<String>,
    pub line: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct WayOut {
    pub kind: WayKind,
    /// What to run, if a command does it.
    pub command: Option<String>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WayKind {
    Once,
    Always,
    /// Mend a hook that failed or did not run.
    Repair,
    /// Change the hook's settings.
    Setting,
    Disable,
    /// Someone else must do it, or the user by hand.
    Manual,
}

pub fn for_objection(objection: &ExplainedObjection, entry: Option<&Entry>, record: &Record) -> Vec<WayOut> {
    let name = &objection.hook;
    let Some(entry) = entry else { return vec![without_entry(objection)] };
    let place = format!("{}:{}", entry.hook.file, entry.hook.line);
    let mut ways = Vec::new();
    if objection.verdict == Conclusion::Failed {
        let was_refused = record.hooks.iter().any(|run| run.name == *name && !run.needs.is_empty());
        if was_refused {
            ways.push(by_command(WayKind::Repair, "grant", name, "Offers what the hook was refused."));
        }
        ways.push(by_command(WayKind::Repair, "log --verdict failed --hook", name, "Shows what the hook printed."));
    }
    if entry.layer == Layer::Machine {
        ways.push(by_hand(WayKind::Manual, format!("Ask an administrator to change `{name}`, at {place}.")));
        return ways;
    }
    if entry.is_of_pack() {
        let text =
            format!("Ask whoever keeps its pack to change it, or set `mode = \"observe\"` for the pack at {place}.");
        ways.push(by_hand(WayKind::Manual, text));
        return ways;
    }
    if objection.verdict == Conclusion::Failed {
        let text = format!("To let calls go on whenever it fails, set `on-error = \"continue\"` at {place}.");
        ways.push(by_hand(WayKind::Setting, text));
    } else if let Some(advice) = setting(entry, objection.rule.as_deref()) {
        ways.push(by_hand(WayKind::Setting, format!("{advice}, at {place}.")));
    }
    ways.push(match &entry.hook.origin {
        Some(origin) => by_hand(WayKind::Disable, format!("To do without the hook, take it out of {origin}.")),
        None => {
            let subcommand = if entry.layer == Layer::Project { "hooks disable --project" } else { "hooks disable" };
            by_command(WayKind::Disable, subcommand, name, "Turns the whole hook off.")
        }
    });
    ways
}

fn without_entry(objection: &ExplainedObjection) -> WayOut {
    let tenter = |subcommand: &str, text: &str| WayOut {
        kind: WayKind::Repair,
        command: Some(format!("tenter {subcommand}")),
        text: text.into(),
    };
    match objection.verdict {
        Conclusion::Skipped => tenter("trust", "Shows what has changed in the hook, and lets it run again."),
        Conclusion::Failed => tenter("doctor", "Checks the config and the hooks, and names what to mend."),
        _ => by_hand(WayKind::Manual, "Do it yourself, outside the agent.".into()),
    }
}

/// The id that the reason ends in. The rules of `rules` have none, and go by their numbers.
pub fn rule(given: &str, entry: Option<&Entry>) -> Option<String> {
    let numbered = entry.filter(|entry| builtin(entry) == Some("rules")).and_then(|entry| {
        let settings: serde_json::Value = serde_json::from_str(&entry.hook.settings).ok()?;
        let lines = format!("\n{given}\n");
        let is_given = |text: &str| lines.contains(&format!("\n{}\n", text.trim()));
        let mut numbers = Vec::new();
        for (number, rule) in (1..).zip(settings["rules"].as_array()?) {
            if ["deny", "ask"].iter().filter_map(|key| rule[key].as_str()).any(is_given) {
                numbers.push(format!("rule {number}"));
            }
        }
        (!numbers.is_empty()).then(|| numbers.join(", "))
    });
    numbered.or_else(|| reason::rule(given).map(String::from))
}

/// How a bundled hook is told not to object to such calls at all.
fn setting(entry: &Entry, rule: Option<&str>) -> Option<String> {
    Some(match (builtin(entry)?, rule) {
        ("rules", rule) => format!("Change {} in `settings.rules`", rule.unwrap_or("the rule")),
        ("protect-paths", _) => "To stop protecting the file, add it with a `!` to its list in `settings`".into(),
        ("secrets", _) => {
            "If it is no secret, add a part of it to `settings.allow`, or its file to `settings.allow-paths`".into()
        }
        (_, Some(rule)) => format!("To turn the rule off for every call, add \"{rule}\" to `settings.off`"),
        (_, None) => return None,
    })
}

fn builtin(entry: &Entry) -> Option<&str> {
    if let Source::Builtin(name) = &entry.hook.source { Some(name) } else { None }
}

fn by_command(kind: WayKind, subcommand: &str, hook: &str, text: &str) -> WayOut {
    let hook = shlex::try_quote(hook).unwrap_or_default();
    WayOut { kind, command: Some(format!("tenter {subcommand} {hook}")), text: text.into() }
}

fn by_hand(kind: WayKind, text: String) -> WayOut {
    WayOut { kind, command: None, text }
}
