//! Copilot CLI's switches, and its list of trusted folders.

use super::settings_files::{SettingsFiles, read_json};
use super::{ObstacleCheck, claude};
use crate::install::Scope;
use serde_json::Value;
use tenter_core::agents::copilot::{PROJECT_SETTINGS, USER_CONFIG, USER_SETTINGS};
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::{files, links};

pub fn find_obstacles(check: &mut ObstacleCheck) {
    check.require_strict_json();
    if check.is_managed() {
        return;
    }
    if let Some(file) = SettingsFiles::load(&all_files(check), read_json).file_that_sets("/disableAllHooks", true) {
        check.all_hooks_off(file);
    }
    if check.location.scope == Scope::Project {
        check_trust(check);
    }
}

fn all_files(check: &ObstacleCheck) -> Vec<AbsolutePath> {
    let root = &check.policy.project.root;
    let mut files = Vec::new();
    files.extend(check.user_file(USER_CONFIG));
    files.extend(check.user_file(USER_SETTINGS));
    // It runs a project's hooks for Claude Code, and heeds the switch in their files.
    files.extend(claude::project_files(root));
    files.extend(PROJECT_SETTINGS.map(|file| root.join(file)));
    files
}

fn check_trust(check: &mut ObstacleCheck) {
    let config = check.user_file(USER_CONFIG).map(|file| read_json(&file)).unwrap_or_default();
    if !config.is_object() {
        // It has never been run.
        return check.cannot_see_approval();
    }
    let lists = ["trustedFolders", "trusted_folders"].into_iter().filter_map(|key| config[key].as_array());
    let mut trusted =
        lists.flatten().filter_map(Value::as_str).map(|folder| links::resolve(&files::absolute_text(folder)));
    let is_waived = ["COPILOT_ALLOW_ALL", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"]
        .into_iter()
        .any(|name| std::env::var(name).is_ok_and(|value| value == "true"));
    if !is_waived && !trusted.any(|folder| check.policy.project.start.is_within(&folder)) {
        check.problem(
            "Copilot CLI does not trust this folder, so it skips the project's hooks.",
            check.location.setup().approval,
        );
    }
}
