//! Keeps an agent from changing its own hooks by mistake. It cannot hold one that has a shell and means to get out.

use crate::policy::OwnFiles;
use tenter_core::agents::AGENTS;
use tenter_core::paths::{self, FilePath, Locator};
use tenter_core::shell::{Access, Command};
use tenter_core::tools::{Action, CommandLine};
use tenter_core::{Event, EventKind, Verdict, protected};

/// tenter's commands that change which hooks run.
const CHANGING_COMMANDS: [&[&str]; 12] = [
    &["trust"],
    &["init"],
    &["install"],
    &["uninstall"],
    &["new"],
    &["build"],
    &["ui"],
    &["hooks", "add"],
    &["hooks", "remove"],
    &["hooks", "enable"],
    &["hooks", "disable"],
    &["hooks", "update"],
];

/// A line that has none of these, and names none of the hooks' files, is not parsed: parsing takes time.
const TELLS: [&str; 12] = [
    "tenter", "claude", "codex", "gemini", "copilot", "cursor", "cline", "whycodes", "hook", ".wasm", ".cache",
    ".local",
];

pub const OWN_FILE: &str = "Only tenter changes tenter's own files";

type Ruling = (Verdict, String);

pub fn check(event: &Event, own: &OwnFiles, locator: &dyn Locator) -> Option<Ruling> {
    let rule = |action: &Action| match action {
        Action::Shell(line) => check_line(line, own, locator),
        action => check_change(action.changed_path()?, false, own),
    };
    strictest(event.actions().iter().filter(|_| event.kind == EventKind::PreTool).filter_map(rule))
}

fn strictest(rulings: impl Iterator<Item = Ruling>) -> Option<Ruling> {
    rulings.max_by_key(|(verdict, _)| *verdict)
}

fn check_change(path: &FilePath, with_all_below: bool, own: &OwnFiles) -> Option<Ruling> {
    let holds = |files: &[String]| {
        with_all_below
            && files.iter().any(|file| paths::is_within(file, &path.resolved) && std::fs::exists(file).unwrap_or(false))
    };
    let names = &path.names()[usize::from(path.written == path.resolved)..];
    if names.iter().any(|name| own.is_private(name)) {
        return Some((Verdict::Deny, format!("{OWN_FILE}: {}", path.written)));
    }
    let is_setting = names.iter().any(|name| own.is_setting(name)) || holds(own.settings()) || holds(own.private());
    is_setting.then(|| (Verdict::Ask, format!("Changing {} changes which hooks run.", path.written)))
}

fn check_line(line: &CommandLine, own: &OwnFiles, locator: &dyn Locator) -> Option<Ruling> {
    let bare = line.text.to_lowercase().replace(['\'', '"', '\\'], "");
    let is_inside = protected::is_never_writable(&line.cwd) || line.cwd.contains("tenter");
    if !is_inside
        && !TELLS.iter().any(|tell| bare.contains(tell))
        && !own.last_names().any(|name| bare.contains(&name.to_lowercase()))
    {
        return None;
    }
    let commands = &line.script(locator).commands;
    let changes = commands
        .iter()
        .flat_map(|command| &command.files)
        .filter(|file| matches!(file.access, Access::Write | Access::Delete));
    let by_file = changes.filter_map(|file| {
        // Some of what is below a folder, as an archive or a recursive copy writes.
        let folder = file
            .path
            .resolved
            .split_once("/**/")
            .filter(|(_, name)| may_be_a_setting(name))
            .map(|(folder, _)| folder)
            .filter(|folder| protected::is_never_writable(folder));
        let whole = folder.map(|folder| FilePath { written: folder.into(), resolved: folder.into() });
        check_change(&file.path, file.recursive, own).or_else(|| check_change(&whole?, true, own))
    });
    strictest(by_file.chain(commands.iter().filter_map(check_command)))
}

/// `name` is a glob, or what stands for files that cannot be listed.
fn may_be_a_setting(name: &str) -> bool {
    let fixed = protected::AGENT_HOOK_SETTINGS.iter().chain(&[crate::Policy::FILE_NAME, "tenter.json"]);
    // Some agents run scripts that are named after their events.
    let scripts = AGENTS.iter().flat_map(|agent| agent.events).flat_map(|row| row.names);
    let mut known = fixed.chain(scripts).flat_map(|file| file.split('/'));
    name.starts_with('[') || known.any(|part| tenter_glob::matches_name(&name.to_lowercase(), &part.to_lowercase()))
}

fn check_command(command: &Command) -> Option<Ruling> {
    let words: Vec<_> = command.arguments.iter().map(|word| word.text.as_str()).collect();
    let only_looks =
        words.iter().take_while(|word| **word != "--").any(|word| matches!(*word, "--help" | "-h" | "--list"));
    let changing = CHANGING_COMMANDS
        .iter()
        .find(|changing| command.name == "tenter" && !only_looks && words.starts_with(changing))?;
    Some((Verdict::Ask, format!("`tenter {}` changes which hooks run.", changing.join(" "))))
}
