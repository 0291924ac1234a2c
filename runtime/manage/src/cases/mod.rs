//! Case files: events in a made-up world, and what must come of them.
//!
//! A case sees nothing of the machine that runs it, so it gives the same decision, output and fuel anywhere.

mod case;
mod expect;
mod file;
mod scripts;

pub use expect::Mismatch;
pub use file::{CaseFile, from_recording};

use crate::Error;
use case::{Case, Step};
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Instant;
use tenter_core::paths::AbsolutePath;
use tenter_host::journal::Run;
use tenter_host::{Folders, Layer, Policy, Project, Runtime};

#[derive(Debug, Default, Serialize)]
pub struct CaseResult {
    pub file: String,
    pub name: String,
    /// Empty if it passed.
    pub mismatches: Vec<Mismatch>,
    /// Each hook's part in each of its events.
    pub runs: Vec<Run>,
    /// The most that any hook used of its fuel, memory and time, each from 0 to 1.
    pub used: Used,
    pub micros: u64,
    /// The files of the components that it ran.
    #[serde(skip)]
    pub components: Vec<AbsolutePath>,
}

#[derive(Debug, Default, Serialize)]
pub struct Used {
    pub fuel: f64,
    pub memory: f64,
    pub time: f64,
}

impl Used {
    fn raise_to(&mut self, run: &Run) {
        let Some(limits) = run.limits else { return };
        let share = |used: u64, limit: u64| used as f64 / limit.max(1) as f64;
        self.fuel = self.fuel.max(share(run.fuel, limits.fuel));
        self.memory = self.memory.max(share(run.memory, limits.memory));
        self.time = self.time.max(share(run.micros, limits.micros));
    }
}

/// Runs the cases whose names hold `filter`. `code` is a component or script to run in place of the file's own.
pub async fn run(
    runtime: &Runtime,
    file: &CaseFile,
    code: Option<&AbsolutePath>,
    filter: &str,
) -> Result<Vec<CaseResult>, Error> {
    if code.is_some() && file.hooks.is_empty() {
        return Err(Error::NoHookToReplace(file.path.clone()));
    }
    let project = if file.hooks.is_empty() { Some(project_under_test(runtime, file)?) } else { None };
    let mut results = Vec::new();
    for case in file.cases.iter().filter(|case| case.name.contains(filter)) {
        let start = Instant::now();
        let mut result = CaseResult { file: file.path.to_string(), name: case.name.clone(), ..CaseResult::default() };
        if let Err(error) = run_case(runtime, file, case, project.as_ref(), code, &mut result).await {
            result.mismatches.push(Mismatch::error(error));
        }
        result.micros = start.elapsed().as_micros() as u64;
        results.push(result);
    }
    Ok(results)
}

/// The folder of the pack that a case file is in, unless a project's config or root is nearer.
fn pack_around(file: &AbsolutePath) -> Option<AbsolutePath> {
    let has = |folder: &AbsolutePath, name: &str| folder.join(name).to_os().exists();
    let is_pack =
        |folder: &AbsolutePath| has(folder, Policy::FILE_NAME) && folder.name() != ".tenter" && !has(folder, ".tenter");
    let is_project = |folder: &AbsolutePath| has(folder, ".tenter") || has(folder, ".git");
    file.parent().ancestors().find(|folder| is_pack(folder) || is_project(folder)).filter(is_pack)
}

/// A pack's hooks, or else the project's own files without the user's. Those are subject to trust here as anywhere.
fn project_under_test(runtime: &Runtime, file: &CaseFile) -> Result<Policy, Error> {
    if let Some(folder) = pack_around(&file.path) {
        let policy = crate::packs::policy_of(&folder, runtime);
        policy.require_whole()?;
        return Ok(policy);
    }
    let Folders { home, packs, .. } = Folders::clone(runtime.folders());
    let folders = Folders { home, packs, ..Folders::default() };
    let policy = Policy::discover(Project::around(&file.path.parent()), &folders);
    policy.require_whole()?;
    let approvals = runtime.trust().approvals(&policy)?;
    for entry in policy.entries().iter().filter(|entry| entry.hook.enabled && entry.layer == Layer::Project) {
        if !runtime.trust().judge(entry, &approvals)?.status.may_run() {
            return Err(Error::NotApproved(entry.hook.name.clone()));
        }
    }
    if policy.entries().is_empty() {
        return Err(Error::NothingToTest(file.path.clone()));
    }
    Ok(policy)
}

async fn run_case(
    runtime: &Runtime,
    file: &CaseFile,
    case: &Case,
    project: Option<&Policy>,
    code: Option<&AbsolutePath>,
    result: &mut CaseResult,
) -> Result<(), Error> {
    let steps = case.steps(&file.path)?;
    let first_event = &steps[0].event;
    let mut simulation = case.simulation(first_event);
    match project {
        Some(project) => simulation.add_project(project),
        None => file.add_hooks(case, code, &mut simulation)?,
    }
    let real_entries = project.unwrap_or(&simulation.policy).entries();
    for entry in real_entries.iter().filter(|entry| entry.is_on_somewhere()) {
        // Compiling is no part of a case. A failure to compile shows in it all the same.
        let _ = runtime.prepare(entry).await;
        simulation
            .add_code(&scripts::code_files(runtime, entry)?, project.map(|project| project.project.root.as_str()));
        if entry.hook.source.wasm().is_some() {
            result.components.extend(entry.code_file(runtime.folders().home.as_deref()));
        }
    }
    // The world holds the state of one session: at first the one that it gives, which is the first event's.
    let mut current_session = (&first_event.agent, &first_event.session);
    let mut other_sessions = BTreeMap::new();
    for (number, Step { event, expect }) in (1..).zip(&steps) {
        let session = (&event.agent, &event.session);
        if session != current_session {
            let resumed = other_sessions.remove(&session).unwrap_or_default();
            let left = simulation.world.memory().snapshot.state.swap_session(&resumed);
            other_sessions.insert(current_session, left);
            current_session = session;
        }
        // In a whole project, that no hook takes an event is worth testing. For a named hook it is a slip.
        if project.is_none() && !simulation.policy.listens_to(event.kind) && !expect.has_verdict() {
            return Err(Error::NoHookOnEvent(event.kind));
        }
        let report = simulation.dispatch(runtime, event.clone(), None).await;
        for mut mismatch in expect.check(&report, &simulation) {
            if steps.len() > 1 {
                mismatch.what = format!("step {number}: {}", mismatch.what);
            }
            result.mismatches.push(mismatch);
        }
        for run in report.runs {
            result.used.raise_to(&run);
            result.runs.push(run);
        }
    }
    Ok(())
}
