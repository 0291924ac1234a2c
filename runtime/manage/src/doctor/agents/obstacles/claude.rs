//! Claude Code's switches.

use super::ObstacleCheck;
use super::settings_files::{SettingsFiles, read_json};
use tenter_core::agents::claude::{LOCAL_SETTINGS, MANAGED_ADDITIONS, MANAGED_SETTINGS, SETTINGS};
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::files;

/// Each starts it in a mode with no hooks.
const NO_HOOKS_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

pub fn find_obstacles(check: &mut ObstacleCheck) {
    check.require_strict_json();
    let managed = managed_files(check);
    let mut all = Vec::new();
    if !check.is_managed() {
        all.extend(check.user_file(SETTINGS));
        all.extend(project_files(&check.policy.project.start));
    }
    all.extend(managed.clone());
    if let Some(file) = SettingsFiles::load(&all, read_json).file_that_sets("/disableAllHooks", true) {
        check.all_hooks_off(file);
    }
    if let Some(file) = SettingsFiles::load(&managed, read_json).file_that_sets("/allowManagedHooksOnly", true)
        && !check.is_managed()
    {
        check.only_managed_hooks(file);
    }
    for name in NO_HOOKS_VARIABLES {
        if std::env::var(name).is_ok_and(|value| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str())) {
            check.all_hooks_off(&format!("The variable {name}"));
        }
    }
    if !check.is_managed() {
        check.cannot_see_approval();
    }
}

/// The shared settings in a folder, and then one person's own beside them.
pub fn project_files(folder: &AbsolutePath) -> [AbsolutePath; 2] {
    [folder.join(SETTINGS), folder.join(LOCAL_SETTINGS)]
}

fn managed_files(check: &ObstacleCheck) -> Vec<AbsolutePath> {
    let mut additions = Vec::new();
    for folder in check.machine_files(MANAGED_ADDITIONS) {
        additions.extend(files::entries(&folder).unwrap_or_default());
    }
    additions.retain(|file| file.ends_with(".json"));
    additions.sort();
    [check.machine_files(MANAGED_SETTINGS), additions].concat()
}
