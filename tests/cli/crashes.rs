//! tenter is killed at random moments, and what it has stored must stay whole.

use crate::support::*;
use std::time::{Duration, Instant};

/// Kills each run at a moment spread over the time that a whole one takes.
fn kill_repeatedly(world: &World, arguments: &[&str], input: &[u8], runs: u32, mut between: impl FnMut(u32)) {
    between(0);
    let start = Instant::now();
    Ran::of(world.spawn(arguments, input));
    let (whole, mut seed) = (start.elapsed(), 1u64);
    for run in 1..=runs {
        between(run);
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let mut child = world.spawn(arguments, input);
        std::thread::sleep(whole.mul_f64((seed >> 40) as f64 / f64::from(1 << 24) * 1.2));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
}

#[test]
fn state_and_journal_stay_whole() {
    let world = World::with(&probe("p", "settings.steps = ['count session', 'count project']"));
    world.ok(&["compile"]);
    let event = world.fixture("claude/PreToolUse-Bash").to_string();
    kill_repeatedly(&world, &["hook", "claude"], event.as_bytes(), 150, |_| {
        let answer = world.bash("ls");
        let (session, project) = answer.notice()[4..].split_once("\n  ").unwrap();
        assert!(session == project && session.parse::<u32>().is_ok(), "{answer:?}");
    });
    let log = world.run(&["log", "--json"]);
    assert!(log.stdout.lines().count() > 150 && log.stderr.is_empty(), "{}", log.stderr);
}

#[test]
fn trust_stays_whole() {
    let world = World::new();
    let version = |run| probe("p", &format!("grant.env = ['V{run}']\nsettings.verdict = 'deny'"));
    world.project_config(&version(0));
    world.ok(&["trust", "--yes"]);
    kill_repeatedly(&world, &["trust", "--yes"], b"", 40, |run| {
        world.write(".tenter/hooks.toml", version(0).replace(guest("probe").to_str().unwrap(), "probe.wasm"));
        world.bash("ls").assert("deny", "[p] No reason");
        world.write(".tenter/hooks.toml", version(run + 1).replace(guest("probe").to_str().unwrap(), "probe.wasm"));
    });
}

#[test]
fn the_cache_stays_whole() {
    let world = crate::cache::cold();
    world.ok(&["compile"]);
    let files = std::fs::read_dir(world.path("~/.cache/tenter")).unwrap().map(|file| file.unwrap().path());
    let seal = files.into_iter().find(|file| file.extension().is_some_and(|extension| extension == "seal")).unwrap();
    let check = |_| {
        world.writes("a.js").assert("deny", "TypeScript");
        std::thread::sleep(Duration::from_millis(20));
        std::fs::remove_file(&seal).unwrap();
    };
    // The event's process, whose compiler lives on, and then the compiler itself.
    kill_repeatedly(
        &world,
        &["hook", "claude"],
        world.fixture("claude/PreToolUse-Write").to_string().as_bytes(),
        4,
        check,
    );
    kill_repeatedly(
        &world,
        &["compile-worker", seal.with_extension("").to_str().unwrap()],
        &std::fs::read(guest("no-js")).unwrap(),
        4,
        check,
    );
}
