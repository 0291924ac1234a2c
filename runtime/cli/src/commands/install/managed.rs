//! `tenter install --managed`

use super::own_path;
use crate::print::{self, plain, say};
use crate::workspace::Workspace;
use anyhow::{Context, Result, bail, ensure};
use tenter_core::agents::Agent;
use tenter_host::Layer;
use tenter_host::internals::files;
use tenter_manage::install::{self, HookLocation};

const NEEDS_RIGHTS: &str = "only an administrator can change that. Run this with sudo";

pub fn location(agent: &'static Agent) -> Result<HookLocation> {
    let (title, name) = (agent.title, agent.name);
    HookLocation::managed(agent).with_context(|| {
        format!("{title} has no place for an administrator's hooks. Have each user run `tenter install {name} --user`")
    })
}

pub fn install(Workspace { policy, runtime }: &Workspace, agent: &'static Agent) -> Result<()> {
    let location = location(agent)?;
    let program = own_path()?;
    if let Some(open) = install::open_to_users(&files::absolute_text(&program)) {
        bail!(
            "a user could replace {program}, since {open} is not an administrator's alone. \
             Copy tenter to a folder that is, such as /usr/local/bin, and run that copy"
        );
    }
    if let Some(closed) = install::closed_to_users(policy, runtime.folders()).first() {
        bail!(
            "only root can read {closed}, so every user would be denied. Run `chmod -R a+rX` on it, and then this again"
        );
    }
    if let Some((_, error)) = policy.broken().iter().find(|(layer, _)| *layer == Layer::Machine) {
        bail!("every user would be denied, since the machine's config does not load: {error}");
    }
    let changed = as_administrator(location.install_managed(policy, &program))?;
    let done = if changed { "Registered with" } else { "Already registered with" };
    say!("{done} {} in {}, for all users. Restart any session that is open.", agent.title, plain(&location.path));
    if policy.subscriptions().iter().any(|pack| pack.layer == Layer::Machine && pack.follows_tag()) {
        say!(
            "  Run `tenter pull` as an administrator, now and from a scheduler, to keep the machine's packs up to date."
        );
    }
    warn_of_ways_around(&location);
    Ok(())
}

/// Standard output is the file alone.
pub fn print(workspace: &Workspace, agent: &'static Agent, program: Option<&str>) -> Result<()> {
    let location = location(agent)?;
    let program = program.map_or_else(own_path, |program| Ok(program.into()))?;
    let is_absolute = program.starts_with(['/', '\\']) || matches!(program.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    ensure!(is_absolute, "--program is an absolute path, such as /usr/local/bin/tenter");
    say!("{}", location.managed_text(&workspace.policy, &program)?.trim_end());
    anstream::eprintln!(
        "On this system, that belongs in {}, owned by an administrator.",
        plain(&location.path.to_shown())
    );
    warn_of_ways_around(&location);
    Ok(())
}

pub fn uninstall(agent: &'static Agent) -> Result<()> {
    let location = location(agent)?;
    let done =
        if as_administrator(location.uninstall())? { "Removed tenter from" } else { "tenter was not registered in" };
    say!("{done} {}.", plain(&location.path));
    Ok(())
}

fn as_administrator(result: Result<bool, tenter_manage::Error>) -> Result<bool> {
    match result {
        Err(tenter_manage::Error::Host(tenter_host::Error::File { path, cause, .. }))
            if cause.kind() == std::io::ErrorKind::PermissionDenied =>
        {
            bail!("{path}: {NEEDS_RIGHTS}")
        }
        other => Ok(other?),
    }
}

fn warn_of_ways_around(location: &HookLocation) {
    if let Some(ways) = location.as_managed().and_then(|managed| managed.ways_around) {
        print::warning(ways);
    }
}
