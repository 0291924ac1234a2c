//! `tenter install` and `tenter uninstall`

use super::hook::parse_agent;
use crate::print::{self, plain, say};
use crate::session::{self, Session};
use anyhow::{Context, Result};
use std::process::ExitCode;
use tenter_core::agents::{Agent, Format};
use tenter_core::dialects::Dialect;
use tenter_core::paths;
use tenter_host::install::{Scope, Site};
use tenter_host::{find_hooks, find_program};

#[derive(clap::Args)]
pub struct Place {
    /// claude, codex, gemini, copilot, cline, cursor or whycodes
    #[arg(value_parser = parse_agent)]
    agent: &'static Agent,
    /// For you in every project, and not for everyone in this one
    #[arg(long)]
    user: bool,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: Place,
    /// Only tell someone who does not have tenter, and let their agent go on
    #[arg(long)]
    optional: bool,
}

pub fn site(session: &Session, agent: &'static Agent, user: bool) -> Result<Site> {
    let scope = if user { Scope::User } else { Scope::Project };
    Site::of(agent, scope, &session.policy.project.start, session.runtime.folders()).with_context(|| {
        match agent.setup {
            Some(_) => "there is no home folder; set HOME".to_owned(),
            None => format!("`{}` has no settings to register in; have your agent run `tenter hook {0}`", agent.name),
        }
    })
}

pub fn install(arguments: &Args) -> Result<ExitCode> {
    let session = Session::here()?;
    register(&session, &site(&session, arguments.place.agent, arguments.place.user)?, arguments.optional)?;
    Ok(ExitCode::SUCCESS)
}

pub fn register(session: &Session, site: &Site, optional: bool) -> Result<()> {
    let program = if site.scope == Scope::User { own_path()? } else { "tenter".into() };
    warn_of_replaced_hooks(session, site);
    let changed = site.install(&session.policy, &program, optional)?;
    say!(
        "{} {} in {}.",
        if changed { "Registered with" } else { "Already registered with" },
        site.agent.title,
        plain(&site.path)
    );
    say!("  {}", site.setup().approval);
    if matches!(site.setup().format, Format::Scripts)
        && site.registrations()?.iter().any(|registration| registration.position.0 > 0)
    {
        print::warning(
            "another script has an event's name, so tenter's has `.sh` added. The CLI runs both, the editor extension only the other",
        );
    }
    let project = &session.policy.project;
    if site.scope == Scope::Project && project.start != project.root {
        print::warning(format!(
            "this is for an agent that is started here. For the whole project, install in {}",
            plain(&project.root)
        ));
    }
    if find_program(&program, "/", None).is_err() {
        print::warning("tenter is not in PATH, so the agent will take it to be missing. Add it there, or use --user");
    }
    Ok(())
}

/// In WhyCodes, a project's first hook turns all of the user's off.
fn warn_of_replaced_hooks(session: &Session, site: &Site) {
    let has_hooks = |site: &Site| {
        Dialect::find(site.agent.name)
            .is_ok_and(|dialect| matches!(find_hooks(dialect, &site.path), Ok(Some(found)) if !found.hooks.is_empty()))
    };
    if site.agent.name == "whycodes"
        && site.scope == Scope::Project
        && !has_hooks(site)
        && let Ok(user) = self::site(session, site.agent, true)
        && has_hooks(&user)
    {
        print::warning(format!(
            "WhyCodes will no longer run the hooks of {} in this project. To keep them, use --user instead",
            user.path
        ));
    }
}

/// As it was invoked, with no link followed: an upgrade may repoint a link, and remove what it led to.
fn own_path() -> Result<String> {
    let (invoked, running) = (std::env::args().next().unwrap_or_default(), std::env::current_exe()?);
    let found = find_program(&invoked, &session::current_folder()?, None).map(|path| paths::normalize(&path));
    let is_running = |path: &String| std::fs::canonicalize(path).is_ok_and(|real| real == running);
    found.ok().filter(is_running).or(running.to_str().map(String::from)).context("tenter's own path is not UTF-8")
}

pub fn uninstall(place: &Place) -> Result<ExitCode> {
    let site = site(&Session::here()?, place.agent, place.user)?;
    say!(
        "{} {}.",
        if site.uninstall()? { "Removed tenter from" } else { "tenter was not registered in" },
        plain(&site.path)
    );
    if std::fs::read_to_string(&site.path).is_ok_and(|text| text.contains("tenter hook ")) {
        print::warning("a line of your own there still runs tenter. It does more than that, and was kept");
    }
    Ok(ExitCode::SUCCESS)
}
