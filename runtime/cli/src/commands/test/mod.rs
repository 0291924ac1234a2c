//! `tenter test`

mod report;

use super::build::stamp::{BuildStamp, Outdated};
use crate::print;
use crate::process::executor::block_on;
use crate::workspace::{Workspace, current_folder};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;
use tenter_core::paths::{self, AbsolutePath};
use tenter_host::internals::files;
use tenter_manage::cases::{self, CaseFile, CaseResult, Mismatch};

#[derive(clap::Args)]
pub struct Args {
    /// Case files, or folders to search for cases.toml and *.cases.toml
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Only cases whose name holds this
    #[arg(short = 'k', long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Run this component or script in place of the one in each file's [hook]
    #[arg(long, value_name = "FILE")]
    hook: Option<PathBuf>,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let start = Instant::now();
    let here = current_folder()?;
    let workspace = Workspace::here()?;
    let code = arguments.hook.as_deref().map(|file| workspace.locate(file));
    let case_files: Vec<_> = arguments.paths.iter().flat_map(|path| CaseFile::find(&workspace.locate(path))).collect();
    let searched: Vec<_> = arguments.paths.iter().map(|path| path.to_string_lossy()).collect();
    ensure!(!case_files.is_empty(), "there is no cases.toml or *.cases.toml in {}", searched.join(", "));

    let mut results: Vec<CaseResult> = Vec::new();
    for file in case_files {
        let file = CaseFile::load(&file)?;
        let spinner = print::spinner_on_terminal(format!("Running {}", file.path));
        let mut of_file = block_on(cases::run(&workspace.runtime, &file, code.as_ref(), &arguments.filter))??;
        drop(spinner);
        if code.is_none() {
            fail_on_old_components(&workspace, &mut of_file, &here);
        }
        for result in &mut of_file {
            result.file = paths::relative(&file.path, &here).into();
        }
        if !arguments.json {
            report::show_file(&of_file);
        }
        results.append(&mut of_file);
    }
    ensure!(!results.is_empty(), "no case has `{}` in its name", arguments.filter);
    if let Some(path) = &arguments.junit {
        std::fs::write(files::absolute(path).to_os(), report::junit(&results)?)
            .with_context(|| format!("could not write {}", path.display()))?;
    }
    let failed = results.iter().filter(|result| !result.mismatches.is_empty()).count();
    if arguments.json {
        print::json(&serde_json::json!({ "passed": results.len() - failed, "failed": failed, "cases": results }))?;
    } else {
        report::show_summary(results.len() - failed, failed, start.elapsed());
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs and shows every case of these files, which are below `folder`.
pub fn all_pass(workspace: &Workspace, case_files: &[AbsolutePath], folder: &AbsolutePath) -> Result<bool> {
    let start = Instant::now();
    let mut results = Vec::new();
    for file in case_files {
        let mut of_file = block_on(cases::run(&workspace.runtime, &CaseFile::load(file)?, None, ""))??;
        for result in &mut of_file {
            result.file = paths::relative(file, folder).into();
        }
        report::show_file(&of_file);
        results.append(&mut of_file);
    }
    let failed = results.iter().filter(|result| !result.mismatches.is_empty()).count();
    report::show_summary(results.len() - failed, failed, start.elapsed());
    Ok(failed == 0)
}

/// A pass on a component that is older than its source says nothing about the source.
fn fail_on_old_components(workspace: &Workspace, results: &mut [CaseResult], here: &AbsolutePath) {
    let components: BTreeSet<_> = results.iter().flat_map(|result| result.components.clone()).collect();
    for component in components {
        let stamp = BuildStamp::of(workspace.runtime.folders(), &component);
        let Some(Outdated { source, why }) = stamp.and_then(|stamp| stamp.outdated()) else { continue };
        let shown = paths::relative(&component, here);
        let source = paths::relative(&source, here);
        let actual = format!("{shown} is out of date: {why}. Build {source} again, or test it as it is with --hook");
        for result in results.iter_mut().filter(|result| result.components.contains(&component)) {
            result.mismatches.push(Mismatch { what: "error".into(), expected: None, actual: actual.clone() });
        }
    }
}
