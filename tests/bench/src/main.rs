//! `make bench`: every case side by side in one run, printed as the tables of docs/performance.md.
//!
//! Arguments name the groups to run; with none, all run.

mod adapters;
mod embedded;
mod events;
mod fleet;
mod guards;
mod interfaces;
mod languages;
mod measure;
mod project;
mod scale;
mod start;

use anyhow::Result;
use measure::Report;

type Group = fn(&mut Report) -> Result<()>;

/// Memory comes first: a child's peak counts what its parent held when it started.
const GROUPS: &[(&str, Group)] = &[
    ("memory", events::memory),
    ("start", start::guards),
    ("events", events::whole_process),
    ("languages", languages::hooks),
    ("guards", guards::bundled),
    ("large", guards::large_inputs),
    ("command", adapters::command_hook),
    ("proxy", adapters::proxy),
    ("embedded", embedded::calls),
    ("agents", interfaces::agents),
    ("commands", interfaces::commands),
    ("packs", fleet::packs),
    ("export", fleet::export),
    ("growth", scale::growth),
    ("load", scale::load),
];

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    project::drop_from_page_cache(&project::tenter())?;
    let mut report = Report::default();
    for (name, group) in GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
        eprintln!("Measuring {name}");
        group(&mut report)?;
    }
    report.print();
    Ok(())
}
