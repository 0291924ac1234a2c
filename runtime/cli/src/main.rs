//! The `tenter` command: it parses arguments, calls the library and prints.

mod commands;
mod last_resort;
mod print;
mod session;

use clap::{Parser, Subcommand};
use commands::{compile, hook, hooks, inspect, log, trust};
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
    /// Answer one event from stdin, in the agent's own format
    Hook(hook::Args),
    /// List, change and try the hooks that apply here
    #[command(subcommand)]
    Hooks(hooks::Command),
    /// Review and approve this project's hooks
    Trust(trust::Args),
    /// Show what a component imports and asks for
    Inspect(inspect::Args),
    /// Show what happened
    Log(log::Args),
    /// Compile this project's components ahead of their first event
    Compile,
    #[command(hide = true)]
    CompileWorker { entry: Option<String> },
}

fn main() -> ExitCode {
    // Building the whole parser takes a good part of an event's time.
    if let Some(arguments) = hook::Args::from_plain_command_line() {
        hook::run(&arguments);
    }
    let result = match Cli::parse().command {
        Command::Hook(arguments) => hook::run(&arguments),
        Command::Hooks(command) => hooks::run(command),
        Command::Trust(arguments) => trust::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Log(arguments) => log::run(&arguments),
        Command::Compile => compile::run(),
        Command::CompileWorker { entry } => Ok(tenter_host::compile_worker(entry.as_deref())),
    };
    result.unwrap_or_else(|error| {
        print::error(&error);
        ExitCode::FAILURE
    })
}
