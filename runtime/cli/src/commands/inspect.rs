//! `tenter inspect`

use super::pull;
use crate::print::{self, BAD, BOLD, DIM, GOOD, WARN, plain, say, styled};
use crate::process::executor::block_on;
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use serde_json::json;
use std::path::PathBuf;
use std::process::ExitCode;
use tenter_core::config::{Grant, Mode, OCI_SCHEME, PACK_VARIABLE};
use tenter_core::{Manifest, text};
use tenter_host::Entry;
use tenter_host::internals::{builtin_names, files, subscription};
use tenter_host::trust::TrustStatus;
use tenter_manage::inspect::{Inspection, Kind};
use tenter_manage::listing::ListedHook;
use tenter_manage::packs::{Contents, Pack, Published, Remote, Version};

#[derive(clap::Args)]
pub struct Args {
    /// A component, a WASI program or the folder of a pack; oci://REF for one of those; or a bundled hook's name
    file: PathBuf,
    /// With oci://REF, fail unless one of these public keys has signed it
    #[arg(long = "key", value_name = "FILE")]
    keys: Vec<PathBuf>,
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let (content, version) = look_up(arguments)?;
    if arguments.json {
        let mut all = to_json(&content);
        if let Some(version) = &version {
            all["version"] = json!(version);
        }
        print::json(&all)?;
    } else {
        match &content {
            Remote::Component(found) => show_component(found),
            Remote::Pack(contents, pack) => show_pack(contents, pack),
        }
        if let Some(version) = &version {
            show_version(version);
        }
    }
    let has_problems = matches!(&content, Remote::Component(found) if !found.problems.is_empty());
    let lacks_signature = version.is_some_and(|version| version.signed == Some(false));
    Ok(if has_problems || lacks_signature { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn look_up(Args { file, keys, .. }: &Args) -> Result<(Remote, Option<Version>)> {
    let place = files::text(file);
    if place.starts_with(OCI_SCHEME) {
        let mut public_keys = Vec::new();
        for key in keys {
            public_keys.extend(subscription::read_keys(&files::absolute(key)).map_err(anyhow::Error::msg)?);
        }
        let bar = print::transfer(format!("Fetching {place}"));
        let progress = |done, total| pull::advance(&bar, done, total);
        let found = block_on(Published::at(&place, &public_keys, &Workspace::here()?.runtime, &progress))??;
        return Ok((found.content, Some(found.version)));
    }
    ensure!(keys.is_empty(), "only what is in a registry has a signature; give oci://REF");
    // A project may have a folder with the name of a bundled hook.
    let is_bundled = builtin_names().contains(&place.as_str()) && !file.join("hooks.toml").exists();
    if !file.is_dir() || is_bundled {
        return Ok((Remote::Component(Inspection::of(&place)?.into()), None));
    }
    let contents = Contents::to_publish(&files::absolute(file))?;
    let pack = Pack::of(&contents, &Workspace::here()?.runtime)?;
    Ok((Remote::Pack(contents, pack.into()), None))
}

fn to_json(content: &Remote) -> serde_json::Value {
    match content {
        Remote::Component(found) => json!(found),
        Remote::Pack(contents, pack) => {
            let listed = |entry: &Entry| ListedHook {
                file: tenter_core::paths::relative(&entry.hook.file, &pack.folder).into(),
                ..ListedHook::new(entry, TrustStatus::New)
            };
            let hooks = Vec::from_iter(pack.hooks().map(|entry| listed(entry)));
            json!({ "kind": "pack", "hooks": hooks, "files": Vec::from_iter(contents.names()), "bytes": contents.bytes() })
        }
    }
}

fn show_component(found: &Inspection) {
    match &found.manifest {
        Some(manifest) => show_manifest(manifest),
        None => say!("It has no manifest."),
    }
    match found.kind {
        Kind::Hook => {}
        Kind::Command => say!("It is a WASI 0.2 command, which reads its event from stdin."),
        Kind::Module => say!("It is a WASI 0.1 module, which reads its event from stdin."),
    }
    say!("\n{}", styled(BOLD, "Imports"));
    for import in &found.imports {
        say!("  {import}");
    }
    say!("\n{} bytes, sha256:{}", found.bytes, found.sha256);
    for problem in &found.problems {
        say!("{}", styled(BAD, plain(problem)));
    }
}

fn show_pack(contents: &Contents, pack: &Pack) {
    for entry in pack.hooks() {
        say!("{}", styled(BOLD, plain(&entry.hook.name)));
        show_hook(entry);
        say!("");
    }
    say!(
        "A pack of {} hooks, in {} files of {} bytes.",
        pack.hooks().count(),
        contents.names().count(),
        contents.bytes()
    );
    for name in &contents.left_out {
        say!("{}", styled(DIM, format!("{} is no part of it, since it may hold a secret.", plain(name))));
    }
}

fn show_version(version: &Version) {
    let time = version.published.map(|time| format!(", of {time:.0}"));
    say!("Its manifest is {}{}.", version.digest, time.unwrap_or_default());
    match version.signed {
        Some(true) => say!("{}", styled(GOOD, "It is signed with that key.")),
        Some(false) => say!("{}", styled(BAD, "It is not signed with that key.")),
        None => say!("{}", styled(DIM, "Who made it was not checked. Pass --key for that.")),
    }
}

/// What an entry is, and what it may do.
pub fn show_hook(entry: &Entry) {
    let hook = &entry.hook;
    say!("  It is {}, {}.", text::revealed(&hook.source.to_string()), entry.containment());
    if let Some(native) = hook.source.native() {
        for (name, value) in native.env.iter().filter(|(name, _)| *name != PACK_VARIABLE) {
            say!("  It runs with {}.", text::revealed(&format!("{name}={value}")));
        }
    }
    say!("  It sees each {} event.", print::event_kinds(&hook.on, ", "));
    if !hook.projects.are_all() {
        say!("  It applies only in {}.", plain(&json!(hook.projects).to_string()));
    }
    if hook.mode == Mode::Observe {
        say!("  Its answers are only journalled, and not applied.");
    }
    if hook.settings != "{}" {
        say!("  Its settings are {}.", text::revealed(&hook.settings));
    }
    if !hook.except.is_empty() {
        say!("  Calls that fit its `except` list are not stopped. That has {} items.", hook.except.len());
    }
    for limit in hook.limits.raised() {
        say!("  It may use {limit}.");
    }
    show_grant("It may", &hook.grant);
    if hook.has_full_rights() {
        say!("  {}", styled(WARN, "! Its programs can do anything that you can."));
    }
}

pub fn show_manifest(manifest: &Manifest) {
    say!("{} {}", styled(BOLD, plain(&manifest.name)), plain(&manifest.version));
    say!("  {}", plain(&manifest.description));
    say!("  Events: {}", print::event_kinds(&manifest.on, ", "));
    if manifest.grant.is_empty() {
        say!("  It asks for no grant.");
    }
    show_grant("It asks to", &manifest.grant);
    let properties = manifest.settings.as_ref().and_then(|schema| schema["properties"].as_object());
    if let Some(properties) = properties
        && !properties.is_empty()
    {
        say!("\n{}", styled(BOLD, "Settings"));
        for (name, schema) in properties {
            let member = |key: &str| plain(schema[key].as_str().unwrap_or_default());
            say!("  {} ({}) {}", plain(name), member("type"), member("description"));
        }
    }
}

pub fn show_grant(lead: &str, grant: &Grant) {
    for power in grant.in_words() {
        say!("  {lead} {power}.");
    }
    for danger in grant.dangers() {
        say!("  {}", styled(WARN, format!("! {danger}")));
    }
}
