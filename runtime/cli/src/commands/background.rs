//! What a session leaves to another process, so that no event touches the network: updating, compiling and exporting.

use super::{compile, export, pull};
use crate::process::executor::block_on;
use crate::workspace::Workspace;
use crate::workspace::background::Task;
use anyhow::{Context, Result};
use std::process::ExitCode;
use tenter_host::internals::{files, hash};
use tenter_manage::packs::Wants;
use tenter_manage::turns;

pub fn run(task: Task) -> Result<ExitCode> {
    let first = Workspace::here()?;
    let folder = first.runtime.folders().state().context("there is no home folder")?.join("background");
    files::private_folder(&folder)?;
    let project = if task == Task::Export { "" } else { &first.policy.project.start };
    let lock = folder.join(&hash::name_for(&[task.name(), project]));
    // However slow a server is, at most two of these are ever alive. One that an event waits for must not give way.
    let turn = match task {
        Task::FetchMissing => None,
        Task::Update | Task::Export => match block_on(turns::wait_if_first(&lock))?? {
            None => return Ok(ExitCode::SUCCESS),
            turn => turn,
        },
    };
    let workspace = if turn.is_some() { Workspace::here()? } else { first };
    let succeeded = match task {
        Task::Export => export::send_all(&workspace, true),
        Task::Update => {
            // A slow registry must not keep the session's first call waiting for the compiler.
            compile::compile_all(&workspace)?;
            fetch(&workspace, Wants::all(&workspace.policy))?
        }
        Task::FetchMissing => {
            fetch(&workspace, Wants::all(&workspace.policy).missing(&workspace.runtime))?;
            // A version that waits for approval is no error, and is not in force either.
            let Workspace { policy, runtime } = &Workspace::here()?;
            Wants::all(policy).missing(runtime).unattended(policy, runtime)?.is_empty()
        }
    };
    if task == Task::Update {
        compile::compile_all(&Workspace::here()?)?;
    }
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn fetch(workspace: &Workspace, wants: Wants) -> Result<bool> {
    Ok(pull::fetch_all(workspace, &wants.unattended(&workspace.policy, &workspace.runtime)?))
}
