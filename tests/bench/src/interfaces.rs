//! Each agent's format, and each command.

use crate::measure::{Case, Report};
use crate::project::{Scratch, no_js_hooks, repository};
use anyhow::{Context, Result};
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Instant;

const DENIED: &str = "TypeScript";

/// A captured write by each agent, of a file that the one Rust hook refuses.
pub fn agents(report: &mut Report) -> Result<()> {
    let scratch = Scratch::new(&no_js_hooks(1, ""))?;
    let case = |label, fixture: &str, event: &str| {
        let text = fs::read_to_string(repository().join(format!("tests/fixtures/{fixture}.json")))?;
        let text = text.replace("/home/dev/project", &scratch.root().to_string_lossy()).replace(".txt", ".js");
        let agent = fixture.split('/').next().unwrap_or_default();
        let mut case = Case::new(label, scratch.tenter(&["hook", agent, event]), text.as_bytes(), DENIED);
        if agent == "whycodes" {
            case.command.envs(serde_json::from_str::<std::collections::BTreeMap<String, String>>(&text)?);
            (case.expected, case.exit_code) = ("", 1);
        }
        anyhow::Ok(case)
    };
    let neutral = br#"{"event": "pre-tool", "tool": {"name": "write", "input": {"path": "a.js", "content": ""}}}"#;
    let cases = [
        case("One hook, for Claude Code", "claude/PreToolUse-Write", "PreToolUse")?,
        case("For Codex", "codex/PreToolUse-apply_patch", "PreToolUse")?,
        case("For Gemini CLI", "gemini/BeforeTool-write_file", "BeforeTool")?,
        case("For Copilot CLI", "copilot/preToolUse-create", "preToolUse")?,
        case("For Cline", "cline/PreToolUse-editor", "PreToolUse")?,
        case("For Cursor", "cursor/preToolUse-Write", "preToolUse")?,
        case("For WhyCodes", "whycodes/pre_tool-write", "pre_tool")?,
        Case::new("For `tenter hook json`", scratch.tenter(&["hook", "json"]), neutral, DENIED),
    ];
    report.race(200, cases).map(drop)
}

/// With 1 hook and with 100, all compiled. A command that changes something is timed with the one that undoes it.
pub fn commands(report: &mut Report) -> Result<()> {
    const LINES: &[&str] = &[
        "hooks list",
        "hooks test --write a.js",
        "hooks add --name x --builtin guard-shell; hooks remove x",
        "hooks disable h0; hooks enable h0",
        "trust --revoke; trust --yes",
        "inspect .tenter/0.wasm",
        "compile",
        "pull",
        "install claude; uninstall claude",
        "init --agent claude",
        "doctor",
        "wrap --tool t -- true",
        "mcp -- true",
        "replay ID",
        "log",
        "completions bash",
    ];
    let prepare = |count| {
        // A second event makes the hooks need approval.
        let scratch = Scratch::new(&no_js_hooks(count, "").replace("'pre-tool'", "'pre-tool', 'prompt'"))?;
        fs::create_dir_all(scratch.home().join(".config/tenter"))?;
        fs::write(scratch.home().join(".config/tenter/hooks.toml"), "record = true\n")?;
        Case::new("an event", scratch.hook(), &scratch.write_event(100)?, DENIED).run()?;
        let record: Value = serde_json::from_str(&scratch.run(&["log", "--json"])?)?;
        fs::write(scratch.home().join(".config/tenter/hooks.toml"), "")?;
        anyhow::Ok((scratch, record["id"].as_str().context("no id")?.to_owned()))
    };
    let projects = [prepare(1)?, prepare(100)?];
    let mut both = |label: &str, work: &dyn Fn(&Scratch, &str) -> Result<()>| {
        let time = |(scratch, id): &(Scratch, String)| {
            let once = |_| {
                let start = Instant::now();
                work(scratch, id).map(|()| start.elapsed().as_secs_f64() * 1e3)
            };
            (0..9).map(once).collect::<Result<_>>().map(crate::measure::median)
        };
        report.figure(label, &format!("{:.1} ms; {:.1} ms", time(&projects[0])?, time(&projects[1])?));
        anyhow::Ok(())
    };
    for line in LINES {
        let run = |scratch: &Scratch, id: &str| {
            let line = line.replace("ID", id);
            line.split("; ").try_for_each(|command| scratch.run(&Vec::from_iter(command.split(' '))).map(drop))
        };
        both(&format!("`{line}`"), &run)?;
    }
    both("`ui`, until its list of hooks has come", &|scratch, _| page(scratch))
}

fn page(scratch: &Scratch) -> Result<()> {
    let mut server = scratch.tenter(&["ui"]).stdout(Stdio::piped()).spawn()?;
    let (mut output, mut url, mut reply) =
        (BufReader::new(server.stdout.take().expect("piped")), String::new(), String::new());
    output.read_line(&mut url)?;
    let (host, token) = url.trim().trim_start_matches("http://").split_once('/').context("no address")?;
    let mut stream = TcpStream::connect(host)?;
    stream.write_all(
        format!(
            "POST /{token}hooks HTTP/1.0\r\nHost: {host}\r\nOrigin: http://{host}\r\nContent-Length: 2\r\n\r\n{{}}"
        )
        .as_bytes(),
    )?;
    stream.read_to_string(&mut reply)?;
    server.kill().and_then(|()| server.wait())?;
    anyhow::ensure!(reply.contains("\"h0\""), "the page got {reply}");
    Ok(())
}
