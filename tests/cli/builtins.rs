//! The bundled hooks, where real links and files matter.

use crate::support::*;

#[test]
fn a_protected_file_is_protected_under_any_name() {
    let world = World::with(
        "[[hook]]\nname = 'p'\nbuiltin = 'protect-paths'\non = ['pre-tool']\nsettings = { deny-write = ['keep/**'], deny-read = ['keep/key'], message = 'Leave it.' }",
    );
    world.write("keep/key", "");
    world.write("deep/er/file", "");
    for (link, target) in [("folder", "keep"), ("dangling", "keep/not-yet"), ("down", "deep/er"), ("key", "keep/key")] {
        world.link(link, target);
    }
    for file in ["keep/new", "folder/new", "dangling", "x/../keep/new", "down/../../keep/new", "down/../folder/new"] {
        world.writes(file).assert("deny", "protected against changes. Leave it.");
    }
    world.reads("key").assert("deny", "against reading");
    world.bash("cat ke?/*").assert("pass", "");
    world.bash("cat kee?/*").assert("deny", "keep/key");
    world.send(&world.tool_event("Grep", json!({ "pattern": "x" }))).assert("deny", "holds files");
    world.send(&world.tool_event("Grep", json!({ "pattern": "x", "path": "deep" }))).assert_silent();
    world.writes("keeper").assert_silent();
}
