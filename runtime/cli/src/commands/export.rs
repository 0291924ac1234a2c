//! `tenter export`

use crate::print::{self, say};
use crate::process::executor::block_on;
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use std::process::ExitCode;
use std::time::Duration;
use tenter_manage::export::{Exported, Exporter};

const POLL: Duration = Duration::from_secs(1);
/// The pause doubles up to this while a collector fails.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// Keep sending events as they happen, and try again after a failure
    #[arg(short, long)]
    follow: bool,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let workspace = Workspace::here()?;
    if workspace.policy.exports().is_empty() {
        workspace.policy.require_whole()?;
    }
    ensure!(
        !workspace.policy.exports().is_empty(),
        "no config has an [export]. Add one to your own hooks.toml or the machine's, with `otlp = \"https://collector:4318\"`"
    );
    if !arguments.follow {
        return Ok(if send_all(&workspace, false) { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let mut pause = POLL;
    loop {
        // The config may have got another collector, or a new token.
        pause = if send_all(&Workspace::here()?, true) { POLL } else { LONGEST_PAUSE.min(pause * 2) };
        std::thread::sleep(pause);
    }
}

/// One collector's failure is shown, and does not stop the others. Returns whether there was none.
pub fn send_all(Workspace { policy, runtime }: &Workspace, only_news: bool) -> bool {
    let results = policy.exports().iter().map(|(file, export)| {
        let Exported { sent, lost, rejected } = block_on(Exporter::new(export, file, runtime.folders())?.run())??;
        if sent > 0 || !only_news {
            say!("Sent {sent} records to {}.", export.url);
        }
        if lost > 0 {
            print::warning(format!(
                "{lost} records were gone from the journal before they were sent. Export more often"
            ));
        }
        if rejected > 0 {
            print::warning(format!("the collector rejected {rejected} records for good. Its own log says why"));
        }
        Ok(())
    });
    results.filter_map(Result::err).inspect(print::error).count() == 0
}
