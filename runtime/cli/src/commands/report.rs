//! `tenter report`

use crate::arguments::parse_duration;
use crate::print::{self, DIM, plain, say, styled};
use crate::workspace::current_project;
use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::process::ExitCode;
use std::time::Duration;
use tenter_host::Folders;
use tenter_host::internals::journal::Query;
use tenter_manage::report::{Counts, Report};

const HEADER: [&str; 9] =
    ["HOOK AND RULE", "EVENTS", "DENIED", "ASKED", "ALLOWED", "FAILED", "SKIPPED", "WOULD DENY", "WOULD ASK"];

#[derive(clap::Args)]
pub struct Args {
    /// Only the last while, such as 12h or 7d [default: the whole journal]
    #[arg(long, value_parser = parse_duration)]
    since: Option<Duration>,
    /// Only events of the project in this folder
    #[arg(long)]
    here: bool,
    #[arg(long)]
    agent: Option<String>,
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let project = current_project()?;
    let query = Query {
        since: arguments.since.and_then(|age| Timestamp::now().checked_sub(age).ok()),
        project: arguments.here.then(|| project.root.to_string()),
        agent: arguments.agent.clone(),
        ..Query::default()
    };
    let report = Report::of(&Folders::from_env(&project)?, &query)?;
    if arguments.json {
        print::json(&report)?;
    } else {
        show(&report);
    }
    Ok(ExitCode::SUCCESS)
}

fn show(report: &Report) {
    let Some((from, to)) = report.from.zip(report.to) else { return say!("No events.") };
    let mut rows = Vec::new();
    for (name, hook) in &report.hooks {
        rows.push(row(plain(name), hook.events.to_string(), &hook.counts));
        rows.extend(hook.rules.iter().map(|(rule, counts)| row(format!("  {}", plain(rule)), String::new(), counts)));
    }
    print::table(HEADER, &rows);
    let zone = TimeZone::system();
    let shown = |time| zone.to_datetime(time).strftime("%F %R").to_string();
    say!("\n{} events, from {} to {}.", report.events, shown(from), shown(to));
    if report.is_cut_short {
        say!("Older events have rotated out of the journal.");
    }
    if report.damaged_lines > 0 {
        print::warning(format!("{} damaged lines of the journal were left out", report.damaged_lines));
    }
}

fn row(name: String, events: String, counts: &Counts) -> [String; 9] {
    let Counts { denied, asked, allowed, failed, skipped, would_deny, would_ask } = *counts;
    let cell = |count: u64| if count == 0 { styled(DIM, "-") } else { count.to_string() };
    [
        name,
        events,
        cell(denied),
        cell(asked),
        cell(allowed),
        cell(failed),
        cell(skipped),
        cell(would_deny),
        cell(would_ask),
    ]
}
