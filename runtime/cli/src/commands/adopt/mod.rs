//! `tenter adopt`

mod show;
mod undo;

use super::{compile, install};
use crate::print::{self, plain, say};
use crate::workspace::Workspace;
use anyhow::{Result, bail, ensure};
use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::process::ExitCode;
use tenter_core::decide::Failure;
use tenter_core::paths::AbsolutePath;
use tenter_core::plugins::name_in;
use tenter_core::shell::quote;
use tenter_host::internals::process::find_program;
use tenter_manage::adopt::{self, Candidate, Changes, Found, Taken, Terms};
use tenter_manage::doctor;
use tenter_manage::install::Scope;

#[derive(clap::Args, Default)]
pub struct Args {
    /// A plugin, or a hook as this command lists it [default: all]
    name: Option<String>,
    /// Adopt without asking. With no name, that is all of this project's
    #[arg(short, long)]
    yes: bool,
    /// Those in your home folder, and not this project's
    #[arg(long)]
    user: bool,
    /// Only list them
    #[arg(long, conflicts_with_all = ["yes", "undo"])]
    json: bool,
    /// Give adopted hooks back to their agents
    #[arg(long)]
    undo: bool,
    /// Run it natively, held by the operating system, though it could be sandboxed
    #[arg(long, requires = "name", conflicts_with_all = ["undo", "full_rights"])]
    confined: bool,
    /// Run it with all of your rights
    #[arg(long, requires = "name", conflicts_with = "undo")]
    full_rights: bool,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let workspace = Workspace::here()?;
    if arguments.undo {
        return undo::run(&workspace, arguments.name.as_deref(), arguments.user);
    }
    let Found { mut candidates, mut left, mut problems } = adopt::find(&workspace.policy, workspace.runtime.folders());
    let is_meant = |scope| match scope {
        Scope::Project => !arguments.user,
        Scope::User | Scope::Managed => arguments.user || arguments.name.is_some() || !arguments.yes,
    };
    let passed_over = Vec::from_iter(candidates.extract_if(.., |candidate| !is_meant(candidate.scope)));
    problems.retain(|problem| problem.scope.is_none_or(is_meant));
    for problem in BTreeSet::from_iter(problems.iter().map(|problem| problem.error.to_string())) {
        print::warning(problem);
    }
    if let Some(name) = &arguments.name {
        candidates.retain(|candidate| candidate.name == *name || candidate.origin() == name);
        left.retain(|hook| hook.origin == *name || name_in(&hook.origin) == name);
        let is_adopted = || {
            adopt::adopted(&workspace.policy, workspace.runtime.folders())
                .is_ok_and(|all| all.iter().any(|known| known.name == *name))
        };
        if candidates.is_empty() && !arguments.json && is_adopted() {
            ensure!(
                !arguments.confined && !arguments.full_rights,
                "it is adopted already. To change how it runs, first run `tenter adopt {} --undo`",
                quote(name)
            );
            say!("`{}` is adopted already.", plain(name));
            return Ok(ExitCode::SUCCESS);
        }
        if candidates.is_empty() && !left.is_empty() {
            bail!("it has no hook that tenter can run. {}", Vec::from_iter(left.iter().map(show::left)).join(". "));
        }
        ensure!(
            !candidates.is_empty(),
            "no agent here runs a hook or plugin of that name by itself; `tenter adopt --json` lists them"
        );
    } else if arguments.yes && !problems.is_empty() {
        bail!("nothing was adopted, since that cannot be read. Correct it, or adopt the others by name");
    }
    if arguments.json {
        for hook in &left {
            print::warning(show::left(hook));
        }
        show::json(&workspace, &candidates)?;
        return Ok(ExitCode::SUCCESS);
    }
    if candidates.is_empty() && passed_over.iter().any(|candidate| candidate.scope == Scope::User) {
        say!("This project has no hook to adopt. For those in your home folder, pass --user.");
    } else if candidates.is_empty() {
        say!("There is no hook to adopt here.");
    }
    offer(&workspace, &candidates, arguments)?;
    show::what_stays_outside(&passed_over, &left);
    Ok(ExitCode::SUCCESS)
}

/// For `tenter init` on a terminal.
pub fn offer_all(scope: Scope) -> Result<()> {
    let workspace = Workspace::here()?;
    offer(&workspace, &candidates_for(&workspace, scope), &Args::default())
}

/// For `tenter init` elsewhere.
pub fn name_all(scope: Scope) -> Result<()> {
    show::what_stays_outside(&candidates_for(&Workspace::here()?, scope), &[]);
    Ok(())
}

/// The user's own hooks run in a project too.
fn candidates_for(workspace: &Workspace, scope: Scope) -> Vec<Candidate> {
    let mut candidates = adopt::find(&workspace.policy, workspace.runtime.folders()).candidates;
    candidates.retain(|candidate| scope == Scope::Project || candidate.scope == scope);
    candidates
}

fn offer(workspace: &Workspace, candidates: &[Candidate], arguments: &Args) -> Result<()> {
    let can_ask = std::io::stdin().is_terminal();
    let mut agreed = Vec::new();
    let mut unheld = Vec::new();
    for candidate in candidates {
        let expected = terms(candidate, arguments, |entry| workspace.runtime.check_script(entry));
        show::candidate(workspace, candidate, &expected);
        if !arguments.yes && (!can_ask || !print::confirm("Adopt it?")?) {
            continue;
        }
        // Only now is anything built or downloaded for it.
        let found = terms(candidate, arguments, |entry| compile::prepare(workspace, entry));
        if show::weaker_terms(candidate, &expected, &found)
            && !arguments.yes
            && !print::confirm("Adopt it all the same?")?
        {
            continue;
        }
        if (0..candidate.entries.len()).any(|index| found.cause(index).is_some())
            && let Err(error) = doctor::can_confine()
        {
            let (name, word) = (plain(&candidate.name), quote(&candidate.name));
            let message = format!(
                "`{name}` was not adopted: it cannot be sandboxed, nor confined here: {error}. To run it with all of your rights, use `tenter adopt {word} --full-rights`"
            );
            ensure!(arguments.name.is_none(), message);
            unheld.push(message);
            continue;
        }
        agreed.push((candidate, found));
    }
    if !arguments.yes && !can_ask && !candidates.is_empty() {
        say!("To adopt them, pass --yes: with a name for one, or with --user for those in your home folder.");
    }
    if agreed.is_empty() {
        ensure!(unheld.is_empty(), unheld.join(".\n"));
        return Ok(());
    }
    take_all(workspace, &agreed)?;
    unheld.into_iter().for_each(print::warning);
    Ok(())
}

fn terms(
    candidate: &Candidate,
    arguments: &Args,
    check: impl FnMut(&tenter_host::Entry) -> Result<(), Failure>,
) -> Terms {
    if arguments.full_rights {
        Terms::FullRights
    } else if arguments.confined {
        Terms::strongest(candidate, |_| Err(Failure::in_hook("is to be confined, as you asked")))
    } else {
        Terms::strongest(candidate, check)
    }
}

/// All of them, or none.
fn take_all(before: &Workspace, agreed: &[(&Candidate, Terms)]) -> Result<()> {
    before.policy.require_whole()?;
    let is_in_path = find_program("tenter", &AbsolutePath::root(), None).is_ok();
    let own_program = install::own_path()?;
    let mut changes = Changes::default();
    let mut taken: Vec<Taken> = Vec::new();
    for (candidate, terms) in agreed {
        let (project, folders) = (&before.policy.project, before.runtime.folders());
        taken.push(adopt::take_over(candidate, terms, &own_program, project, folders, &mut changes)?);
    }
    let after = Workspace::here()?;
    let is_new = |file: &str, name: Option<&str>| {
        taken
            .iter()
            .any(|taken| !taken.was_included && taken.config_file.as_str() == file && Some(taken.name.as_str()) == name)
    };
    after.approve_without_review(|entry| is_new(&entry.hook.file, entry.hook.include_name()))?;
    changes.commit();

    // An earlier include of the agent's file no longer has these hooks.
    let was_included = |file: &str, name: &str| {
        let mut included = before.policy.entries().iter().filter(|entry| entry.hook.origin.is_some());
        included.any(|entry| entry.file_key == file && entry.hook.name == name)
    };
    after.confirm_removal(|gone| was_included(&gone.file, &gone.name))?;
    compile::compile_all(&after)?;
    show::taken(&after, agreed, &taken)?;
    for sentence in BTreeSet::from_iter(taken.iter().flat_map(|taken| &taken.left_to_do)) {
        say!("{sentence}");
    }
    if !is_in_path && agreed.iter().any(|(candidate, _)| candidate.scope == Scope::Project) {
        print::warning("tenter is not in PATH, so the agent will take it to be missing. Add it there");
    }
    Ok(())
}
