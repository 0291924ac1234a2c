//! What a hook costs more for coming in a pack, and how fast a full journal is exported.

use crate::measure::{Case, Report, median};
use crate::project::{Scratch, no_js_hooks, repository};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

const DENIED: &str = "TypeScript";
const JOURNAL_FILE_BYTES: usize = 16 << 20;

struct Registry(Child);

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn with_user_config(config: &str) -> Result<Scratch> {
    let scratch = Scratch::new("")?;
    let folder = scratch.home().join(".config/tenter");
    fs::create_dir_all(&folder)?;
    fs::copy(scratch.root().join(".tenter/0.wasm"), folder.join("0.wasm"))?;
    fs::write(folder.join("hooks.toml"), config)?;
    Ok(scratch)
}

pub fn packs(report: &mut Report) -> Result<()> {
    let author = with_user_config(&no_js_hooks(1, ""))?;
    let host = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
    let config = json!({ "version": 0.1, "http": { "addr": host }, "storage": { "inmemory": {} } });
    fs::write(author.root().join("registry.yml"), config.to_string())?;
    let mut serve = author.command("docker-registry");
    let _registry =
        Registry(serve.args(["serve", "registry.yml"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    while TcpStream::connect(&host).is_err() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut cosign = author.command(repository().join("target/tools/bin/cosign"));
    ensure!(cosign.arg("generate-key-pair").env("COSIGN_PASSWORD", "").output()?.status.success());
    let folder = author.home().join(".config/tenter");
    let reference = format!("oci://{host}/team/policy:stable");
    author.run(&["publish", folder.to_str().context("not UTF-8")?, &reference, "--key", "cosign.key"])?;

    let fetched = with_user_config(&format!("[[include]]\npack = '{reference}'\nkey = 'company.pub'"))?;
    fs::copy(author.root().join("cosign.pub"), fetched.home().join(".config/tenter/company.pub"))?;
    fetched.run(&["pull"])?;
    let local = with_user_config(&format!("[[include]]\nname = 'policy'\npack = {}", json!(folder)))?;
    let case = |label, scratch: &Scratch| {
        Ok::<_, anyhow::Error>(Case::new(label, scratch.hook(), &scratch.write_event(1000)?, DENIED))
    };
    let cases = [
        case("One hook, in the user's file", &author)?,
        case("The same, in a signed pack", &fetched)?,
        case("The same, in a pack in a folder", &local)?,
    ];
    let [in_file, in_signed_pack, in_folder] = report.race(2000, cases)?;
    report.at_most("A hook from a signed pack / the same hook in the file", in_signed_pack / in_file, 1.05);
    report.at_most("A hook from a pack in a folder / the same hook in the file", in_folder / in_file, 1.05);
    Ok(())
}

pub fn export(report: &mut Report) -> Result<()> {
    let defaults = fs::read_to_string(repository().join("runtime/cli/src/commands/init.toml"))?;
    let scratch = with_user_config(&format!("{defaults}\n[export]\notlp = 'http://{}'", start_collector()?))?;
    let records = fill_journal(&scratch)?;
    let mut seconds = Vec::new();
    let mut peak_kilobytes = 0.0f64;
    for _ in 0..5 {
        let _ = fs::remove_dir_all(scratch.home().join(".local/state/tenter/journal/export"));
        let mut timed = scratch.command("/usr/bin/time");
        timed.args(["--format", "%M"]).arg(crate::project::tenter()).arg("export");
        let start = Instant::now();
        let output = timed.output()?;
        seconds.push(start.elapsed().as_secs_f64());
        ensure!(String::from_utf8(output.stdout)?.starts_with(&format!("Sent {records} records")), "not all were sent");
        peak_kilobytes = peak_kilobytes.max(String::from_utf8(output.stderr)?.trim().parse()?);
    }
    let time = median(seconds);
    report.figure(&format!("`tenter export`, a full journal of {records} records"), &format!("{:.0} ms", time * 1e3));
    report
        .race(5, [Case::new("`tenter report`, the same journal", scratch.tenter(&["report"]), b"", "git-discard")])?;
    report.at_least("Export, thousands of records a second", records as f64 / time / 1e3, 50.0);
    report.at_most("Export, peak memory in MB", peak_kilobytes * 1024.0 / 1e6, 50.0);
    Ok(())
}

/// With copies of real lines, of which one in ten is a denial. Returns how many there are.
fn fill_journal(scratch: &Scratch) -> Result<u64> {
    for line in ["git reset --hard"].into_iter().chain(["cargo test"; 9]) {
        let expected = if line.starts_with("git") { "git-discard" } else { "" };
        Case::new("a sample", scratch.hook(), &scratch.event("Bash", json!({ "command": line }))?, expected).run()?;
    }
    let folder = scratch.home().join(".local/state/tenter/journal");
    let samples = fs::read_to_string(folder.join("events.jsonl"))?;
    let mut samples = samples.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?.into_iter().cycle();
    let mut number = 0;
    for name in ["events.3.jsonl", "events.2.jsonl", "events.1.jsonl", "events.jsonl"] {
        let mut text = String::new();
        while text.len() < JOURNAL_FILE_BYTES {
            number += 1;
            let mut record = samples.next().context("there are no samples")?;
            record["id"] = json!(format!("{number:012x}"));
            record["number"] = json!(number);
            text += &format!("{record}\n");
        }
        fs::write(folder.join(name), text)?;
    }
    Ok(number)
}

/// It reads each request whole and decodes nothing, so that the time is tenter's. Returns its address.
fn start_collector() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?.to_string();
    let serve = |stream: TcpStream| -> std::io::Result<()> {
        let mut reader = BufReader::new(&stream);
        loop {
            let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let lengths = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let Some(length) = lengths.last() else { return Ok(()) };
            std::io::copy(&mut reader.by_ref().take(length), &mut std::io::sink())?;
            (&stream)
                .write_all(b"HTTP/1.1 200 OK\r\ncontent-type: application/x-protobuf\r\ncontent-length: 0\r\n\r\n")?;
        }
    };
    std::thread::spawn(move || listener.incoming().flatten().try_for_each(serve));
    Ok(address)
}
