//! `tenter uninstall`

use super::install::{managed, settings_files};
use crate::arguments::parse_agent_to_install;
use crate::print::{self, plain, say};
use crate::workspace::{self, Workspace};
use anyhow::Result;
use std::io::IsTerminal;
use std::process::ExitCode;
use tenter_core::agents::{AGENTS, Agent};
use tenter_host::Project;
use tenter_host::internals::files;
use tenter_manage::install::{HookLocation, Scope};
use tenter_manage::uninstall::{self, Step, Stored, StoredFolder};

#[derive(clap::Args)]
pub struct Args {
    /// claude, codex, gemini, copilot, cline, cursor or whycodes
    #[arg(value_parser = parse_agent_to_install, required_unless_present = "all")]
    agent: Option<&'static Agent>,
    /// Your own registration, and not this project's
    #[arg(long)]
    user: bool,
    /// The administrator's registration, for all users
    #[arg(long, conflicts_with_all = ["user", "all"])]
    managed: bool,
    /// Every agent's, yours and those of all projects that tenter knows of. Gives adopted hooks back, and offers to
    /// delete what tenter stored
    #[arg(long, conflicts_with_all = ["agent", "user"])]
    all: bool,
    /// With --all, delete the cache, state, journal and approvals without asking. Your config stays
    #[arg(long, conflicts_with = "agent")]
    yes: bool,
    /// With --all, delete your own config, and the hooks beside it, without asking
    #[arg(long, conflicts_with = "agent")]
    delete_config: bool,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let workspace = Workspace::here()?;
    match arguments.agent {
        Some(agent) if arguments.managed => managed::uninstall(agent).map(|()| ExitCode::SUCCESS),
        Some(agent) => from_one(&workspace, agent, arguments.user),
        None => from_all(&workspace, arguments),
    }
}

fn has_registrations(location: &HookLocation) -> bool {
    location.registrations().is_ok_and(|found| !found.is_empty())
}

fn from_one(workspace: &Workspace, agent: &'static Agent, user: bool) -> Result<ExitCode> {
    let project = &workspace.policy.project;
    let mut locations = settings_files(workspace, agent, user)?;
    if !user && let Some(overlooked) = HookLocation::overlooked(agent, project).filter(has_registrations) {
        locations.push(overlooked);
    }
    for location in locations {
        let done = if location.uninstall()? { "Removed tenter from" } else { "tenter was not registered in" };
        say!("{done} {}.", plain(&location.path));
        if std::fs::read_to_string(location.path.to_os()).is_ok_and(|text| text.contains("tenter hook ")) {
            print::warning("a line of your own there still runs tenter. It does more than that, and was kept");
        }
    }
    if let Some(location) = HookLocation::moved_from(agent, project, workspace.runtime.folders())
        && let Some(variable) = &location.setup().home_variable
        && user
        && has_registrations(&location)
    {
        print::warning(format!(
            "tenter is also in {}. To remove that, run this without {}",
            plain(&location.path),
            variable.name
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn from_all(workspace: &Workspace, arguments: &Args) -> Result<ExitCode> {
    let (here, folders) = (&workspace.policy.project, workspace.runtime.folders());
    let steps = uninstall::remove_everywhere(here, folders);
    steps.iter().for_each(show);
    if steps.is_empty() {
        say!("No registration was found.");
    }
    if steps.iter().any(|step| matches!(step, Step::Removed { scope: Scope::Project, .. })) {
        say!("Projects keep their .tenter folders. Commit a removal only if your teammates are to lose tenter too.");
    }
    say!(
        "tenter knows of this project, and of those where you installed it, approved hooks or had an event journalled. \
         In any other, run this again. It does not look for `tenter mcp` or `tenter wrap` in your settings and scripts."
    );
    if let Some(machine) = folders.machine().filter(|folder| folder.to_os().exists()) {
        say!("{} is the administrator's, and stays.", plain(&machine));
    }
    for location in AGENTS.iter().filter_map(|agent| HookLocation::managed(agent)).filter(has_registrations) {
        let (path, agent) = (plain(&location.path), location.agent.name);
        say!("{path} still runs tenter. An administrator removes that with `tenter uninstall {agent} --managed`.");
    }
    if steps.iter().any(|step| matches!(step, Step::Failed(_))) {
        anyhow::bail!(
            "tenter is not removed everywhere, so all that it stored stays. Correct the above, and run this again"
        );
    }

    let Stored { data, config } = Stored::find(here, folders);
    if list("tenter has stored:", &data) {
        offer(&data, arguments.yes, "Delete these?", "--yes")?;
    }
    let config = Vec::from_iter(config);
    if list("You have written:", &config) {
        let names = files::entries(&config[0].path)?.iter().map(|entry| plain(entry.name())).collect::<Vec<_>>();
        say!("    It holds: {}", if names.is_empty() { "nothing".into() } else { names.join(", ") });
        offer(&config, arguments.delete_config, "Delete that too? There is no other copy.", "--delete-config")?;
    }
    say!("Restart any agent that is open. Remove the program itself in the way that you installed it.");
    Ok(ExitCode::SUCCESS)
}

fn show(step: &Step) {
    match step {
        Step::GaveBack { name, agent, project } => {
            let title = agent.map_or("its agent", |agent| agent.title);
            say!("Gave {} back to {title}, which runs it with your full rights.", plain(name));
            if let Some(setup) = agent.and_then(|agent| agent.setup.as_ref()).filter(|setup| setup.approves_by_position)
            {
                say!("  {}", setup.approval);
            }
            if let Some(Err(error)) = project.as_ref().map(|project| note_as_meant(project, name)) {
                print::warning(format!("if you install tenter again, it will miss that hook: {error:#}"));
            }
        }
        Step::Removed { path, .. } => say!("Removed tenter from {}.", plain(path)),
        Step::Kept(path) => say!("Left tenter in {}, since it still runs adopted hooks.", plain(path)),
        Step::StillCalled(path) => print::warning(format!("{} still runs tenter. Edit it by hand", plain(path))),
        Step::Failed(error) => print::warning(error),
    }
}

/// The approvals may be kept, and tenter stops calls when an approved guard has gone unexplained.
fn note_as_meant(project: &Project, name: &str) -> Result<()> {
    let workspace = Workspace::open(project.clone(), workspace::default_options(project)?);
    workspace.confirm_removal(|gone| gone.name.starts_with(&format!("{name}:")))
}

/// Returns whether any of them may be deleted.
fn list(heading: &str, folders: &[StoredFolder]) -> bool {
    if !folders.is_empty() {
        say!("{heading}");
    }
    for folder in folders {
        let kept = folder.kept_because.map(|why| format!(". It stays, since {why}")).unwrap_or_default();
        say!("  {}: {}{kept}", plain(&folder.path), folder.holds);
    }
    folders.iter().any(|folder| folder.kept_because.is_none())
}

fn offer(folders: &[StoredFolder], is_agreed: bool, question: &str, flag: &str) -> Result<()> {
    if !(is_agreed || (std::io::stdin().is_terminal() && print::confirm(question)?)) {
        say!("Kept. To delete without a question, run `tenter uninstall --all {flag}`.");
        return Ok(());
    }
    for folder in folders.iter().filter(|folder| folder.kept_because.is_none()) {
        folder.delete()?;
        say!("Deleted {}.", plain(&folder.path));
    }
    Ok(())
}
