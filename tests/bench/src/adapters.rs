//! What tenter adds to a command hook, and to an MCP server.

use crate::measure::{Case, Report, median};
use crate::project::{Scratch, no_js_hooks, repository};
use anyhow::{Result, ensure};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn command_hook(report: &mut Report) -> Result<()> {
    const LINE: &str = "cat >/dev/null";
    let native = Scratch::new(&format!("[[hook]]\nname = 'n'\ncommand = '{LINE}'\non = ['pre-tool']"))?;
    let unmatched = Scratch::new(&no_js_hooks(1, "actions = ['shell']"))?;
    let (event, mut alone) = (native.write_event(100)?, native.command("sh"));
    alone.args(["-c", LINE]);
    let cases = [
        Case::new("An empty Rust program", native.empty_program()?, &event, ""),
        Case::new("No hook matches", unmatched.hook(), &event, ""),
        Case::new("A shell command alone", alone, &event, ""),
        Case::new("That command as a hook", native.hook(), &event, ""),
    ];
    let [empty, none, alone, through] = report.race(400, cases)?;
    report.at_most(
        "What a command hook adds beyond those two / the empty program",
        (through - none - alone) / empty,
        1.0,
    );
    Ok(())
}

/// Starts a server, and returns what times one call of it in milliseconds. It ends when its input does.
fn connect(mut command: Command, scratch: &Scratch) -> Result<impl FnMut() -> Result<f64> + use<>> {
    let mut server =
        command.arg(scratch.root()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut input, mut output) =
        (server.stdin.take().expect("piped"), BufReader::new(server.stdout.take().expect("piped")));
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client }))?;
    output.read_line(&mut String::new())?;
    let call = json!({ "name": "read_text_file", "arguments": { "path": scratch.root().join(".tenter/hooks.toml") } });
    let request = format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call }));
    Ok(move || {
        let (start, mut reply) = (Instant::now(), String::new());
        input.write_all(request.as_bytes())?;
        output.read_line(&mut reply)?;
        ensure!(reply.contains("[[hook]]"), "the server answered {reply}");
        Ok(start.elapsed().as_secs_f64() * 1e3)
    })
}

pub fn proxy(report: &mut Report) -> Result<()> {
    let (scratch, server) =
        (Scratch::new(&no_js_hooks(1, ""))?, repository().join("node_modules/.bin/mcp-server-filesystem"));
    let mut direct = connect(scratch.command(&server), &scratch)?;
    let mut proxied = connect(scratch.tenter(&["mcp", "--", &server.to_string_lossy()]), &scratch)?;
    let pairs: Vec<_> = (0..3000).map(|_| Ok((direct()?, proxied()?))).collect::<Result<_>>()?;
    let (direct, proxied) = pairs.into_iter().unzip();
    let (direct, proxied) = (median(direct), median(proxied));
    report.figure("A call to the MCP filesystem server", &format!("{direct:.2} ms"));
    report.figure("That call through `tenter mcp` with one Rust hook", &format!("{proxied:.2} ms"));
    report.at_most("Through the proxy / direct", proxied / direct, 1.25);
    Ok(())
}
