//! `tenter hooks`

mod list;
mod test;

use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every hook that applies here, in the order in which they run
    List {
        #[arg(long)]
        json: bool,
    },
    /// Fire one made-up event at the hooks. No tool runs
    Test(Box<test::Args>),
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::List { json } => list::run(json),
        Command::Test(arguments) => test::run(&arguments),
    }
}
