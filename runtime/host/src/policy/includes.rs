//! Turns an `[[include]]` into hooks, by reading the other system's files where they are.

use super::entry::{Canonical, canonical_start};
use super::layer::Layer;
use super::{OwnCall, Policy, agent_files};
use crate::platform::{files, process};
use std::collections::BTreeMap;
use std::fs;
use tenter_core::agents::{self, Lookup, Setup};
use tenter_core::config::{self, ConfigError, Include};
use tenter_core::dialects::{ConfigReader, Dialect, ImportedConfig, Launch};
use tenter_core::paths::AbsolutePath;
use tenter_core::text;

/// The places to give to [`find_hooks`] for `place`: itself, or its `*.json` if the dialect reads such folders.
pub fn hook_files(dialect: &Dialect, place: &AbsolutePath) -> Result<Vec<AbsolutePath>, ConfigError> {
    if !dialect.quirks.reads_folders || !place.to_os().is_dir() {
        return Ok(vec![place.clone()]);
    }
    let mut found = files::entries(place).map_err(|error| ConfigError::new(place, None, error))?;
    found.retain(|file| file.ends_with(".json") && files::is_file(file));
    found.sort();
    Ok(found)
}

/// The hooks in a dialect's file or folder, without any that run tenter itself. `None` if there is no such place.
pub fn find_hooks(dialect: &Dialect, place: &AbsolutePath) -> Result<Option<ImportedConfig>, ConfigError> {
    let unreadable = |error| ConfigError::new(place, None, error);
    let mut config = match dialect.reader {
        ConfigReader::File(read) => match files::read_text(place, config::MAX_CONFIG_BYTES).map_err(unreadable)? {
            Some(text) => read(place, &text)?,
            None => return Ok(None),
        },
        ConfigReader::Scripts(_) if !fs::exists(place.to_os()).unwrap_or(true) => return Ok(None),
        ConfigReader::Scripts(recognise) => {
            let mut scripts = files::entries(place).map_err(unreadable)?;
            scripts.retain(files::is_file);
            scripts.sort();
            let hooks = scripts.iter().filter_map(|script| recognise(script, process::is_executable(script)));
            ImportedConfig { hooks: hooks.collect(), ..ImportedConfig::default() }
        }
    };
    config.hooks.retain(|found| {
        let call = OwnCall::of(found);
        if let Some(OwnCall::WithMore(what)) = &call {
            config.warnings.push(format!("{what}. Its agent runs it outside tenter, with your full rights"));
        }
        call.is_none()
    });
    Ok(Some(config))
}

fn head_of(file: &AbsolutePath) -> String {
    files::read_start(file, 64 << 10).unwrap_or_default()
}

impl Policy {
    /// `canonical` is the entry as trust pins it. A file that does not load is added to the broken ones.
    pub(super) fn add_include(&mut self, layer: Layer, file: &AbsolutePath, include: &Include, canonical: &str) {
        let dialect = include.dialect;
        let sources = self.read_included(layer, file, include);
        let is_off = sources.iter().rev().find_map(|(_, config)| config.turns_all_off).unwrap_or(false);
        let mut env = self.env_left_behind(layer, file, include);
        env.extend(sources.iter().flat_map(|(_, config)| config.env.clone()));
        for (place, config) in sources {
            let agents = self.agents_that_read(dialect, &place);
            let is_users = include.folder.is_none() && self.user_places(dialect).contains(&place);
            let user_folder = dialect.quirks.user_folder.filter(|_| is_users);
            self.warnings.extend(config.warnings.iter().map(|warning| format!("{place}: {warning}")));
            for mut found in config.hooks {
                found.enabled &= !is_off;
                // A handler's own variables come after its file's.
                found.native.env = env.clone().into_iter().chain(found.native.env).collect();
                found.native.folder = found.native.folder.or(user_folder.map(String::from));
                let pinned_env = canonical_start(&found.native.env);
                let run_by = match &found.native.launch {
                    Launch::Script(script)
                        if !agents.is_empty()
                            && dialect.run_by.script_needs_tenter(|| head_of(&AbsolutePath::from_text(script))) =>
                    {
                        &[]
                    }
                    _ => agents,
                };
                let prefix = include.name.as_deref().unwrap_or(dialect.name);
                let name = self.free_name(file, format!("{prefix}:{}", text::one_line(&found.label, 64)));
                let definition = found.definition.as_str();
                let pinned = format!(r#"{pinned_env}"hook":{definition},"include":{canonical}}}"#);
                self.add_entry(layer, include.hook(name, found, file, &place), Canonical::Known(pinned), run_by);
            }
        }
    }

    /// The variables of the file that an include's hooks were adopted from, as far as it grants them.
    fn env_left_behind(&self, layer: Layer, file: &AbsolutePath, include: &Include) -> BTreeMap<String, String> {
        let granted = include.granted_variables();
        let Some(from) = include.adopted_from.as_ref().filter(|_| granted.is_none_or(|names| !names.is_empty())) else {
            return BTreeMap::new();
        };
        let place = self.project_of(file).root.locate(from, self.home.as_deref()).normalize();
        let places = if layer == Layer::Project {
            places_in(&self.base_of(layer, file), include.dialect.project_places)
        } else {
            self.user_places(include.dialect)
        };
        let config = places.contains(&place).then(|| find_hooks(include.dialect, &place).ok()?).flatten();
        let mut env = config.map(|config| config.env).unwrap_or_default();
        env.retain(|name, _| granted.is_none_or(|names| names.contains(name)));
        env
    }

    /// Each of the include's files and folders that exists, with what is in it.
    fn read_included(
        &mut self,
        layer: Layer,
        file: &AbsolutePath,
        include: &Include,
    ) -> Vec<(AbsolutePath, ImportedConfig)> {
        let dialect = include.dialect;
        let places = match &include.path {
            Some(path) => vec![file.parent().locate(path, self.home.as_deref()).normalize()],
            None if layer == Layer::Project && !dialect.project_places.is_empty() => {
                places_in(&self.base_of(layer, file), dialect.project_places)
            }
            None => self.user_places(dialect),
        };
        let mut sources = Vec::new();
        for place in self.with_folders_opened(layer, dialect, places) {
            self.files.push(place.clone());
            match find_hooks(dialect, &place) {
                Ok(Some(config)) => sources.push((place, config)),
                Ok(None) if include.path.is_none() => {}
                Ok(None) => {
                    let message = format!("{place} does not exist; correct `path`, or remove this include");
                    self.broken.push((layer, ConfigError::new(file, Some(include.line), message)));
                }
                Err(error) => self.broken.push((layer, error)),
            }
        }
        sources
    }

    fn with_folders_opened(&mut self, layer: Layer, dialect: &Dialect, places: Vec<AbsolutePath>) -> Vec<AbsolutePath> {
        let mut opened = Vec::new();
        for place in places {
            match hook_files(dialect, &place) {
                Ok(found) => opened.extend(found),
                Err(error) => self.broken.push((layer, error)),
            }
            if !opened.contains(&place) {
                self.files.push(place);
            }
        }
        opened
    }

    /// The agents that run the hooks in `place` by themselves.
    fn agents_that_read(&self, dialect: &'static Dialect, place: &AbsolutePath) -> &'static [&'static str] {
        let is_among = |places: &[AbsolutePath]| {
            let is_in_folder = dialect.quirks.reads_folders && place.ends_with(".json");
            places.contains(place) || (is_in_folder && places.contains(&place.parent()))
        };
        let project_places = self.project_places(dialect);
        if is_among(&project_places) {
            return dialect.run_by.project;
        }
        let project_texts = project_places.iter().map(head_of);
        if is_among(&self.agents_user_places(dialect)) && !dialect.run_by.skips_user_place(place, project_texts) {
            return dialect.run_by.user;
        }
        &[]
    }

    /// Those in which the dialect's agent looks, from where it was started.
    fn project_places(&self, dialect: &Dialect) -> Vec<AbsolutePath> {
        let folders = match setup_of(dialect).map(|setup| setup.lookup) {
            Some(Lookup::Root) => vec![self.project.root.clone()],
            Some(Lookup::EveryLevel) => self.project.levels(),
            _ => vec![self.project.start.clone()],
        };
        folders.iter().flat_map(|folder| places_in(folder, dialect.project_places)).collect()
    }

    /// Those in which the dialect's agent looks, which a variable may have moved.
    fn agents_user_places(&self, dialect: &Dialect) -> Vec<AbsolutePath> {
        let Some(setup) = setup_of(dialect) else { return self.user_places(dialect) };
        let locate = |place: &&str| agent_files::user_file(setup, place, &self.project, self.home.as_deref());
        dialect.user_places.iter().filter_map(locate).collect()
    }

    fn user_places(&self, dialect: &Dialect) -> Vec<AbsolutePath> {
        self.home
            .as_ref()
            .map(|home| places_in(&AbsolutePath::from_text(home), dialect.user_places))
            .unwrap_or_default()
    }

    /// `wanted`, with a number after it if `file` has a hook of that name already.
    pub(super) fn free_name(&self, file: &str, wanted: String) -> String {
        let is_taken = |name: &str| self.entries.iter().any(|entry| entry.hook.file == file && entry.hook.name == name);
        if !is_taken(&wanted) {
            return wanted;
        }
        (2..).map(|number| format!("{wanted}+{number}")).find(|name| !is_taken(name)).expect("some number is free")
    }
}

fn setup_of(dialect: &Dialect) -> Option<&'static Setup> {
    agents::find(dialect.name)?.setup.as_ref()
}

fn places_in(base: &AbsolutePath, places: &[&str]) -> Vec<AbsolutePath> {
    places.iter().map(|place| base.join(place)).collect()
}
