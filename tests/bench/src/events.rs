//! One event, as an agent pays for it: a whole process.

use crate::measure::{Case, Report};
use crate::project::{Scratch, no_js_hooks};
use anyhow::Result;
use std::fs;
use std::io::Write;
use std::process::Stdio;

const DENIED: &str = "TypeScript";

pub fn memory(report: &mut Report) -> Result<()> {
    let one = Scratch::new(&no_js_hooks(1, ""))?;
    let mut child = one.hook().stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    child.stdin.take().expect("piped").write_all(&one.write_event(100)?)?;
    // SAFETY: zeroes are a valid `rusage`, and the child is ours and not yet waited for.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut 0, 0, &mut usage);
        usage
    };
    report.at_most("Peak memory with one Rust hook, in MB", usage.ru_maxrss as f64 * 1024.0 / 1e6, 20.0);
    Ok(())
}

pub fn whole_process(report: &mut Report) -> Result<()> {
    let (one, ten) = (Scratch::new(&no_js_hooks(1, ""))?, Scratch::new(&no_js_hooks(10, ""))?);
    let unmatched = Scratch::new(&no_js_hooks(1, "actions = ['shell']"))?;
    let probe =
        |more: &str| Scratch::new(&format!("[[hook]]\nname = 'p'\nwasm = 'probe.wasm'\non = ['pre-tool']\n{more}"));
    let (reader, counter) = (
        probe("grant.read = ['src/**']\nsettings.steps = ['read-all src']")?,
        probe("settings.steps = ['count session']")?,
    );
    fs::create_dir(reader.root().join("src"))?;
    (0..100).try_for_each(|number| fs::write(reader.root().join(format!("src/{number}.rs")), [b'x'; 4000]))?;
    let small = one.write_event(100)?;
    let cases = [
        Case::new("An empty Rust program", one.empty_program()?, &small, ""),
        Case::new("No hook matches", unmatched.hook(), &unmatched.write_event(100)?, ""),
        Case::new("One Rust hook", one.hook(), &small, DENIED),
        Case::new("Ten Rust hooks", ten.hook(), &ten.write_event(100)?, "[h9] This project uses"),
        Case::new("One hook, a 5 MB write", one.hook(), &one.write_event(5_000_000)?, DENIED),
        Case::new("Ten hooks, a 5 MB write", ten.hook(), &ten.write_event(5_000_000)?, "[h9] This project uses"),
        Case::new("A hook that reads 100 files", reader.hook(), &small, "400000"),
        Case::new("A hook that updates state", counter.hook(), &small, "[p] "),
        Case::new("The same rule in bash and jq", one.peer("bash", "no-js.sh"), &small, DENIED).slow(),
        Case::new("The same rule in Node", one.peer("node", "no-js.cjs"), &small, DENIED).slow(),
    ];
    let [empty, none, one, ten, one_large, ten_large, _, _, bash, node] = report.race(400, cases)?;
    report.at_most("One hook / the empty program", one / empty, 2.0);
    report.at_least("bash and jq / one hook", bash / one, 15.0);
    report.at_least("Node / one hook", node / one, 10.0);
    report.at_most("Ten hooks / the empty program", ten / empty, 3.5);
    report.at_most("No match / the empty program", none / empty, 1.5);
    report.at_most("Nine more hooks on 5 MB / on a small event", (ten_large - one_large) / (ten - one), 1.25);
    Ok(())
}
