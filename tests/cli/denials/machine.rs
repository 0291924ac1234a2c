//! The machine's hooks, with a folder of the test's own as `/etc`.

use super::*;

#[test]
fn nothing_loosens_a_machines_hook_unless_its_entry_says_so() {
    let world = World::new();
    let firm = objecting("p", "deny");
    world.write(MACHINE_CONFIG, &firm);
    world.user_config(&format!("{firm}allow = true\nexcept = [{{ command = 'ls' }}]"));
    world.bash_on_machine("ls").assert("deny", "not today");
    for arguments in [&["allow"][..], &["allow", "--always"]] {
        assert_has(&Ran::of(world.spawn_on_machine("rw", arguments, "")).stderr, "does not say `allow = true`");
    }
    let explanation = world.run_on_machine(&["explain"]).stdout;
    assert_has(&explanation, "Ask an administrator to change `p`, at /etc/tenter/hooks.toml:1");
    assert_lacks(&explanation, "tenter allow");

    // An allowance ends with the leave to give it.
    let loose = format!("{firm}allow = true\n");
    world.write(MACHINE_CONFIG, &loose);
    assert_eq!(world.run_on_machine(&["allow"]).code, 0);
    world.write(MACHINE_CONFIG, &firm);
    world.bash_on_machine("ls").assert("deny", "not today");
    world.write(MACHINE_CONFIG, &loose);
    assert_eq!(world.bash_on_machine("ls").verdict(), "pass");

    assert_has(&world.run_on_machine(&["allow", "--always"]).stderr, "An administrator can add this");
    assert_eq!(Ran::of(world.spawn_on_machine("rw", &["allow", "--always"], "")).code, 0);
    assert_has(&world.read(MACHINE_CONFIG), "command = \"ls\"");
    world.bash_on_machine("ls").assert_silent();
}

#[test]
fn nor_is_a_question_waived_that_tenter_asks_for_it() {
    let world = World::new();
    world.write(MACHINE_CONFIG, GUARD_SHELL);
    world.bash_on_machine("rm .claude/settings.json").assert("ask", "changes which hooks run");
    assert_has(&world.run_on_machine(&["allow"]).stderr, "one of them may not be loosened");
}
