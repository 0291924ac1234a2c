//! `tenter install`

pub mod managed;

use crate::arguments::parse_agent_to_install;
use crate::print::{self, plain, say};
use crate::workspace::{Workspace, current_folder};
use anyhow::{Context, Result, bail, ensure};
use std::process::ExitCode;
use tenter_core::agents::{Agent, Format};
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::files;
use tenter_host::internals::process::find_program;
use tenter_manage::adopt::Receipts;
use tenter_manage::install::{HookLocation, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// claude, codex, gemini, copilot, cline, cursor or whycodes
    #[arg(value_parser = parse_agent_to_install)]
    agent: &'static Agent,
    /// For you in every project, and not for everyone in this one
    #[arg(long)]
    user: bool,
    /// Only tell someone who does not have tenter, and let their agent go on
    #[arg(long)]
    optional: bool,
    /// For all users of this machine, in the agent's place for administrators
    #[arg(long, conflicts_with_all = ["user", "optional"])]
    managed: bool,
    /// With --managed, only print the file, for device management
    #[arg(long, requires = "managed")]
    print: bool,
    /// With --print, where tenter is on the machines that get the file [default: where this one is]
    #[arg(long, value_name = "PATH", requires = "print")]
    program: Option<String>,
}

pub fn settings_files(workspace: &Workspace, agent: &'static Agent, user: bool) -> Result<Vec<HookLocation>> {
    let scope = if user { Scope::User } else { Scope::Project };
    let locations = HookLocation::to_install(agent, scope, &workspace.policy.project, workspace.runtime.folders());
    ensure!(
        agent.setup.is_some(),
        "`{}` has no settings to register in; have your agent run `tenter hook {0}`",
        agent.name
    );
    ensure!(!locations.is_empty(), "there is no home folder; set HOME");
    Ok(locations)
}

pub fn install(arguments: &Args) -> Result<ExitCode> {
    let workspace = Workspace::here()?;
    match arguments {
        Args { print: true, program, .. } => managed::print(&workspace, arguments.agent, program.as_deref())?,
        Args { managed: true, .. } => managed::install(&workspace, arguments.agent)?,
        _ => register(&workspace, arguments.agent, arguments.user, Some(arguments.optional))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Where `optional` is `None`, a registration that exists stays as optional or as required as it is.
pub fn register(workspace: &Workspace, agent: &'static Agent, user: bool, optional: Option<bool>) -> Result<()> {
    if !user {
        super::lasting::require_in_path()?;
    }
    let program = if user { own_path()? } else { "tenter".into() };
    let project = &workspace.policy.project;
    let locations = settings_files(workspace, agent, user)?;
    for location in &locations {
        keep_users_hooks(workspace, location)?;
        let optional = optional.unwrap_or_else(|| location.is_optional());
        let changed = location.install(&workspace.policy, &program, optional)?;
        location.remember(workspace.runtime.folders());
        if let Ok(receipts) = Receipts::new(workspace.runtime.folders()) {
            receipts.forget(&location.path);
        }
        let done = if changed { "Registered with" } else { "Already registered with" };
        say!("{done} {} in {}.", agent.title, plain(&location.path));
        match location.close_terminals() {
            Ok(Some(file)) => {
                say!("  Turned its terminals off in {}: no hook sees what is typed into one.", plain(&file))
            }
            Ok(None) => {}
            Err(error) => print::warning(format!("no hook will see what is typed into a terminal: {error}")),
        }
        if matches!(location.setup().format, Format::Scripts)
            && location.registrations()?.iter().any(|registration| registration.has_fallback_name())
        {
            print::warning(
                "another script has an event's name, so tenter's has `.sh` added. The CLI runs both, the editor extension only the other",
            );
        }
        for script in location.scripts_in_the_way().iter().filter(|_| !user || cfg!(windows)) {
            print::warning(format!(
                "{} is someone else's, so on Windows that event does not reach tenter",
                plain(script)
            ));
        }
    }
    say!("  {}", locations[0].setup().approval);
    if !user
        && let Some(location) = HookLocation::overlooked(agent, project)
        && location.uninstall()?
    {
        say!("Removed tenter from {}, which {} does not read.", plain(&location.path), agent.title);
    }
    if locations[0].depth > 0 {
        print::warning(format!(
            "this is for an agent that is started here. For the whole project, install in {}",
            plain(&project.root)
        ));
    }
    if find_program(&program, &AbsolutePath::root(), None).is_err() {
        print::warning("tenter is not in PATH, so the agent will take it to be missing. Add it there, or use --user");
    }
    Ok(())
}

/// Refuses to give a project its first hook where that would turn the user's own off.
fn keep_users_hooks(workspace: &Workspace, location: &HookLocation) -> Result<()> {
    if let Some(file) = location.displaced_hooks(&workspace.policy, workspace.runtime.folders())
        && !location.has_other_hooks()
        && location.registrations()?.is_empty()
    {
        bail!(
            "{} would no longer run your hooks in {file}, since a project's list replaces yours. Use `tenter install {} --user`, \
             or first have tenter run them with `tenter init --user --yes`",
            location.agent.title,
            location.agent.name
        );
    }
    Ok(())
}

/// As it was invoked, with no link followed: an upgrade may repoint a link, and remove what it led to.
pub fn own_path() -> Result<String> {
    let invoked = files::text(std::env::args_os().next().unwrap_or_default());
    let running = std::env::current_exe()?;
    let is_running = |path: &AbsolutePath| std::fs::canonicalize(path.to_os()).is_ok_and(|real| real == running);
    let path = match find_program(&invoked, &current_folder()?, None).map(|path| path.normalize()) {
        Ok(found) if is_running(&found) => found,
        _ => files::absolute(&running),
    };
    super::lasting::require(&path.to_os())?;
    // It goes into an agent's settings, which can hold only UTF-8.
    Ok(path.to_os().to_str().context("tenter's own path is not UTF-8")?.into())
}
