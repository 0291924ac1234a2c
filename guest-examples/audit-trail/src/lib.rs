//! Keeps an audit trail with plain `std::fs`.

use std::io::Write;
use std::time::UNIX_EPOCH;
use tenter_sdk::{Context, Decision, Result};

fn on_event(ctx: &Context) -> Result {
    let files: Vec<_> = ctx.writes().map(|path| ctx.shorten(&path.written)).collect();
    let line = serde_json::json!({ "time": UNIX_EPOCH.elapsed()?.as_secs(), "tool": ctx.tool().map(|call| &call.name), "wrote": files });
    let mut trail = std::fs::File::options().create(true).append(true).open(ctx.in_root("audit.jsonl"))?;
    // One write, so that parallel events do not mix their lines.
    trail.write_all(format!("{line}\n").as_bytes())?;
    Ok(Decision::pass())
}

tenter_sdk::hook!(on_event, "hook.toml");
