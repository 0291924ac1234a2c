//! An agent that runs tenter's hooks in its own process: `cargo run -p tenter-host --example embed`.

use serde_json::json;
use tenter_host::core::json::Json;
use tenter_host::core::tools::{NEUTRAL, ToolCall};
use tenter_host::{Event, EventKind, Layer, Options, Policy, Project, Runtime};

const CONFIG: &str = r#"
[[hook]]
name = "typescript-only"
builtin = "protect-paths"
on = ["pre-tool"]
settings = { deny-write = ["**/*.js"], message = "Use .ts here" }
"#;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    // With no folders, nothing is kept on disk. `Folders::from_env` and `Policy::discover` give the user's own.
    let runtime = Runtime::new(Options::default());
    let mut policy = Policy::new(Project::find("/srv/app"));
    policy.add_text(Layer::User, "/srv/app/hooks.toml", CONFIG)?;

    for path in ["app.js", "app.ts"] {
        let call = ToolCall::new(NEUTRAL, "write", Json::of(&json!({ "path": path, "content": "let x = 1;" })));
        let event = Event { tool: Some(call), ..Event::new(EventKind::PreTool, "my-agent") };
        let outcome = runtime.dispatch(&policy, event).await.outcome;
        println!("{path}: {} {}", outcome.verdict, outcome.reason().unwrap_or_default());
    }
    Ok(())
}
