//! `tenter hooks list`

use crate::print::{self, DIM, WARN, plain, say, styled};
use crate::workspace::Workspace;
use anyhow::Result;
use std::process::ExitCode;
use tenter_core::config::Mode;
use tenter_core::text;
use tenter_host::trust::TrustStatus;
use tenter_manage::listing::{self, ListedHook};

pub fn run(json: bool) -> Result<ExitCode> {
    let Workspace { policy, runtime } = Workspace::here()?;
    let hooks = listing::list(&runtime, &policy)?;
    if json {
        print::json(&hooks)?;
    } else if hooks.is_empty() && policy.broken().is_empty() {
        say!("No hooks apply here. They go in .tenter/hooks.toml, or in ~/.config/tenter/hooks.toml.");
    } else if !hooks.is_empty() {
        print::table(["NAME", "LAYER", "ON", "SOURCE", "RUNS", "STATUS"], &hooks.iter().map(row).collect::<Vec<_>>());
        for hook in &hooks {
            for power in &hook.powers {
                say!("{}", styled(DIM, format!("{} may {power}.", hook.name)));
            }
        }
    }
    for warning in policy.warnings() {
        print::warning(warning);
    }
    for (_, error) in policy.broken() {
        print::error(&error.clone().into());
    }
    Ok(if policy.broken().is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn row(hook: &ListedHook) -> [String; 6] {
    let status = match hook.trust {
        _ if hook.for_other_projects => styled(DIM, "for other projects"),
        _ if !hook.enabled => styled(DIM, "disabled"),
        TrustStatus::New => styled(WARN, "not approved: run `tenter trust`"),
        TrustStatus::Changed => styled(WARN, "changed: run `tenter trust`"),
        TrustStatus::Ignored => styled(DIM, "ignored"),
        _ if hook.mode == Mode::Observe => "observing".into(),
        _ => "on".into(),
    };
    let events = print::event_kinds(&hook.on, ",");
    [
        hook.name.clone(),
        hook.layer.to_string(),
        events,
        text::one_line(&hook.source.to_string(), 60),
        plain(&hook.runs),
        status,
    ]
}
