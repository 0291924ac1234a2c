use tenter_sdk::{Context, Decision};

fn on_event(ctx: &Context) -> Decision {
    match ctx.writes().find(|path| path.ends_with("/.env")) {
        Some(path) => Decision::deny(format!("{path} holds secrets. Ask the user to change it.")),
        None => Decision::pass(),
    }
}

tenter_sdk::hook!(on_event);
