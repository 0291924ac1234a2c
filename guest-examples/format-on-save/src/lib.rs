//! Runs a program on each saved file. The program can reach only the files that the hook is granted.

use serde::Deserialize;
use tenter_sdk::{Context, Decision, Result, process};

#[derive(Deserialize)]
struct Settings {
    command: Vec<String>,
}

fn on_event(ctx: &Context, settings: Settings) -> Result {
    let mut complaints = String::new();
    for path in ctx.writes() {
        let output = process::run(&[&settings.command[..], std::slice::from_ref(&path.resolved)].concat())?;
        if !output.succeeded() {
            complaints += &output.text();
        }
    }
    Ok(if complaints.is_empty() { Decision::pass() } else { Decision::pass().with_context(complaints) })
}

tenter_sdk::hook!(on_event, "hook.toml");
