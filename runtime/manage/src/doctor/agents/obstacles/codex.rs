//! Codex's switches, and its records of which projects and handlers the user has approved.

use super::ObstacleCheck;
use super::settings_files::{SettingsFiles, read_text, read_toml};
use crate::install::{HookLocation, Scope, TERMINAL_FEATURE};
use serde_json::Value;
use std::collections::BTreeMap;
use tenter_core::agents::Lookup;
use tenter_core::agents::codex::{CONFIG, MANAGED_CONFIG, REQUIREMENTS};
use tenter_core::config::parse_toml;
use tenter_core::paths::{self, AbsolutePath};
use tenter_host::internals::plugins::codex::{digests, snake_case};
use tenter_host::internals::{files, links};

pub fn find_obstacles(check: &mut ObstacleCheck) {
    if !check.is_managed() {
        check.require_strict_json();
    }
    let agent = check.location.agent;
    let project = &check.policy.project;
    let user = HookLocation::of_user(agent, project, check.folders).and_then(|location| location.codex_config());
    let in_project = HookLocation::in_project(agent, Lookup::EveryLevel, project);
    let mut own = Vec::from_iter(user.clone());
    own.extend(in_project.iter().filter_map(HookLocation::codex_config));
    for file in &own {
        if let Err(error) = parse_toml::<toml::Table>(file, &read_text(file)) {
            return check.problem(format!("Codex cannot load its settings: {error}"), "Correct that file.");
        }
    }
    let required = check.machine_files(REQUIREMENTS);
    let all = [check.machine_files(CONFIG), own, check.machine_files(MANAGED_CONFIG), required.clone()];
    let settings = SettingsFiles::load(&all.concat(), read_toml);
    let required = SettingsFiles::load(&required, read_toml);

    if let Some(file) =
        settings.file_that_sets("/features/hooks", false).or(settings.file_that_sets("/features/codex_hooks", false))
    {
        check.all_hooks_off(file);
    }
    if !check.is_managed() {
        if let Some(file) = required.file_that_sets("/allow_managed_hooks_only", true) {
            check.only_managed_hooks(file);
        }
        let config = user.map(|file| read_toml(&file)).unwrap_or_default();
        if check.location.scope == Scope::Project && !trusts_project(check, &config) {
            check.problem(
                "Codex does not trust this project, so it skips its hooks.",
                "Start Codex here, and trust it.",
            );
        }
        check_approvals(check, &config);
    }
    if required.file_that_sets("/features/unified_exec", false).is_none() {
        note_what_hooks_miss(check, &settings);
    }
}

fn trusts_project(check: &ObstacleCheck, config: &Value) -> bool {
    let project = &check.policy.project;
    let holder = check.location.path.parent().parent();
    let level_of = |folder: &AbsolutePath| {
        let mut projects = config["projects"].as_object()?.iter();
        let (_, record) = projects.find(|(path, _)| links::resolve(&files::absolute_text(path)).is(folder))?;
        record["trust_level"].as_str()
    };
    [&holder, &*project.root, &*project.id].into_iter().find_map(level_of) == Some("trusted")
}

fn check_approvals(check: &mut ObstacleCheck, config: &Value) {
    let path = &check.location.path;
    // It follows the links to its home folder, and in a worktree reads the main checkout's hooks.
    let project = &check.policy.project;
    let in_main_checkout = project.id.locate(paths::relative(path, &project.root), None);
    let spellings = [path.clone(), links::resolve(&path.parent()).join(path.name()), in_main_checkout];
    let mut skipped = BTreeMap::<_, Vec<_>>::new();
    for registration in check.registrations {
        let event = snake_case(&registration.event);
        let key = format!("{event}:{}:{}", registration.group_index, registration.index_in_group);
        let state_of = |file: &AbsolutePath| config["hooks"]["state"].get(format!("{file}:{key}"));
        let state = spellings.iter().find_map(state_of).unwrap_or(&Value::Null);
        let why = match state["trusted_hash"].as_str() {
            _ if state["enabled"] == false => "Codex has tenter's hooks switched off",
            None => "Codex has no record of an approval for tenter's hooks",
            Some(hash)
                if !digests(&event, registration.matcher.as_deref(), &registration.entry).contains(&hash.into()) =>
            {
                "Codex's approval is of other hooks than these"
            }
            Some(_) => continue,
        };
        skipped.entry(why).or_default().push(registration.event.as_str());
    }
    for (why, events) in skipped {
        check.problem(format!("{why}, so it skips {}.", events.join(", ")), "Approve them in Codex, under /hooks.");
    }
}

fn note_what_hooks_miss(check: &mut ObstacleCheck, settings: &SettingsFiles) {
    if settings.file_that_sets(&format!("/features/{TERMINAL_FEATURE}"), false).is_none() {
        check.note(
            "Codex shows no hook what the model types into a running program.",
            &format!("Set `{TERMINAL_FEATURE} = false` under [features] in its config.toml, as `tenter install` does."),
        );
    }
    if check.policy.may_withhold() {
        check.note(
            "Codex shows the model a slow command's early output, and no hook can redact that.",
            "Set `unified_exec = false` under [features] in /etc/codex/requirements.toml. It counts nowhere else.",
        );
    }
}
