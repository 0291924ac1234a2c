//! The same rule as a hook in each language, and on that language's usual runtime.

use crate::measure::{Case, Report, median};
use crate::project::{Scratch, no_js_hooks};
use anyhow::Result;
use std::fs;

const DENIED: &str = "TypeScript";
const SCRIPT: &str = "function onEvent(ctx) {
  if (ctx.writes.some((path) => path.written.endsWith('.js'))) return tenter.deny('Use TypeScript');
}";
const PYTHON: &str = "import tenter
def on_event(ctx):
    if any(path.written.endswith('.js') for path in ctx.writes):
        return tenter.deny('Use TypeScript')";

/// With this file as its hook, built if `key` is `wasm`.
fn project(file: &str, source: &str, key: &str) -> Result<Scratch> {
    let scratch = Scratch::new("")?;
    fs::write(scratch.root().join(file), source)?;
    if key == "wasm" {
        scratch.run(&["build", file])?;
    }
    let code = if key == "wasm" { "hook.wasm" } else { file };
    scratch.run(&["hooks", "add", "--project", "--on", "pre-tool", &format!("--{key}"), code])?;
    Ok(scratch)
}

pub fn hooks(report: &mut Report) -> Result<()> {
    let (script, built) = (project("hook.js", SCRIPT, "js")?, project("hook.js", SCRIPT, "wasm")?);
    let (python, rust) = (project("hook.py", PYTHON, "wasm")?, Scratch::new(&no_js_hooks(1, ""))?);
    let event = rust.write_event(100)?;
    let cases = [
        Case::new("A JavaScript script", script.hook(), &event, DENIED),
        Case::new("The same script, built", built.hook(), &event, DENIED),
        Case::new("A Python hook", python.hook(), &event, DENIED),
        Case::new("A Rust hook", rust.hook(), &event, DENIED),
        Case::new("The same rule in Node", rust.peer("node", "no-js.cjs"), &event, DENIED).slow(),
        Case::new("The same rule in CPython", rust.peer("/usr/bin/python3", "no_js.py"), &event, DENIED).slow(),
    ];
    let [script, _, python, one_run, node, cpython] = report.race(200, cases)?;
    report.at_least("Node / a script", node / script, 8.0);
    report.at_least("CPython / a Python hook", cpython / python, 3.0);

    let case = |number| format!("[[case]]\nname = '{number}'\nevent.write = '{number}.js'\nexpect.verdict = 'deny'\n");
    let cases: String = (0..1000).map(case).collect();
    fs::write(rust.root().join(".tenter/cases.toml"), no_js_hooks(1, &cases))?;
    let mut suite = Case::new("1,000 cases", rust.tenter(&["test", ".tenter"]), b"", "1000 passed");
    let suite = median((0..11).map(|_| suite.run()).collect::<Result<_>>()?);
    report.figure("`tenter test`, 1,000 cases of a Rust hook", &format!("{suite:.0} ms"));
    report.at_most("1,000 cases / one `tenter hook`", suite / one_run, 200.0);
    Ok(())
}
