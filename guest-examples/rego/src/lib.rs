//! Evaluates an OPA Rego policy on regorus. Each message in `data.tenter.deny` denies the call.

use regorus::{Engine, Value};
use serde::Deserialize;
use serde_json::json;
use tenter_sdk::{Context, Decision, Result};

#[derive(Deserialize)]
struct Settings {
    policy: String,
}

fn on_event(ctx: &Context, Settings { policy }: Settings) -> Result {
    let commands = ctx.commands().map(|run| json!({ "name": run.name, "arguments": run.words().collect::<Vec<_>>() }));
    let input = json!({
        "tool": ctx.tool().map(|call| &call.name),
        "writes": ctx.writes().flat_map(|path| path.names()).map(|name| ctx.shorten(name)).collect::<Vec<_>>(),
        "commands": commands.collect::<Vec<_>>(),
        "commands_complete": ctx.commands_complete(),
    });
    let mut engine = Engine::new();
    engine.add_policy("policy.rego".into(), policy)?;
    engine.set_input(Value::from_json_str(&input.to_string())?);
    let messages: Vec<String> = serde_json::from_str(&engine.eval_rule("data.tenter.deny".into())?.to_json_str()?)?;
    Ok(if messages.is_empty() { Decision::pass() } else { Decision::deny(messages.join("\n")) })
}

tenter_sdk::hook!(on_event, "hook.toml");
