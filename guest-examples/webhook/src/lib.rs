//! Calls a webhook. Its URL is a secret, so it comes from a granted variable and not from the config.

use serde_json::json;
use tenter_sdk::http::Request;
use tenter_sdk::{Context, Decision, Event, Result};

fn on_event(ctx: &Context) -> Result {
    if let Event::TurnEnd(message) = &ctx.event {
        let url = std::env::var("WEBHOOK_URL").map_err(|_| "WEBHOOK_URL is not set, or not granted")?;
        let response =
            Request::post_json(&url, &json!({ "text": format!("{} finished: {message}", ctx.agent) })).send()?;
        if !response.succeeded() {
            return Err(format!("the webhook answered {}", response.status).into());
        }
    }
    Ok(Decision::pass())
}

tenter_sdk::hook!(on_event, "hook.toml");
