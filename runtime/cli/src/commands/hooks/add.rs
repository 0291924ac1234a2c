//! `tenter hooks add`

use super::place::Place;
use crate::commands::{compile, inspect, pull};
use crate::print::{self, say};
use crate::workspace::Workspace;
use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::PossibleValuesParser;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use tenter_core::dialects::{self, Dialect};
use tenter_core::paths::AbsolutePath;
use tenter_core::tools::ActionKind;
use tenter_core::{EventKind, Manifest, config};
use tenter_host::Layer;
use tenter_host::internals::builtin_names;
use tenter_manage::edit;
use tenter_manage::inspect::Inspection;
use tenter_manage::sharing::Fetched;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Source {
    /// A bundled hook
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(builtin_names()))]
    builtin: Option<String>,
    /// A component or a WASI program: a file, oci://REF or an https URL
    #[arg(long, value_name = "PLACE")]
    wasm: Option<PathBuf>,
    /// A JavaScript file, run in the sandbox
    #[arg(long, value_name = "FILE")]
    js: Option<PathBuf>,
    /// A shell line
    #[arg(long, value_name = "LINE")]
    command: Option<String>,
    /// A script file
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// A program and its arguments, run with no shell
    #[arg(last = true, value_name = "PROGRAM")]
    run: Vec<String>,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// [default: the next number]
    #[arg(long)]
    name: Option<String>,
    /// Its events, such as pre-tool [default: those in its manifest]
    #[arg(long, value_delimiter = ',')]
    on: Vec<EventKind>,
    /// Its event by AirMouse's name, which also implies that dialect: preinvoke, pretool, posttool, postinvoke or stop
    #[arg(long, value_parser = dialects::airmouse_events, conflicts_with = "on")]
    r#type: Option<&'static [EventKind]>,
    /// What it expects: claude, codex, gemini, copilot, cursor, cline, whycodes or airmouse [default: claude]
    #[arg(long, value_parser = Dialect::find)]
    dialect: Option<&'static Dialect>,
    /// Only for tools whose name matches this glob
    #[arg(long)]
    tool: Vec<String>,
    /// Only for these actions, such as write
    #[arg(long, value_delimiter = ',', value_parser = config::parse_word::<ActionKind>)]
    action: Vec<ActionKind>,
    /// Only for paths that match this glob
    #[arg(long)]
    path: Vec<String>,
    /// Its settings, as a JSON object
    #[arg(long, value_name = "JSON")]
    settings: Option<String>,
    /// Write to the project's file, not to your own
    #[arg(long)]
    project: bool,
    /// Grant what its manifest asks for, without asking
    #[arg(short, long)]
    yes: bool,
}

pub fn run(arguments: &Args) -> Result<()> {
    let workspace = Workspace::here()?;
    let editor = workspace.editor(if arguments.project { Layer::Project } else { Layer::User })?;
    let Source { builtin, wasm, js, command, script, run } = &arguments.source;
    let wasm = wasm.as_deref().map(|place| Place::from_argument(&workspace, place));
    let js = js.as_deref().map(|file| workspace.locate(file));
    let script = script.as_deref().map(|file| workspace.locate(file));
    if let Some(file) = &js {
        std::fs::metadata(file.to_os()).with_context(|| format!("could not read {file}"))?;
    }
    let component = wasm.as_ref().map(|place| pull::fetch(place.as_str(), None)).transpose()?;
    let manifest = if let Some(component) = &component {
        component.inspection.manifest.clone()
    } else if let Some(name) = builtin {
        Inspection::of(name)?.manifest
    } else {
        None
    };

    let on = arguments.events(manifest.as_ref())?;
    let grant = manifest.as_ref().map(|manifest| &manifest.grant).filter(|grant| !grant.is_empty());
    if let Some(manifest) = &manifest
        && (component.is_some() || grant.is_some())
    {
        inspect::show_manifest(manifest);
    }
    let settings = arguments.checked_settings(manifest.as_ref())?;
    ensure!(grant.is_none() || arguments.yes || print::confirm("Grant this?")?, "nothing was changed");

    let for_config = |file: AbsolutePath| workspace.path_for_config(&editor, &file);
    let entry = edit::table([
        ("name", json!(arguments.name)),
        ("builtin", json!(builtin)),
        ("wasm", json!(wasm.map(|place| place.for_config(&workspace, &editor)))),
        ("digest", json!(component.as_ref().map(Fetched::digest))),
        ("js", json!(js.map(for_config))),
        ("command", json!(command)),
        ("script", json!(script.map(for_config))),
        ("run", list_or_null(run)),
        ("dialect", json!(arguments.dialect_name())),
        ("on", json!(on)),
        ("tools", list_or_null(arguments.tools(&on))),
        ("actions", list_or_null(&arguments.action)),
        ("paths", list_or_null(&arguments.path)),
        ("grant", json!(grant)),
        ("settings", settings),
    ]);
    let taken: Vec<_> =
        workspace.policy.entries().iter().map(|entry| entry.hook.editable_id().unwrap_or(&entry.hook.name)).collect();
    if let Some(component) = &component {
        component.keep(workspace.runtime.folders())?;
    }
    let name = editor.add_hook(entry, &taken)?;
    let warning = if arguments.source.is_native() { " It runs with your full rights." } else { "" };
    say!("Added `{name}` to {}.{warning}", print::plain(&editor.path));

    let workspace = Workspace::here()?;
    workspace.approve_without_review(|entry| entry.config_file() == editor.path && entry.hook.name == name)?;
    compile::compile_all(&workspace)?;
    Ok(())
}

impl Source {
    /// Whether it is a program of this machine, which runs outside the sandbox.
    fn is_native(&self) -> bool {
        self.command.is_some() || self.script.is_some() || !self.run.is_empty()
    }
}

impl Args {
    fn events(&self, manifest: Option<&Manifest>) -> Result<Vec<EventKind>> {
        if let Some(kinds) = self.r#type {
            return Ok(kinds.to_vec());
        }
        if !self.on.is_empty() {
            return Ok(self.on.clone());
        }
        Ok(manifest.context("say when it runs, with --on or --type")?.on.clone())
    }

    fn dialect_name(&self) -> Option<&'static str> {
        match self.dialect {
            Some(dialect) => Some(dialect.name),
            None if self.r#type.is_some() && self.source.is_native() => Some(dialects::AIRMOUSE.name),
            None => None,
        }
    }

    /// AirMouse ignores the tool of an event that has none, and `*` is every tool.
    fn tools(&self, on: &[EventKind]) -> &[String] {
        let has_filter = on.iter().any(|kind| kind.has_tool()) && !self.tool.iter().any(|tool| tool == "*");
        if has_filter { &self.tool } else { &[] }
    }

    fn checked_settings(&self, manifest: Option<&Manifest>) -> Result<Value> {
        let settings = match &self.settings {
            Some(text) => serde_json::from_str(text).context("--settings is not JSON")?,
            None => Value::Null,
        };
        if let Some(manifest) = manifest {
            manifest
                .check_settings(&settings)
                .map_err(|cause| anyhow!("`{}` {cause}; see --settings", manifest.name))?;
        }
        Ok(settings)
    }
}

/// A null is left out of the entry.
fn list_or_null(items: &[impl Serialize]) -> Value {
    if items.is_empty() { Value::Null } else { json!(items) }
}
