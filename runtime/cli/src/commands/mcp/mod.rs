//! `tenter mcp`: a proxy for an MCP server on stdio.
//!
//! Each stream is read or written by a thread of its own, and hooks run on workers. The main thread only keeps time and
//! hears signals, so nothing that a client, a server or a hook does can block it.

mod from_client;
mod from_server;
mod pipes;
mod proxy;
mod requests;
mod workers;

use crate::process::child::{self, GRACE, Signal, Signals, Supervised};
use crate::process::executor::block_on;
use crate::workspace::{self, Workspace};
use anyhow::{Context, Result};
use pipes::{Outbox, read_lines};
use proxy::Proxy;
use std::convert::Infallible;
use std::process::{ExitCode, Stdio};
use std::sync::Arc;
use std::time::Duration;
use tenter_core::agents::mcp;
use tenter_host::Options;
use tenter_host::internals::{files, process};
use tokio::sync::oneshot;

/// For a server to finish its calls and end by itself, once its input has closed.
const TIME_TO_FINISH: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// The server's name, as hooks see it [default: the one that it gives]
    #[arg(long)]
    name: Option<String>,
    #[arg(last = true, required = true)]
    server: Vec<String>,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let project = workspace::project_of(&mcp::AGENT)?;
    let options = Options { pooled: true, ..workspace::default_options(&project)? };
    let mut workspace = Workspace::open(project, options);
    workspace.fetch_missing(workspace::background::LONGEST_WAIT);
    workspace.update_and_export();
    block_on(async {
        let code = serve(workspace, arguments).await?;
        // Hooks that are still running would panic if the executor were shut down under them.
        std::process::exit(code.into())
    })?
}

/// Returns the exit code, once the server has ended.
async fn serve(workspace: Workspace, arguments: &Args) -> Result<u8> {
    let mut signals = Signals::new()?;
    let (server_input, to_server) = std::io::pipe()?;
    let (from_server, server_output) = std::io::pipe()?;
    let [program, rest @ ..] = &arguments.server[..] else { unreachable!("clap requires one") };
    let started = tokio::process::Command::from(process::command(program))
        .args(rest)
        .stdin(server_input)
        .stdout(server_output)
        .stderr(Stdio::inherit())
        .spawn();
    let mut server = started.with_context(|| format!("could not start `{program}`"))?;

    let to_client = Outbox::new(files::standard_output()?);
    let proxy = Arc::new(Proxy::new(workspace, arguments.name.clone(), Outbox::new(to_server), to_client));
    proxy.start_session().await;
    let client_closed = read_lines(std::io::stdin(), {
        let proxy = proxy.clone();
        move |line| from_client::handle_line(&proxy, line)
    });
    let server_closed = read_lines(from_server, {
        let proxy = proxy.clone();
        move |line| from_server::handle_line(&proxy, line)
    });
    let id = server.id();
    let end = async {
        tokio::select! {
            status = server.wait() => status,
            never = stop_server_after_client(&proxy, id, client_closed) => match never {},
        }
    };
    let Supervised { result: status, mut signal } = signals.supervise(id, end).await;
    if signal.is_none() {
        tokio::select! {
            () = deliver_the_rest(&proxy, server_closed) => {}
            late = signals.next() => signal = Some(late),
        }
    }
    proxy.end_session().await;
    Ok(child::exit_code(status.transpose()?, signal))
}

/// Once the client has gone, closes the server's input, and ends a server that does not end by itself.
async fn stop_server_after_client(
    proxy: &Proxy,
    server: Option<u32>,
    client_closed: oneshot::Receiver<()>,
) -> Infallible {
    let _ = client_closed.await;
    // Calls that are still with their hooks go first.
    proxy.workers.wait_until_idle().await;
    proxy.to_server.close();
    tokio::time::sleep(TIME_TO_FINISH).await;
    Signal::TERM.send_to(server);
    tokio::time::sleep(GRACE).await;
    Signal::KILL.send_to(server);
    std::future::pending().await
}

/// A server's last responses may still be on their way when it has ended.
async fn deliver_the_rest(proxy: &Proxy, server_closed: oneshot::Receiver<()>) {
    let drain = async || {
        proxy.workers.wait_until_idle().await;
        proxy.to_client.flush().await;
    };
    drain().await;
    // A program that the server left running may keep the pipe open.
    let _ = tokio::time::timeout(GRACE, server_closed).await;
    drain().await;
}
