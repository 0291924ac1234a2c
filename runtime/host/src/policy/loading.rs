//! Finds a project's config files, and reads them into a policy.

use super::entry::{Canonical, ConfigText};
use super::subscription::Stores;
use super::{Layer, Policy, builtin_names, packs};
use crate::platform::{files, links};
use crate::project::Project;
use crate::store::folders::Folders;
use std::io::ErrorKind;
use std::sync::Arc;
use tenter_core::config::{self, ConfigError, ConfigFile, Hook, Source};
use tenter_core::paths::AbsolutePath;

impl Policy {
    /// The machine's config, the user's, and each of the project's from its root down to the starting folder.
    /// In a submodule, those of the repository around it come before its own.
    pub fn discover(project: Project, folders: &Folders) -> Self {
        let mut policy = Self { home: folders.home.clone(), ..Self::new(project) };
        let project = policy.project.clone();
        policy.working_root = project.working_root(folders.home.as_deref());
        policy.stores = Stores { own: folders.packs.clone(), shared: folders.machine_packs.clone() };
        policy.borrowed_folder = folders.config_in_project();
        let mut places = vec![
            (Layer::Machine, folders.machine()),
            (Layer::User, folders.config()),
            (Layer::Project, folders.config_in_project()),
        ];
        let innermost_first = Vec::from_iter(project.and_outer());
        for level in innermost_first.into_iter().rev().flat_map(Project::levels) {
            places.push((Layer::Project, Some(level.join(".tenter"))));
        }
        for (layer, folder) in places {
            if let Some(folder) = folder {
                policy.load_folder(layer, &folder);
            }
        }
        policy
    }

    /// Adds a file if it exists. One that does not load counts as a failed guard: see [`Policy::broken`].
    pub fn add_file(&mut self, layer: Layer, path: &str) {
        self.load_file(layer, &files::absolute_text(path));
    }

    /// Adds config as if it stood in the file at `path`, which is absolute and need not exist.
    pub fn add_text(&mut self, layer: Layer, path: &str, text: impl Into<String>) -> Result<(), ConfigError> {
        self.load_text(layer, &files::absolute_text(path), text.into())
    }

    /// Its `hooks.toml`, and then the files of its `hooks.d` in the order of their names.
    pub(super) fn load_folder(&mut self, layer: Layer, folder: &AbsolutePath) {
        self.load_file(layer, &folder.join(Self::FILE_NAME));
        let drop_ins = folder.join(Self::DROP_INS);
        // One call tells that there is none, and that no link to nothing stands in its place.
        if drop_ins.to_os().symlink_metadata().is_err_and(|error| is_absence(error.kind())) {
            return;
        }
        match files::entries(&drop_ins) {
            Ok(mut found) => {
                // Editors and package managers leave other files there.
                found.retain(|file| file.to_ascii_lowercase().ends_with(".toml") && !file.name().starts_with('.'));
                found.sort();
                for file in found {
                    self.load_file(layer, &file);
                }
            }
            Err(error) => self.broken.push((layer, ConfigError::new(&drop_ins, None, error))),
        }
        self.files.push(drop_ins);
    }

    fn load_file(&mut self, layer: Layer, path: &AbsolutePath) {
        if self.files.contains(path) {
            return;
        }
        self.files.push(path.clone());
        let loaded = match files::read_text(path, config::MAX_CONFIG_BYTES) {
            Ok(Some(text)) => self.load_text(layer, path, text),
            Ok(None) => links::dangling_link(path)
                .map_or(Ok(()), |link| Err(ConfigError::new(&link, None, "it is a link to nothing"))),
            Err(error) => Err(ConfigError::new(path, None, error)),
        };
        if let Err(error) = loaded {
            self.broken.push((layer, error));
        }
    }

    fn load_text(&mut self, layer: Layer, path: &AbsolutePath, text: String) -> Result<(), ConfigError> {
        let source = Arc::new(ConfigText::new(text));
        let file = ConfigFile::parse(path, &source.text)?;
        file.hooks.iter().try_for_each(check_builtin)?;
        if file.install_hint.is_some() && is_drop_in(path) {
            return Err(ConfigError::new(path, None, "`install-hint` belongs in hooks.toml; move it there"));
        }
        if layer == Layer::Project {
            check_unscoped(path, &file)?;
        }
        if let Some(root) = &self.pack_root {
            packs::check_file(root, path, &file)?;
        }
        match layer {
            Layer::Project if file.record => {
                self.warnings.push(format!("{path}: `record` is ignored; only the user's own config can turn it on"))
            }
            _ => self.records |= file.record,
        }
        match file.export {
            Some(_) if layer == Layer::Project => self
                .warnings
                .push(format!("{path}: `[export]` is ignored; only the machine's and the user's config have one")),
            export => self.exports.extend(export.map(|export| (path.clone(), export))),
        }
        for (index, hook) in file.hooks.into_iter().enumerate() {
            match self.follow_tag(layer, &hook) {
                Ok(subscription) => {
                    let canonical = Canonical::InFile { file: source.clone(), index };
                    self.add_entry(layer, hook, canonical, &[]).subscription = subscription;
                }
                Err(error) => self.broken.push((layer, error)),
            }
        }
        for include in file.includes.iter().filter(|include| include.enabled != Some(false)) {
            let canonical = source.canonical_include(include.index);
            if !self.add_plugin(layer, path, include, canonical) {
                self.add_include(layer, path, include, canonical);
            }
        }
        for pack in file.packs.iter().filter(|pack| pack.enabled) {
            self.add_pack(layer, path, pack, &source);
        }
        self.own_files.take();
        Ok(())
    }
}

/// The folder of the `hooks.toml` that a config file is, or is a drop-in of.
pub(super) fn config_folder_of(file: &AbsolutePath) -> AbsolutePath {
    if is_drop_in(file) { file.parent().parent() } else { file.parent() }
}

fn is_drop_in(file: &AbsolutePath) -> bool {
    file.parent().name() == Policy::DROP_INS
}

fn is_absence(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn check_unscoped(path: &AbsolutePath, file: &ConfigFile) -> Result<(), ConfigError> {
    let hooks = file.hooks.iter().map(|hook| (hook.line, &hook.projects));
    let includes = file.includes.iter().map(|include| (include.line, &include.projects));
    let packs = file.packs.iter().map(|pack| (pack.line, &pack.projects));
    match hooks.chain(includes).chain(packs).find(|(_, projects)| !projects.are_all()) {
        Some((line, _)) => Err(ConfigError::new(
            path,
            Some(line),
            "`projects` is for the machine's and the user's config; take it out",
        )),
        None => Ok(()),
    }
}

fn check_builtin(hook: &Hook) -> Result<(), ConfigError> {
    let Source::Builtin(name) = &hook.source else { return Ok(()) };
    if tenter_builtins::find(name).is_some() {
        return Ok(());
    }
    let message = format!("there is no builtin `{name}`; use one of {}", builtin_names().join(", "));
    Err(ConfigError::new(&hook.file, Some(hook.line), message))
}
