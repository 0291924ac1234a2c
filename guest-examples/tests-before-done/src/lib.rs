//! Uses state: remembers edits, and refuses to finish until the tests have passed after the last one.

use serde::Deserialize;
use tenter_sdk::state::{self, Scope};
use tenter_sdk::{Context, Decision, Event, Result};

#[derive(Deserialize)]
struct Settings {
    command: String,
}

fn on_event(ctx: &Context, Settings { command }: Settings) -> Result {
    match &ctx.event {
        Event::PostTool(result) if result.failed => {}
        Event::PostTool(_) if ctx.writes().next().is_some() => state::set(Scope::Session, "untested", &true)?,
        Event::PostTool(_) if ctx.commands().any(|run| run.is(&command)) => state::delete(Scope::Session, "untested")?,
        Event::TurnEnd(_) if state::get(Scope::Session, "untested")? == Some(true) => {
            return Ok(Decision::deny(format!("Files have changed since the tests last passed. Run `{command}`.")));
        }
        _ => {}
    }
    Ok(Decision::pass())
}

tenter_sdk::hook!(on_event, "hook.toml");
