//! A pack in a folder. Those that come from a registry are in `tests/fleet`.

use crate::support::*;

const PACK: &str = "
[[hook]]
name = 'shell'
builtin = 'guard-shell'
on = ['pre-tool']

[[hook]]
name = 'own'
js = 'hooks/own.js'
on = ['pre-tool']
paths = ['top.txt']
";

fn with_pack(include: &str) -> World {
    let world = World::with(&format!("[[include]]\npack = '~/policy'\n{include}"));
    world.write("~/policy/hooks.toml", PACK);
    world.write("~/policy/hooks/own.js", "function onEvent() { return tenter.deny('Not that one.') }");
    world
}

#[test]
fn a_packs_hooks_run_under_its_name_with_its_own_files() {
    let world = with_pack("");
    world.writes("top.txt").assert("deny", "[policy:own] Not that one.");
    world.writes("src/top.txt").assert_silent();
    for file in ["hooks.toml", "hooks/own.js", "hooks.d/new.toml"] {
        world.writes(&format!("~/policy/{file}")).assert("ask", "changes which hooks run");
    }
    assert_has(&world.fails(&["hooks", "disable", "policy:own"]), "comes with a pack");
    assert_has(&world.ok(&["inspect", &world.text_path("~/policy")]), "It is js hooks/own.js, sandboxed.");
}

#[test]
fn the_include_sets_the_terms() {
    with_pack("name = 'co'").writes("top.txt").assert("deny", "[co:own]");
    for include in ["mode = 'observe'", "enabled = false", "projects = ['git.example']"] {
        with_pack(include).writes("top.txt").assert_silent();
    }
    let firm = with_pack("allow = false");
    firm.writes("top.txt").assert("deny", "");
    assert_has(&firm.fails(&["allow"]), "allow = false");
}

#[test]
fn an_exception_goes_into_the_include_and_is_for_one_hook() {
    let world = with_pack("");
    world.bash("git reset --hard").assert("deny", "git-discard");
    world.ok(&["allow", "--always"]);
    assert_has(&world.read("~/.config/tenter/hooks.toml"), "hook = \"policy:shell\"");
    assert_eq!(world.read("~/policy/hooks.toml"), PACK);
    world.bash("git reset --hard").assert_silent();
}

#[test]
fn a_pack_can_hold_another_systems_hooks() {
    let world = with_pack("");
    world.write("~/policy/hooks.d/a.toml", "[[include]]\ndialect = 'claude'\npath = '../vetted.json'");
    let hook = json!({ "type": "command", "command": "cat \"$TENTER_PACK/why\" >&2; exit 2" });
    world.write("~/policy/vetted.json", json!({ "hooks": { "PreToolUse": [{ "hooks": [hook] }] } }).to_string());
    world.write("~/policy/why", "Vetted and refused.");
    world.bash("ls").assert("deny", "Vetted and refused.");
}

#[test]
fn a_projects_folder_pack_is_pinned_as_its_own_hooks_are() {
    let world = World::new();
    world.write(".tenter/hooks.toml", "[[include]]\npack = '../policy'");
    world.write("policy/hooks.toml", "[[hook]]\nname = 'n'\ncommand = 'sh \"$TENTER_PACK/n.sh\"'\non = ['pre-tool']");
    world.write("policy/n.sh", "touch ran");
    assert_has(world.bash("ls").notice(), "has not been approved");
    assert!(!world.exists("ran"));
    world.ok(&["trust", "--yes"]);
    world.bash("ls").assert_silent();
    assert!(world.exists("ran"));
    world.write("policy/n.sh", "touch other");
    world.bash("ls").assert("ask", "has changed");
}

#[test]
fn an_include_that_cannot_work_says_why() {
    let remote = "pack = 'oci://registry.example/policy:1'";
    for (include, why) in [
        ("pack = 'absent'", "a pack is a folder with such a file"),
        ("pack = 'p'\ndialect = 'claude'", "exactly one of `dialect` and `pack`"),
        ("pack = 'p'\ngrant = {}", "has no `grant`"),
        ("pack = 'p'\nkey = 'a.pub'", "or else `oci://REF`"),
        ("pack = 'a/p'\n[[include]]\npack = 'b/p'", "set its `name`"),
        (remote, "either a `key`"),
        (&format!("{remote}\nkey = []"), "name one"),
        (&format!("{remote}\nkey = 'absent.pub'"), "absent.pub does not exist"),
        (&format!("{remote}\nkey = 'hooks.toml'"), "holds no public key"),
    ] {
        World::with(&format!("[[include]]\n{include}")).bash("ls").assert("deny", why);
    }
}
