//! `tenter install`, `uninstall`, `init` and `doctor`.

mod doctor;
mod everywhere;
mod for_windows;
mod managed;
mod registrations;

use crate::support::*;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

const AGENTS: [(&str, &str); 7] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("copilot", ".github/hooks/tenter.json"),
    ("cline", ".clinerules/hooks/PreToolUse"),
    ("cursor", ".cursor/hooks.json"),
    ("whycodes", ".whycodes/config.toml"),
];

/// With tenter in PATH, and no agent.
fn world() -> World {
    let mut world = World::new();
    world.link("../bin/tenter", TENTER);
    world.set("PATH", format!("{}:/bin", world.text_path("../bin")));
    world
}

fn claude_handler(world: &World, file: &str, event: &str) -> Value {
    serde_json::from_str::<Value>(&world.read(file)).unwrap()["hooks"][event][0]["hooks"][0].take()
}

fn run_registered(world: &World, file: &str, event: &Value) -> std::process::Child {
    let line = claude_handler(world, file, event["hook_event_name"].as_str().unwrap())["command"].take();
    run_line(world, line.as_str().unwrap(), event)
}

fn run_line(world: &World, line: &str, event: &Value) -> std::process::Child {
    let mut child = world.command("/bin/sh").args(["-c", line]).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(event.to_string().as_bytes());
    child
}

#[test]
fn each_agent_gets_its_own_format_and_nothing_of_this_machine() {
    let mut gates = String::new();
    for (agent, file) in AGENTS {
        let world = world();
        let before = world.snapshot();
        world.ok(&["install", agent]);
        let text = world.read(file);
        assert_lacks(&text, world.path("../").to_str().unwrap());
        gates += &format!(
            "# {file}\n{}\n",
            text.lines().take(if agent == "whycodes" { 6 } else { 5 }).collect::<Vec<_>>().join("\n")
        );
        assert_has(&world.ok(&["install", agent]), "Already");
        let findings = || {
            let ran = world.run(&["doctor"]);
            assert_eq!(ran.code, i32::from(agent == "codex"), "only Codex waits for an approval: {ran:?}");
            ran.stdout
        };
        assert_has(&findings(), "denied a call that must be denied");
        world.ok(&["uninstall", agent]);
        assert_eq!(world.snapshot(), before);
        world.ok(&["install", agent, "--user"]);
        assert_has(&findings(), "(user): Its command denied");
    }
    insta::assert_snapshot!(gates);
}

#[test]
fn every_other_byte_of_the_settings_is_kept() {
    let theirs = r#"{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "./mine.sh" }] }"#;
    let commented = format!(
        "// mine\n{{\n\t\"hooks\": {{\n\t\t\"PreToolUse\": [\n\t\t\t{theirs}, // keep\n\t\t],\n\t\t\"Stop\": []\n\t}}, /* end */\n}}"
    );
    let windows = format!("\u{feff}{}\r\n", commented.replace('\n', "\r\n"));
    let json = [
        commented,
        windows,
        "{}".into(),
        r#"{"hooks":{},"a":1.0}"#.into(),
        format!(r#"{{"hooks":{{"Stop":[{theirs}]}}}}"#),
    ];
    let toml =
        ["api_key = 'k' # no newline", "[[hooks]]\r\ncommand = 'true'\r\n\r\n[model]\r\nname = 'x'\r\n", "a = 1\n\n"];
    for ((agent, file), original) in
        json.iter().map(|text| (AGENTS[0], text.as_str())).chain(toml.map(|text| (AGENTS[6], text)))
    {
        let world = world();
        world.write(file, original);
        world.ok(&["install", agent]);
        world.ok(&["install", agent, "--optional"]);
        assert_eq!(
            world
                .read(file)
                .matches(if agent == "claude" {
                    "exec tenter hook claude PreToolUse "
                } else {
                    "exec tenter hook whycodes pre_tool "
                })
                .count(),
            1
        );
        world.ok(&["uninstall", agent]);
        assert_eq!(world.read(file), original);
    }
}

#[test]
fn a_file_that_does_not_parse_is_never_overwritten() {
    for ((agent, file), broken) in [
        (AGENTS[0], "{\n\"hooks\": {\n"),
        (AGENTS[0], "[]"),
        (AGENTS[1], "{\"hooks\": []}"),
        (AGENTS[6], "a = \n"),
        (AGENTS[6], "hooks = []\n"),
    ] {
        let world = world();
        world.write(file, broken);
        assert_has(&world.fails(&["install", agent]), file);
        assert_eq!(world.read(file), broken);
    }
}

#[test]
fn someone_elses_script_is_left_alone() {
    let world = world();
    world.write(AGENTS[4].1, "theirs");
    assert_has(&world.run(&["install", "cline"]).stderr, "another script");
    assert_has(&world.read(".clinerules/hooks/PreToolUse.sh"), "tenter hook cline");
    world.ok(&["uninstall", "cline"]);
    assert_eq!((world.read(AGENTS[4].1).as_str(), world.exists(".clinerules/hooks/PreToolUse.sh")), ("theirs", false));
}

#[test]
fn links_modes_and_awkward_paths_survive() {
    let (world, file) = (World::with(&probe("p", "settings.verdict = 'deny'")), "~/.claude/settings.json");
    let real = world.write("~/dotfiles/c.json", "{}");
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o640)).unwrap();
    world.link(file, &real);
    let program = "../it's a $HOME \"bin\"/tenter";
    world.link("../v1/tenter", TENTER);
    world.link(program, world.path("../v1/tenter"));
    assert!(
        world
            .command(&world.text_path(program))
            .args(["install", "claude", "--user"])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(world.path(file).is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    // An upgrade repoints the link.
    [program, "../v1/tenter"].iter().for_each(|link| std::fs::remove_file(world.path(link)).unwrap());
    world.link(program, TENTER);
    Answer::of(run_registered(&world, file, &world.fixture("claude/PreToolUse-Bash"))).assert("deny", "[p]");
    assert_lacks(&world.read(file), TENTER);
}

#[test]
fn a_teammate_without_tenter_is_stopped_or_told() {
    let mut world = World::new();
    world.set("PATH", "/bin");
    let event = world.fixture("claude/PreToolUse-Bash");
    assert_has(&world.run(&["install", "claude"]).stderr, "not in PATH");
    Answer::of(run_registered(&world, AGENTS[0].1, &event)).assert("deny", "Ask a maintainer");
    Answer::of(run_registered(&world, AGENTS[0].1, &world.fixture("claude/Stop"))).assert_silent();
    assert_has(&world.run(&["doctor"]).stdout, "did not deny as it should");
    world.ok(&["install", "claude", "--optional"]);
    assert_has(
        Answer::of(run_registered(&world, AGENTS[0].1, &event)).assert("pass", "").notice(),
        "tenter is missing",
    );
}

#[test]
fn the_deadline_is_above_the_limits_and_below_the_timeout() {
    let world = world();
    world.ok(&["install", "claude"]);
    world.write(".tenter/hooks.toml", "[[hook]]\nname = 't'\nrun = ['true']\non = ['turn-end']\nlimits.time = '3m'");
    world.ok(&["trust", "--yes"]);
    assert_has(&world.run(&["doctor"]).stdout, "the deadline for Stop is below");
    world.ok(&["install", "claude"]);
    let (stop, gate) = (claude_handler(&world, AGENTS[0].1, "Stop"), claude_handler(&world, AGENTS[0].1, "PreToolUse"));
    assert_has(stop["command"].as_str().unwrap(), "--deadline 190s");
    assert_eq!(
        (&stop["timeout"], &stop["onFailure"], &gate["onFailure"]),
        (&json!(195), &Value::Null, &json!("block"))
    );
    world.ok(&["doctor"]);
}

#[test]
fn with_two_registrations_the_hooks_run_once_and_both_deny() {
    let world = world();
    world.user_config("[[hook]]\nname = 'p'\nrun = ['sh', '-c', 'echo >> calls; false']\non = ['pre-tool']");
    world.ok(&["install", "claude"]);
    world.ok(&["install", "claude", "--user"]);
    let event = world.fixture("claude/PreToolUse-Bash");
    for round in 1..=3 {
        let children = [AGENTS[0].1, "~/.claude/settings.json"].map(|file| run_registered(&world, file, &event));
        children.into_iter().for_each(|child| _ = Answer::of(child).assert("deny", "[p]"));
        assert_eq!(world.read("calls").len(), round);
    }
}

#[test]
fn doctor_finds_what_keeps_a_hook_from_running() {
    let world = world();
    assert_has(&world.run(&["doctor"]).stdout, "registered with no agent");
    world.ok(&["install", "gemini"]);
    world.write(
        ".claude/settings.json",
        r#"{"disableAllHooks": true, "hooks": {"PreToolUse": [{"hooks": [{"command": "./tenter hook claude"}]}]}}"#,
    );
    world.script("tenter", "#!/bin/sh\ntouch ran");
    world.project_config(&probe("waits", "grant.env = ['A']"));
    world.user_config(
        &(probe("context", "grant.effects = ['context']")
            + "[[hook]]\nname = 'gone'\ncommand = './gone.sh'\non = ['cancel']"),
    );
    let ran = world.run(&["doctor", "--json"]);
    let findings: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap();
    for (level, message) in [
        ("problem", "not approved"),
        ("problem", "gone.sh does not exist"),
        ("problem", "turns all hooks off"),
        ("problem", "was not run"),
        ("note", "Gemini CLI cannot take context on pre-tool"),
        ("note", "has no cancel event"),
    ] {
        assert!(
            findings.iter().any(|found| found["level"] == level
                && found["message"].as_str().unwrap().contains(message)
                && found["fix"].is_string()),
            "{message}: {findings:#?}"
        );
    }
    assert_eq!((ran.code, world.exists("ran")), (1, false));
}

#[test]
fn init_goes_from_nothing_to_enforcing() {
    let world = world();
    world.write("~/.codex/config.toml", "");
    world.write(".claude/CLAUDE.md", "");
    world.script(
        ".clinerules/hooks/PreToolUse.sh",
        "#!/bin/sh\ngrep -q forbidden && echo '{\"cancel\": true, \"message\": \"included\"}'; true\n",
    );
    assert_has(&world.ok(&["init", "--agent", "claude"]), "tenter init --yes");
    let config = world.read(".tenter/hooks.toml");
    world.bash("forbidden").assert_silent();
    world.ok(&["init", "--yes"]);
    assert!(
        world.read(".tenter/hooks.toml").starts_with(&config)
            && world.exists(".codex/hooks.json")
            && !world.exists(".gemini")
    );
    doctor::approve_in_codex(&world, ".codex/hooks.json");
    world.ok(&["doctor"]);
    let run = |line: &str| {
        Answer::of(run_registered(&world, AGENTS[0].1, &world.tool_event("Bash", json!({ "command": line }))))
    };
    run("git reset --hard").assert("deny", "git-discard");
    run("forbidden").assert("deny", "included");
    run("cargo test && grep -r todo . && rm -rf target && git commit -am 'no rm -rf /'").assert_silent();
    world.send(&world.tool_event("Grep", json!({ "pattern": "x" }))).assert_silent();
    world.reads("web/.env.local").assert("ask", "may hold secrets");
    world.reads(".env.example").assert_silent();
}

#[test]
fn tenter_is_moved_from_behind_a_matcher_and_a_users_own_line_is_kept() {
    let world = world();
    let hooks = ["./audit.sh && tenter hook claude", "tenter hook claude"]
        .map(|line| json!({ "type": "command", "command": line }));
    world.write(
        ".claude/settings.json",
        json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": hooks }] } }).to_string(),
    );
    world.ok(&["install", "claude"]);
    let mut settings: Value = serde_json::from_str(&world.read(".claude/settings.json")).unwrap();
    let groups = &mut settings["hooks"]["PreToolUse"];
    assert_eq!(groups[0], json!({ "matcher": "Bash", "hooks": [hooks[0]] }));
    assert_eq!(groups[1]["matcher"], Value::Null);
    world.ok(&["doctor"]);

    groups[1]["matcher"] = "Bash".into();
    world.write(".claude/settings.json", settings.to_string());
    assert_has(&world.run(&["doctor"]).stdout, "a `matcher` keeps some PreToolUse events from tenter");
}

#[test]
fn init_leaves_an_optional_registration_optional() {
    let world = world();
    world.ok(&["install", "claude", "--optional"]);
    world.ok(&["init", "--agent", "claude"]);
    let line = claude_handler(&world, ".claude/settings.json", "PreToolUse")["command"].to_string();
    assert!(line.contains("tenter is missing") && !line.contains("deny"), "{line}");
}

#[test]
fn doctor_finds_a_hook_that_would_deny_every_call() {
    let world = world();
    world.write("~/bad.js", "function onEvent( {");
    world.write("~/typo.js", "function onEvent() { return tenter.denny('no'); }");
    world.write("~/raw.js", "function onEvent() { tenter.payload.raw().tool_input.command; }");
    world.write("c.sh", "#!/bin/sh\n");
    for (source, problem) in [
        ("js = 'missing.js'", "could not be read"),
        ("js = '~/bad.js'", "problem hook h: It failed on a made-up event: it could not decide: bad.js:"),
        ("js = '~/typo.js'", "problem hook h: It failed on a made-up event: it could not decide: typo.js:1"),
        ("js = '~/raw.js'", "note    hook h: It failed on a made-up event"),
        ("builtin = 'rules'", "needs the setting `rules`"),
        ("builtin = 'rules'\nsettings.rules = [{ pattern = '(', deny = 'x' }]", "bad pattern"),
        ("run = ['./c.sh']", "is not executable"),
        ("builtin = 'protect-paths'\nsettings.deny-wrte = []", "has no setting `deny-wrte`"),
    ] {
        world.user_config(&format!("[[hook]]\nname = 'h'\non = ['pre-tool']\n{source}"));
        assert_has(&world.run(&["doctor"]).stdout, problem);
    }
    assert_has(
        &world.fails(&["hooks", "add", "--builtin", "secrets", "--settings", r#"{"alow":[]}"#]),
        "no setting `alow`",
    );
}

#[test]
fn doctor_finds_a_registration_that_the_agent_would_not_run() {
    for (agent, file, change, problem) in [
        ("cline", ".clinerules/hooks/PreToolUse", ["\n", "\r\n"], "Windows line endings"),
        (
            "gemini",
            ".gemini/settings.json",
            ["\"hooks\": {", r#""hooksConfig": {"disabled": ["tenter"]}, "hooks": {"#],
            "turns tenter off",
        ),
        ("copilot", ".github/copilot/settings.json", ["{", r#"{"disableAllHooks": true"#], "turns all hooks off"),
    ] {
        let world = world();
        world.write(".github/copilot/settings.json", "{}");
        world.ok(&["install", agent]);
        world.ok(&["doctor"]);
        world.write(file, world.read(file).replace(change[0], change[1]));
        assert_has(&world.run(&["doctor"]).stdout, problem);
    }
}

#[test]
fn a_missing_version_is_added_and_taken_out_again_and_a_hard_link_holds() {
    let (world, before) = (world(), r#"{"hooks":{}}"#);
    std::fs::hard_link(world.write(".cursor/hooks.json", before), world.path("../kept")).unwrap();
    world.ok(&["install", "cursor"]);
    assert_eq!(serde_json::from_str::<Value>(&world.read("../kept")).unwrap()["version"], 1);
    assert_has(&world.ok(&["install", "cursor"]), "Already");
    world.ok(&["uninstall", "cursor"]);
    assert_eq!(world.read("../kept"), before);
}

#[test]
fn init_goes_on_past_an_agent_whose_settings_do_not_load() {
    let world = world();
    world.write(".codex/hooks.json", "{");
    assert_has(&world.fails(&["init", "--agent", "codex,gemini"]), "hooks.json:1");
    assert!(world.exists(".gemini/settings.json"));
}
