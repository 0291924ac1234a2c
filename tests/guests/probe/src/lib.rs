//! A hook that does whatever its settings say, good or bad, and reports in its notice how each step went.

#![cfg(target_arch = "wasm32")]

use serde::Deserialize;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{Read, Seek, SeekFrom, Write};
use std::time::Duration;
use tenter_sdk::http::Request;
use tenter_sdk::state::{self, Scope};
use tenter_sdk::{Context, Decision, Result, Rewrite, payload, process};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Each is a verb and its arguments, separated by spaces.
    steps: Vec<String>,
    verdict: String,
    /// Give the verdict only if the tool's input holds this.
    when: String,
    reason: String,
    context: Option<String>,
    /// A new command line, with `{}` for the old one.
    command: Option<String>,
    input: Option<String>,
    output: Option<String>,
    /// Repeats the reason and the context.
    times: Option<usize>,
}

fn on_event(ctx: &Context, settings: Settings) -> Decision {
    let outcome = |step: &String| {
        run(ctx, &step.split(' ').collect::<Vec<_>>()).unwrap_or_else(|error| format!("error: {error}"))
    };
    let report: Vec<_> = settings.steps.iter().map(outcome).collect();
    let times = settings.times.unwrap_or(1);
    let applies = settings.when.is_empty() || payload::input_text().is_some_and(|input| input.contains(&settings.when));
    let reason = settings.reason.repeat(times);
    let mut decision = match settings.verdict.as_str() {
        _ if !applies => Decision::pass(),
        "approve" => Decision::approve(),
        "ask" => Decision::ask(reason),
        "deny" => Decision::deny(reason),
        "halt" => Decision::halt(reason),
        "fail" => Decision::fail(reason),
        _ => Decision::pass(),
    };
    let old = ctx.command_lines().next().map(|(_, line)| line.text.as_str()).unwrap_or_default();
    let command = settings.command.map(|new| Rewrite::Command((0, new.replace("{}", old))));
    decision.rewrite = command.or(settings.input.map(Rewrite::Input)).or(settings.output.map(Rewrite::Output));
    decision.context = settings.context.map(|text| text.repeat(times));
    decision.notice = (!report.is_empty()).then(|| report.join("\n"));
    decision
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}

fn run(ctx: &Context, words: &[&str]) -> Result<String> {
    let at = |file: &str| ctx.in_root(file);
    let scope = |name: &str| if name == "project" { Scope::Project } else { Scope::Session };
    match *words {
        ["event"] => return Ok(format!("{:?}", ctx.event)),
        ["roots"] => return Ok(ctx.roots.join(" ")),
        ["input"] => return Ok(payload::input::<serde_json::Value>()?.to_string()),
        ["new-text"] => return Ok(payload::new_text(0).unwrap_or_default()),
        ["output"] => return Ok(payload::output().unwrap_or_default()),
        ["raw", pointer] => {
            return Ok(payload::raw::<serde_json::Value>()?.pointer(pointer).ok_or("none")?.to_string());
        }
        ["env"] => {
            return Ok(format!(
                "{:?} {:?}",
                std::env::vars().collect::<Vec<_>>(),
                std::env::args().collect::<Vec<_>>()
            ));
        }
        ["stdin"] => return Ok(format!("{} bytes", std::io::stdin().read_to_end(&mut Vec::new())?)),
        ["print", text] => println!("{text}"),
        ["panic"] => panic!("on purpose"),
        ["exit"] => std::process::exit(0),
        ["spin"] => while black_box(true) {},
        ["spin-in-host"] => while payload::input_text().is_some() {},
        ["sleep", millis] => std::thread::sleep(Duration::from_millis(millis.parse()?)),
        ["recurse"] => return Ok(recurse(0).to_string()),
        ["allocate", mebibytes] => drop(black_box(vec![1u8; mebibytes.parse::<usize>()? << 20])),
        ["flood"] => loop {
            let _ = std::io::stderr().write_all(&[b'x'; 1000]);
        },
        ["hoard-handles"] => loop {
            std::mem::forget(wasip2::clocks::monotonic_clock::subscribe_duration(0));
        },
        ["hoard-files", file] => loop {
            std::mem::forget(File::open(at(file))?);
        },
        ["hoard-listings", folder] => loop {
            let mut listing = fs::read_dir(at(folder))?;
            listing.next().transpose()?;
            std::mem::forget(listing);
        },
        ["random", bytes] => return Ok(wasip2::random::random::get_random_bytes(bytes.parse()?).len().to_string()),
        ["connect", address] => drop(std::net::TcpStream::connect(address)?),
        ["listen", address] => drop(std::net::TcpListener::bind(address)?),
        ["udp", address] => drop(std::net::UdpSocket::bind(address)?),
        ["look-up", address] => drop(std::net::ToSocketAddrs::to_socket_addrs(address)?),

        ["read", file] => return Ok(fs::read_to_string(at(file))?),
        ["read-transcript"] => return Ok(fs::read_to_string(ctx.transcript.as_ref().ok_or("none")?)?),
        ["read-all", folder] => {
            return Ok(fs::read_dir(at(folder))?
                .map(|entry| Ok(fs::read(entry?.path())?.len()))
                .sum::<Result<usize>>()?
                .to_string());
        }
        ["exists", file] => return Ok(at(file).exists().to_string()),
        ["list", folder] => {
            return Ok(fs::read_dir(at(folder))?
                .map(|entry| Ok(entry?.file_name().display().to_string()))
                .collect::<Result<Vec<_>>>()?
                .join(","));
        }
        ["write", file, text] => fs::write(at(file), text)?,
        ["append", file, text] => {
            File::options().append(true).create(true).open(at(file))?.write_all(text.as_bytes())?
        }
        ["resize", file, size] => File::options().write(true).open(at(file))?.set_len(size.parse()?)?,
        ["resize-read-only", file] => File::open(at(file))?.set_len(0)?,
        ["truncate-read-only", file] => {
            use wasip2::filesystem::types::{DescriptorFlags, OpenFlags, PathFlags};
            let (root, _) = wasip2::filesystem::preopens::get_directories().remove(0);
            root.open_at(
                PathFlags::empty(),
                &at(file).to_string_lossy()[1..],
                OpenFlags::TRUNCATE,
                DescriptorFlags::READ,
            )
            .map_err(|code| code.name())?;
        }
        ["write-far", file] => {
            let mut file = File::create(at(file))?;
            file.seek(SeekFrom::Start(1 << 40))?;
            file.write_all(b"x")?;
        }
        ["fill", file] => {
            let mut file = File::create(at(file))?;
            loop {
                file.write_all(&[0; 1 << 16])?;
            }
        }
        ["litter", folder] => {
            (0..).try_for_each(|number: u64| File::create(at(folder).join(number.to_string())).map(drop))?
        }
        ["mkdir", folder] => fs::create_dir_all(at(folder))?,
        ["remove", file] => fs::remove_file(at(file))?,
        ["remove-all", folder] => fs::remove_dir_all(at(folder))?,
        ["rename", from, to] => fs::rename(at(from), at(to))?,
        ["copy", from, to] => drop(fs::copy(at(from), at(to))?),
        ["hard-link", from, to] => fs::hard_link(at(from), at(to))?,
        #[allow(deprecated, reason = "the only stable way on WASI")]
        ["soft-link", from, to] => fs::soft_link(from, at(to))?,

        ["count", name] => {
            let count = state::get(scope(name), "count")?.unwrap_or(0) + 1;
            state::set(scope(name), "count", &count)?;
            return Ok(count.to_string());
        }
        ["keys", name] => return Ok(state::keys(scope(name))?.join(",")),
        ["forget", name] => state::delete(scope(name), "count")?,
        ["stuff", name] => {
            (0..).try_for_each(|key: u64| state::set(scope(name), &key.to_string(), &"x".repeat(1000)))?
        }

        ["run", ref command @ ..] => {
            let output = process::run_with_input(command, "from stdin")?;
            return Ok(format!("{}: {}", output.status, output.text().trim().replace('\n', " | ")));
        }
        ["http", method, url, ref headers @ ..] => {
            let request = Request { body: "sent".into(), ..Request::new(method, url) };
            let response = headers.chunks(2).fold(request, |request, pair| request.header(pair[0], pair[1])).send()?;
            return Ok(format!("{}: {}", response.status, response.text()));
        }
        _ => panic!("no such step: {words:?}"),
    }
    Ok("ok".into())
}

tenter_sdk::hook!(on_event);
