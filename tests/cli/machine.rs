//! A hook of the machine's that runs a project's code.

use crate::support::*;

fn on_machine(line: &str) -> World {
    let world = World::new();
    world.write(MACHINE_CONFIG, format!("[[hook]]\nname = 'm'\non = ['pre-tool']\ncommand = {}", json!(line)));
    world.script("check.sh", "#!/bin/sh\ntouch ran");
    world
}

#[test]
fn a_machines_hook_runs_a_projects_script_only_once_that_is_trusted() {
    for line in ["./check.sh", "sh \"$CLAUDE_PROJECT_DIR\"/check.sh", "[ -x check.sh ] && . ./check.sh"] {
        let world = on_machine(line);
        world.bash_on_machine("ls").assert("deny", "it runs this project's code");
        world.run_on_machine(&["trust", "--ignore"]);
        world.bash_on_machine("ls").assert("deny", "tenter trust");
        assert!(!world.exists("ran"));

        assert_has(&world.run_on_machine(&["trust", "--yes"]).stdout, "Pinned: check.sh");
        world.bash_on_machine("ls").assert_silent();
        assert!(world.exists("ran"));
        world.bash_on_machine("echo >> check.sh").assert("ask", "changes which hooks run");
        world.script("check.sh", "#!/bin/sh\ntouch again");
        world.bash_on_machine("ls").assert("deny", "has changed");
        assert!(!world.exists("again"));

        world.write(MACHINE_CONFIG, "");
        world.bash_on_machine("ls").assert_silent();
    }
}

#[test]
fn whatever_lets_the_project_choose_the_code_waits_too() {
    for line in [
        "npm test",
        "/usr/bin/make check",
        "python3 -c 'import json'",
        "python3 -m unittest",
        "PATH=./bin:$PATH lint",
        "sh < check.sh",
        "$GUARD",
    ] {
        on_machine(line).bash_on_machine("ls").assert("deny", "it runs this project's code");
    }
    let world = on_machine("[ ! -x other.sh ] || ./other.sh");
    world.git(&["init", "-q"]);
    world.git(&["commit", "-q", "--allow-empty", "-m", "first"]);
    world.git(&["worktree", "add", "-q", "../second"]);
    world.script("../second/other.sh", "#!/bin/sh");
    world.bash_on_machine("ls").assert("deny", "it runs this project's code");
    world.write(MACHINE_CONFIG, world.read(MACHINE_CONFIG) + "\nallow = true");
    world.bash_on_machine("ls").assert("ask", "it runs this project's code");
}

#[test]
fn a_machines_hook_with_code_of_its_own_needs_no_trust() {
    for line in [
        "grep -q touch check.sh",
        "/usr/bin/python3 -I -c 'import json'",
        "PATH=/usr/bin:$PATH true",
        "[ ! -x absent.sh ] || ./absent.sh",
    ] {
        on_machine(line).bash_on_machine("ls").assert_silent();
    }
    let world = on_machine("");
    let line = json!(world.path("check.sh"));
    world.write(MACHINE_CONFIG, format!("[[hook]]\nname = 'm'\non = ['pre-tool']\ncommand = {line}"));
    world.bash_on_machine("ls").assert_silent();
    assert!(world.exists("ran"));
}
