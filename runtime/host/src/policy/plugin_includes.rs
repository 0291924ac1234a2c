//! Turns an `[[include]]` of a plugin into hooks.

use super::entry::{Canonical, canonical_start};
use super::layer::Layer;
use super::plugins::{self, Installation, Places};
use super::{OwnCall, Policy};
use crate::platform::links;
use tenter_core::config::{ConfigError, Include};
use tenter_core::paths::AbsolutePath;
use tenter_core::plugins::name_in;
use tenter_core::{shell, text};

impl Policy {
    /// Returns whether it is an include of a plugin. One that does not load is added to the broken ones.
    pub(super) fn add_plugin(&mut self, layer: Layer, file: &AbsolutePath, include: &Include, canonical: &str) -> bool {
        let project = self.project.clone();
        let home = self.home.clone();
        let places = Places { project: &project, home: home.as_deref() };
        let found = match (&include.plugin, &include.path) {
            (Some(id), _) => self.find_installed(layer, include, id, &places),
            (None, Some(path)) => {
                let place = file.parent().locate(path, places.home).normalize();
                let Some(plugin) = plugins::at_path(include.dialect, &place, &places) else { return false };
                Ok(plugin)
            }
            (None, None) => return false,
        };
        let added = found.and_then(|plugin| {
            self.add_hooks_of(&plugin, layer, file, include, canonical, &places).map_err(|error| error.to_string())
        });
        if let Err(cause) = added {
            let message = match &include.plugin {
                Some(id) => {
                    let way_out = way_out(layer, file, include.name.as_deref().unwrap_or(name_in(id)));
                    format!("the plugin `{id}` cannot be used: {cause}. Install it again, or {way_out}")
                }
                None => format!("the plugin cannot be used: {cause}. Correct that, or remove this include"),
            };
            self.broken.push((layer, ConfigError::new(file, Some(include.line), message)));
        }
        true
    }

    fn find_installed(
        &mut self,
        layer: Layer,
        include: &Include,
        id: &str,
        places: &Places,
    ) -> Result<Installation, String> {
        let dialect = include.dialect.name;
        let store = plugins::store_of(dialect).ok_or(format!("the dialect `{dialect}` has no plugins"))?;
        self.plugins.push((dialect, id.into()));
        let found = store.find(places, id).map_err(|error| error.to_string())?;
        let plugin = found.ok_or_else(|| not_installed(store, id, places))?;
        // Nobody is asked to approve the user's own includes.
        if plugin.is_projects && layer != Layer::Project {
            return Err("it comes with this project, and is not one that you have installed".into());
        }
        Ok(plugin)
    }

    fn add_hooks_of(
        &mut self,
        plugin: &Installation,
        layer: Layer,
        file: &AbsolutePath,
        include: &Include,
        canonical: &str,
        places: &Places,
    ) -> Result<(), ConfigError> {
        let loaded = plugin.load(places)?;
        let origin = plugin.origin(&loaded).clone();
        self.files.extend(loaded.contents.sources.iter().map(|source| source.file.clone()));
        self.warnings.extend(loaded.hooks.warnings.iter().map(|warning| format!("{origin}: {warning}")));
        let prefix = include.name.as_deref().unwrap_or(plugin.name());
        let follows_updates = include.plugin.is_some() && !self.decides_content_of(plugin);
        let own_agent = std::slice::from_ref(&plugin.store.format.agent);
        let run_outside = Vec::from_iter(loaded.hooks.hooks.iter().map(|hook| plugin.agent_runs(&loaded, &hook.label)));
        for (found, runs_outside) in loaded.hooks.hooks.into_iter().zip(run_outside) {
            if let Some(call) = OwnCall::of(&found) {
                if let OwnCall::WithMore(what) = call {
                    let outside =
                        if runs_outside { ". Its agent runs it outside tenter, with your full rights" } else { "" };
                    self.warnings.push(format!("{origin}: {what}{outside}"));
                }
                continue;
            }
            let pinned = if follows_updates {
                Canonical::OfPlugin { text: format!(r#"{{"include":{canonical}}}"#), name: format!("{prefix}:*") }
            } else {
                let start = canonical_start(&found.native.env);
                Canonical::Known(format!(r#"{start}"hook":{},"include":{canonical}}}"#, found.definition.as_str()))
            };
            let name = self.free_name(file, format!("{prefix}:{}", text::one_line(&found.label, 64)));
            let run_by = if runs_outside { own_agent } else { &[] };
            self.add_entry(layer, include.hook(name, found, file, &origin), pinned, run_by);
        }
        Ok(())
    }

    /// Whether a `git pull` could change the plugin. Its hooks are then pinned as the project's own are.
    fn decides_content_of(&self, plugin: &Installation) -> bool {
        let root = links::resolve(&plugin.root);
        let holds_home =
            |folder: &&_| self.home.as_ref().is_some_and(|home| tenter_core::paths::is_within(home, folder));
        let mut checkouts = self.project.and_outer().map(|project| project.root.as_str());
        plugin.is_projects || checkouts.any(|folder| root.is_within(folder) && !holds_home(&folder))
    }
}

/// `--undo` changes only the files that `tenter adopt` writes, and takes a name for the project's unless it is told.
fn way_out(layer: Layer, file: &AbsolutePath, name: &str) -> String {
    let name = shell::quote(name);
    match layer {
        Layer::User => format!("run `tenter adopt --undo {name} --user`"),
        Layer::Project if file.ends_with("/.tenter/hooks.toml") => format!("run `tenter adopt --undo {name}`"),
        _ => "remove this include".into(),
    }
}

fn not_installed(store: &plugins::PluginStore, id: &str, places: &Places) -> String {
    let installed = Vec::from_iter(store.installed(places).into_iter().flatten());
    let agent = store.format.title;
    match installed.iter().find(|other| other.name() == name_in(id)) {
        Some(other) => format!("{agent} has it installed only as `{}`", other.id),
        None => format!("{agent} does not have it installed"),
    }
}
