//! Stops an operation: no `.js` files here.

use tenter_sdk::{Context, Decision};

fn on_event(ctx: &Context) -> Decision {
    match ctx.writes().find(|path| path.ends_with(".js")) {
        Some(path) => Decision::deny(format!("This project uses TypeScript. Write a .ts file, not {path}")),
        None => Decision::pass(),
    }
}

tenter_sdk::hook!(on_event, "hook.toml");

#[cfg(test)]
mod tests {
    use super::*;
    use tenter_sdk::{Verdict, testing::Test};

    #[test]
    fn only_javascript_is_denied() {
        assert!(matches!(Test::write("app.js", "").run(on_event).verdict, Verdict::Deny(_)));
        assert_eq!(Test::write("app.ts", "").run(on_event), Decision::pass());
    }
}
