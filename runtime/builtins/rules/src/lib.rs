//! Denies, asks or adds context by event, tool, path, program or pattern, with no code.

use regex_lite::Regex;
use serde::Deserialize;
use tenter_sdk::shell::{self, Access, Command};
use tenter_sdk::{Action, CommandLine, Context, Decision, Event, Globs, Result, matches_name, payload};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    rules: Vec<Rule>,
}

/// Every test that is given must fit, and all of them on the same action.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rule {
    on: Vec<String>,
    tools: Vec<String>,
    actions: Vec<String>,
    paths: Globs,
    programs: Vec<String>,
    pattern: Option<String>,
    deny: Option<String>,
    ask: Option<String>,
    context: Option<String>,
}

const ACTIONS: [&str; 8] = ["shell", "read", "search", "write", "delete", "fetch", "mcp", "other"];

fn on_event(ctx: &Context, settings: Settings) -> Result {
    let (mut denials, mut questions, mut contexts) = (Vec::new(), Vec::new(), Vec::new());
    for (number, rule) in (1..).zip(&settings.rules) {
        let pattern = rule.check().map_err(|problem| format!("rule {number} {problem}"))?;
        if rule.fits(ctx, pattern.as_ref(), false) {
            denials.extend(rule.deny.as_deref());
            questions.extend(rule.ask.as_deref());
            contexts.extend(rule.context.as_deref());
        } else if !rule.paths.is_empty() && rule.fits(ctx, pattern.as_ref(), true) {
            // After the tool there is nobody to ask.
            let doubts = if matches!(ctx.event, Event::PostTool(_)) { &mut denials } else { &mut questions };
            doubts.extend(rule.deny.as_deref());
            questions.extend(rule.ask.as_deref().filter(|_| rule.deny.is_none()));
        }
    }
    let joined = |texts: Vec<&str>| Some(texts.join("\n")).filter(|all| !all.is_empty());
    let verdict = joined(denials).map(Decision::deny).or(joined(questions).map(Decision::ask));
    Ok(Decision { context: joined(contexts), ..verdict.unwrap_or_else(Decision::pass) })
}

impl Rule {
    /// A slip would otherwise make a rule that never fits.
    fn check(&self) -> std::result::Result<Option<Regex>, String> {
        if ![&self.deny, &self.ask, &self.context].into_iter().flatten().any(|text| !text.is_empty()) {
            return Err("needs a text in `deny`, `ask` or `context`".into());
        }
        let unknown = |given: &[String], known: &[&str]| {
            given
                .iter()
                .find(|name| !known.contains(&name.as_str()))
                .map(|name| format!("has `{name}`; use one of {}", known.join(", ")))
        };
        unknown(&self.on, &Event::NAMES).or(unknown(&self.actions, &ACTIONS)).map_or(Ok(()), Err)?;
        self.pattern.as_deref().map(Regex::new).transpose().map_err(|error| format!("has a bad pattern: {error}"))
    }

    /// With `guess`, any word of a line that could not be followed is taken for a file, used in any way.
    fn fits(&self, ctx: &Context, pattern: Option<&Regex>, guess: bool) -> bool {
        let found_in = |text: &dyn Fn() -> Option<String>| {
            pattern.is_none_or(|pattern| text().is_some_and(|text| pattern.is_match(&text)))
        };
        let is_about_calls =
            !(self.tools.is_empty() && self.actions.is_empty() && self.paths.is_empty() && self.programs.is_empty());
        (self.on.is_empty() || self.on.iter().any(|name| name == ctx.event.name()))
            && match ctx.tool() {
                None => !is_about_calls && found_in(&|| event_text(&ctx.event)),
                Some(call) => {
                    (self.tools.is_empty() || self.tools.iter().any(|glob| matches_name(glob, &call.name)))
                        && ctx.actions().any(|(index, action)| {
                            self.fits_action(ctx, index, action, guess) && found_in(&|| action_text(ctx, index, action))
                        })
                }
            }
    }

    fn fits_action(&self, ctx: &Context, index: u32, action: &Action, guess: bool) -> bool {
        let is_wanted = |kind: &str| self.actions.is_empty() || self.actions.iter().any(|wanted| wanted == kind);
        let (kind, path) = match action {
            Action::Shell(_) if self.paths.is_empty() && self.programs.is_empty() => ("shell", None),
            Action::Shell(line) => {
                return shell::analyze(index).is_some_and(|script| {
                    script.commands.iter().any(|command| self.fits_command(ctx, command, &is_wanted))
                        || (!script.complete && (guess || self.paths.is_empty()) && self.is_mentioned(ctx, line))
                });
            }
            Action::Read(path) => ("read", Some(path)),
            Action::Search(path) => ("search", Some(path)),
            Action::Write(path) => ("write", Some(path)),
            Action::Delete(path) => ("delete", Some(path)),
            Action::Fetch(_) => ("fetch", None),
            Action::Mcp(_) => ("mcp", None),
            Action::Other(_) => ("other", None),
        };
        self.programs.is_empty()
            && is_wanted(kind)
            && (self.paths.is_empty() || path.is_some_and(|path| ctx.matches(&self.paths, path)))
    }

    /// A line that could not be followed may hold anything that it mentions.
    fn is_mentioned(&self, ctx: &Context, line: &CommandLine) -> bool {
        let has = |wanted: &str| {
            shell::loose_words(&line.text).any(|word| word == wanted || word.rsplit('/').next() == Some(wanted))
        };
        (self.programs.is_empty() || self.programs.iter().any(|phrase| phrase.split_whitespace().all(has)))
            && (self.paths.is_empty() || line.loose_paths(ctx).iter().any(|path| ctx.matches(&self.paths, path)))
    }

    /// A command that writes a file is a `write` of that file too, and so on.
    fn fits_command(&self, ctx: &Context, command: &Command, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        let kind = |access| match access {
            Access::Read => "read",
            Access::Write => "write",
            Access::Delete => "delete",
            Access::Mention => "shell",
        };
        (self.programs.is_empty() || self.programs.iter().any(|phrase| command.is(phrase)))
            && match self.paths.is_empty() {
                true => is_wanted("shell"),
                false => command.files.iter().any(|file| {
                    (is_wanted("shell") || is_wanted(kind(file.access))) && ctx.matches(&self.paths, &file.path)
                }),
            }
    }
}

fn event_text(event: &Event) -> Option<String> {
    match event {
        Event::Prompt(text)
        | Event::Notification(text)
        | Event::TurnEnd(text)
        | Event::SubagentEnd(text)
        | Event::Other(text) => Some(text.clone()),
        _ => None,
    }
}

fn action_text(ctx: &Context, index: u32, action: &Action) -> Option<String> {
    match action {
        _ if matches!(ctx.event, Event::PostTool(_)) => payload::output(),
        Action::Shell(line) => Some(line.text.clone()),
        Action::Write(_) => payload::new_text(index),
        Action::Fetch(url) => Some(url.clone()),
        _ => payload::input_text(),
    }
}

tenter_sdk::hook!(on_event, "hook.toml");
