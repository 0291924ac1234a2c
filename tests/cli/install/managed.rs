//! `tenter install --managed`, with a folder of the test's own as `/etc`.

use crate::support::*;
use std::fs;
use std::os::unix::fs::PermissionsExt;

const FILES: [(&str, &str); 5] = [
    ("claude", "../etc/claude-code/managed-settings.d/tenter.json"),
    ("codex", "../etc/codex/requirements.toml"),
    ("gemini", "../etc/gemini-cli/settings.json"),
    ("copilot", "../etc/github-copilot/policy.d/tenter.json"),
    ("cursor", "../etc/cursor/hooks.json"),
];

fn machine() -> World {
    let world = World::new();
    world.write(MACHINE_CONFIG, "[[hook]]\nname = 'g'\nbuiltin = 'guard-shell'\non = ['pre-tool']");
    world
}

#[track_caller]
fn administer(world: &World, arguments: &[&str]) -> String {
    let ran = Ran::of(world.spawn_on_machine("rw", arguments, ""));
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[test]
fn each_agents_place_gets_what_print_shows_and_doctor_accepts_it() {
    for (agent, file) in FILES {
        let world = machine();
        let printed = world.run_on_machine(&["install", agent, "--managed", "--print"]).stdout;
        assert!(!world.exists(file));
        administer(&world, &["install", agent, "--managed"]);
        assert_eq!(world.read(file), printed);
        assert_has(&administer(&world, &["install", agent, "--managed"]), "Already registered");
        assert_lacks(&printed, "command -v tenter");

        for settings in [".claude/settings.json", "~/.copilot/settings.json"] {
            world.write(settings, r#"{ "disableAllHooks": true }"#);
        }
        world.write("~/.codex/config.toml", "features.hooks = false");
        world.write("~/.gemini/settings.json", r#"{ "hooksConfig": { "enabled": false } }"#);
        let doctor = world.run_on_machine(&["doctor"]).stdout;
        assert_has(&doctor, "(managed): Its command denied a call that must be denied.");
        assert_has(&doctor, "No problems.");

        fs::set_permissions(world.path(file), fs::Permissions::from_mode(0o666)).unwrap();
        assert_has(&world.run_on_machine(&["doctor"]).stdout, "A user could replace");
        administer(&world, &["uninstall", agent, "--managed"]);
        assert!(!world.exists(file), "{}", world.read(file));
    }
}

#[test]
fn what_an_administrator_has_written_stays() {
    let codex = "# Ours\r\nallowed_approval_policies = ['never']\r\n\r\n[features]\r\napps = false\r\n\r\n\
                 [[hooks.PreToolUse]]\r\nmatcher = 'Bash'\r\n[[hooks.PreToolUse.hooks]]\r\ncommand = 'audit'\r\n";
    for ((agent, file), own) in [(FILES[1], codex), (FILES[2], "{\n  \"ui\": { \"theme\": \"ours\" }\n}\n")] {
        let world = machine();
        world.write(file, own);
        administer(&world, &["install", agent, "--managed"]);
        assert_has(&administer(&world, &["install", agent, "--managed"]), "Already registered");
        assert_has(&world.run_on_machine(&["doctor"]).stdout, "No problems.");
        administer(&world, &["uninstall", agent, "--managed"]);
        assert_eq!(world.read(file), own);
    }
}

#[test]
fn a_program_that_a_user_could_replace_is_not_registered() {
    let world = machine();
    let copy = world.write("../open/tenter", "");
    assert!(world.command("cp").args(["--preserve=mode", TENTER]).arg(&copy).status().unwrap().success());
    fs::set_permissions(world.path("../open"), fs::Permissions::from_mode(0o777)).unwrap();
    let ran = Ran::of(world.spawn_program_on_machine(&copy, "rw", &["install", "claude", "--managed"], ""));
    assert_has(&ran.stderr, "a user could replace");
    assert!(!world.exists(FILES[0].1));
}

#[test]
fn the_file_for_other_machines_names_their_program() {
    let world = machine();
    let print =
        |agent, program| world.run_on_machine(&["install", agent, "--managed", "--print", "--program", program]);
    assert_has(
        &print("claude", "/opt/bin/tenter").stdout,
        "exec /opt/bin/tenter hook claude PreToolUse --registered managed",
    );
    assert_has(&print("copilot", r"C:\Program Files\tenter\tenter.exe").stdout, "\"powershell\"");
    assert_has(&print("claude", "tenter").stderr, "absolute path");
    assert_has(&print("cline", "/opt/bin/tenter").stderr, "tenter install cline --user");
}

#[test]
fn a_config_that_would_deny_every_user_is_found_by_root_too() {
    for closed in ["../etc/tenter", MACHINE_CONFIG] {
        let world = machine();
        fs::set_permissions(world.path(closed), fs::Permissions::from_mode(0o700)).unwrap();
        assert_has(&world.run_on_machine(&["install", "claude", "--managed"]).stderr, "only root can read /etc/tenter");
        assert_has(&world.run_on_machine(&["doctor"]).stdout, "problem config: Only root can read /etc/tenter");
    }
    let world = machine();
    world.write("../etc/tenter/hooks.d/a.toml.txt", "");
    assert_has(&world.run_on_machine(&["doctor"]).stdout, "a.toml.txt is not read");
    world.write("../etc/tenter/hooks.d/a.toml", "[export]\notpl = 'https://a.example'");
    assert_has(&world.run_on_machine(&["install", "claude", "--managed"]).stderr, "did you mean `otlp`");
}
