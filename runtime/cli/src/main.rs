//! The `tenter` command: it parses arguments, calls the library and prints.
//!
//! Agents run `tenter hook`, so [`commands::hook`] is the place to start reading. People run the other commands.

mod arguments;
mod commands;
mod print;
mod process;
mod result_hooks;
mod toolchains;
mod ui;
mod workspace;

use clap::{CommandFactory, Parser, Subcommand};
use commands::{
    adopt, allow, background, build, compile, doctor, explain, export, grant, hook, hooks, init, inspect, install, log,
    manual, mcp, new, publish, pull, replay, report, test, trust, uninstall, wrap,
};
use std::path::PathBuf;
use std::process::ExitCode;

/// Runs sandboxed hooks for AI coding agents.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a config, and register with the agents that are in use
    Init(init::Args),
    /// Register with an agent
    Install(install::Args),
    /// Undo `install`, for one agent or everywhere
    Uninstall(uninstall::Args),
    /// Check that the hooks are being enforced
    Doctor {
        #[arg(long)]
        json: bool,
    },
    /// Answer one event from stdin, in the agent's own format
    Hook(hook::Args),
    /// List, change and try the hooks that apply here
    #[command(subcommand)]
    Hooks(hooks::Command),
    /// Review and approve this project's hooks
    Trust(trust::Args),
    /// Move the hooks that an agent runs by itself under tenter, and contain them
    Adopt(adopt::Args),
    /// Show what a hook was refused, and offer the smallest grant that allows it
    Grant(grant::Args),
    /// Show what a component or a pack holds and asks for
    Inspect(inspect::Args),
    /// Show what happened
    Log(log::Args),
    /// Count what each hook and rule has done, and what observers would have
    Report(report::Args),
    /// Send the journal to an OpenTelemetry collector, from where it last stopped
    Export(export::Args),
    /// Show why a call was denied, and each way out
    Explain(explain::Args),
    /// Let a call that was denied through, once or always
    Allow(allow::Args),
    /// Manage hooks and watch their activity in a browser
    Ui(ui::Args),
    /// Start a hook of your own, with cases and an entry in this project's config
    New(new::Args),
    /// Turn a hook's source into a component
    Build(build::Args),
    /// Run case files
    Test(test::Args),
    /// Run a recorded event again
    Replay(replay::Args),
    /// Push a component or a pack to an OCI registry
    Publish(publish::Args),
    /// Update the packs that the config follows, and fetch the components that it pins
    Pull,
    /// Run hooks around the tool calls of an MCP server on stdio
    Mcp(mcp::Args),
    /// Run hooks around one command
    Wrap(wrap::Args),
    /// Compile this project's components ahead of their first event
    Compile,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: PathBuf },
    #[command(hide = true)]
    CompileWorker { entry: Option<String> },
    #[command(hide = true)]
    Background { task: workspace::background::Task },
}

fn main() -> ExitCode {
    #[cfg(all(target_env = "musl", target_feature = "crt-static"))]
    if let Err(error) = process::musl::protect_relocated_data() {
        print::error(&anyhow::Error::new(error).context("tenter cannot make its own tables read-only"));
        // Most agents take this as a denial.
        return ExitCode::from(2);
    }
    // Building clap's parser would take a good part of an event's time.
    if let Some(arguments) = hook::Args::parse_without_clap() {
        hook::run(&arguments);
    }
    run_command()
}

/// Inlined, its large frame would cost every event twenty pages of stack.
#[inline(never)]
fn run_command() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Init(arguments) => init::run(&arguments),
        Command::Install(arguments) => install::install(&arguments),
        Command::Uninstall(arguments) => uninstall::run(&arguments),
        Command::Doctor { json } => doctor::run(json),
        Command::Mcp(arguments) => mcp::run(&arguments),
        Command::Wrap(arguments) => wrap::run(&arguments),
        Command::Hook(arguments) => hook::run(&arguments),
        Command::Hooks(command) => hooks::run(command),
        Command::Trust(arguments) => trust::run(&arguments),
        Command::Adopt(arguments) => adopt::run(&arguments),
        Command::Grant(arguments) => grant::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Log(arguments) => log::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Background { task } => background::run(task),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Allow(arguments) => allow::run(&arguments),
        Command::Ui(arguments) => ui::run(&arguments),
        Command::New(arguments) => new::run(&arguments),
        Command::Build(arguments) => build::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Publish(arguments) => publish::run(&arguments),
        Command::Pull => pull::run(),
        Command::Completions { shell } => manual::completions(shell, Cli::command()),
        Command::Man { folder } => manual::man(&folder, Cli::command()),
        Command::Compile => compile::run(),
        Command::CompileWorker { entry } => Ok(tenter_host::compile_worker(entry.as_deref())),
    };
    result.unwrap_or_else(|error| {
        print::error(&error);
        ExitCode::FAILURE
    })
}
