//! Turns an `[[include]]` into hooks, by reading the other system's files where they are.

use super::{Layer, Policy};
use crate::files;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use tenter_core::config::{self, ConfigError, Include};
use tenter_core::dialects::{Dialect, Findings, Launch, Native, Reads};
use tenter_core::paths::{self, NoLinks};
use tenter_core::shell;

/// The hooks in a dialect's file or folder, without any that run tenter itself. `None` if there is no such place.
pub fn find(dialect: &Dialect, place: &str) -> Result<Option<Findings>, ConfigError> {
    let unreadable = |error| ConfigError::new(place, None, error);
    let mut findings = match dialect.reads {
        Reads::File(read) => match files::read_text(place, config::MAX_CONFIG_BYTES).map_err(unreadable)? {
            Some(text) => read(place, &text)?,
            None => return Ok(None),
        },
        Reads::Scripts(_) if !fs::exists(place).unwrap_or(true) => return Ok(None),
        Reads::Scripts(recognise) => {
            let mut scripts: Vec<_> = fs::read_dir(place)
                .map_err(unreadable)?
                .flatten()
                .filter_map(|entry| entry.path().into_os_string().into_string().ok())
                .collect();
            scripts.sort();
            let found = |script: &String| {
                recognise(
                    script,
                    fs::metadata(script).ok().filter(|file| file.is_file())?.permissions().mode() & 0o111 != 0,
                )
            };
            Findings { hooks: scripts.iter().filter_map(found).collect(), warnings: Vec::new() }
        }
    };
    findings.hooks.retain(|found| !runs_tenter(&found.native));
    Ok(Some(findings))
}

fn runs_tenter(native: &Native) -> bool {
    let code = match &native.launch {
        Launch::Script(file) => {
            String::from_utf8_lossy(&files::read_start(file, 4096).unwrap_or_default()).into_owned()
        }
        _ => native.line(),
    };
    let is_hook = |command: &shell::Command| {
        command.name == "tenter" && command.arguments.first().is_some_and(|word| word.text == "hook")
    };
    // What `tenter install` writes is known without parsing.
    crate::install::is_generated(&code)
        || (code.contains("tenter") && shell::analyze(&code, "/", &NoLinks).commands.iter().any(is_hook))
}

impl Policy {
    /// `canonical` is the entry as trust pins it. A file that does not load is added to the broken ones.
    pub(super) fn add_include(&mut self, layer: Layer, file: &str, include: &Include, canonical: &str) {
        let (dialect, home) = (include.dialect, self.home.clone());
        let under = |base: Option<&str>, places: &[&str]| -> Vec<_> {
            base.iter().flat_map(|base| places.iter().map(|place| paths::join(base, place))).collect()
        };
        let (project_places, user_places) = (
            under(Some(&self.base_of(layer, file)), dialect.project_places),
            under(home.as_deref(), dialect.user_places),
        );
        let places = match &include.path {
            Some(path) => vec![paths::normalize(&paths::absolute(path, paths::split(file).0, home.as_deref()))],
            None if layer == Layer::Project && !project_places.is_empty() => project_places,
            None => user_places.clone(),
        };
        for place in places {
            self.files.push(place.clone());
            let findings = match find(dialect, &place) {
                Ok(Some(findings)) => findings,
                Ok(None) if include.path.is_none() => continue,
                Ok(None) => {
                    return self.broken.push((
                        layer,
                        ConfigError::new(
                            file,
                            Some(include.line),
                            format!("{place} does not exist; correct `path`, or remove this include"),
                        ),
                    ));
                }
                Err(error) => return self.broken.push((layer, error)),
            };
            // Cline does not look in DevcoreAI's folder.
            let run_by = match under(Some(&self.project.start), dialect.project_places).contains(&place) {
                true => dialect.run_by[0],
                false if user_places.contains(&place) && !place.contains("/DevcoreAI/") => dialect.run_by[1],
                false => &[],
            };
            self.warnings.extend(findings.warnings.iter().map(|warning| format!("{place}: {warning}")));
            for found in findings.hooks {
                let name = format!(
                    "{}:{}",
                    include.name.as_deref().unwrap_or(dialect.name),
                    tenter_core::text::one_line(&found.label, 64)
                );
                let is_free = |name: &String| {
                    !self.entries.iter().any(|entry| entry.hook.file == file && entry.hook.name == *name)
                };
                let name = std::iter::once(name.clone())
                    .chain((2..).map(|number| format!("{name}+{number}")))
                    .find(is_free)
                    .unwrap_or(name);
                let pinned = format!(r#"{{"hook":{},"include":{canonical}}}"#, found.definition.as_str());
                self.add_entry(layer, include.hook(name, found, file, &place), super::Canonical::Known(pinned), run_by);
            }
        }
    }
}
