//! `hooks.d`, beside each `hooks.toml`.

use crate::support::*;

fn forbidding(name: &str, glob: &str) -> String {
    format!(
        "[[hook]]\nname = '{name}'\nbuiltin = 'protect-paths'\non = ['pre-tool']\nsettings.deny-write = ['{glob}']\n"
    )
}

#[test]
fn drop_ins_follow_their_hooks_toml_in_the_order_of_their_names() {
    let world = World::with(&forbidding("main", "m"));
    for name in ["20-b", "10-a"] {
        world.write(&format!("~/.config/tenter/hooks.d/{name}.toml"), forbidding(name, name));
    }
    for stray in ["10-a.toml.dpkg-old", ".10-a.toml", "README"] {
        world.write(&format!("~/.config/tenter/hooks.d/{stray}"), "not TOML");
    }
    world.write(".tenter/hooks.d/only.toml", forbidding("only", "top.txt"));
    let listed: Vec<Value> = serde_json::from_str(&world.ok(&["hooks", "list", "--json"])).unwrap();
    assert_eq!(Vec::from_iter(listed.iter().map(|hook| &hook["name"])), ["main", "10-a", "20-b", "only"]);
    // Its globs start where those of the hooks.toml would.
    world.writes("top.txt").assert("deny", "[only]");
    world.writes("20-b").assert("deny", "[20-b]");
    world.writes("~/.config/tenter/hooks.d/30-new.toml").assert("ask", "changes which hooks run");
}

#[test]
fn a_drop_in_that_cannot_be_read_stops_calls() {
    let world = World::new();
    world.write("~/.config/tenter/hooks.d/a.toml", "[[hook]]\nnme = 'x'");
    world.bash("ls").assert("deny", "hooks.d/a.toml:2");
    let world = World::new();
    world.link("~/.config/tenter/hooks.d", "/nowhere/at/all");
    world.bash("ls").assert("deny", "hooks.d");
}

#[test]
fn an_approved_guard_is_missed_when_its_drop_in_is_deleted() {
    let world = World::new();
    let file = world.write(".tenter/hooks.d/a.toml", forbidding("guard", "a"));
    world.ok(&["trust", "--yes"]);
    std::fs::remove_file(file).unwrap();
    assert_has(world.bash("ls").notice(), "The guard `guard`");
}
