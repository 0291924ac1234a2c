//! Each hook's own store.

use crate::support::*;

pub fn state_files(world: &World) -> Vec<std::path::PathBuf> {
    let folders = std::fs::read_dir(world.path("~/.local/state/tenter/state")).unwrap();
    folders
        .flat_map(|folder| std::fs::read_dir(folder.unwrap().path()).unwrap())
        .map(|file| file.unwrap().path())
        .collect()
}

#[test]
fn state_is_kept_by_hook_session_and_project() {
    let counter = |name| probe(name, "settings.steps = ['count session', 'count project']");
    let mut world = World::with(&counter("a"));
    world.bash("ls");
    assert_eq!(world.bash("ls").notice(), "[a] 2\n  2");
    let mut event = world.fixture("claude/PreToolUse-Bash");
    event["session_id"] = json!("../../other");
    assert_eq!(world.send(&event).notice(), "[a] 1\n  3");
    // The same name in another file is another hook.
    world.project_config(&counter("a"));
    assert_eq!(world.bash("ls").notice(), "[a] 3\n  4\n[a] 1\n  1");
    world.start = world.write("../elsewhere/file", "").parent().unwrap().into();
    assert_eq!(
        world.steps("", &["count project", "keys project", "forget project", "count project"]),
        ["1", "count", "ok", "1"]
    );
}

#[test]
fn parallel_events_lose_no_update() {
    let world = World::with(&probe("p", "settings.steps = ['count project', 'sleep 5', 'count session']"));
    let event = world.fixture("claude/PreToolUse-Bash").to_string();
    let children: Vec<_> = (0..16).map(|_| world.spawn(&["hook", "claude"], event.as_bytes())).collect();
    children.into_iter().for_each(|child| _ = Answer::of(child).assert("pass", ""));
    assert_eq!(world.bash("ls").notice(), "[p] 17\n  ok\n  17");
}

#[test]
fn only_a_call_that_succeeds_is_committed() {
    let world = World::new();
    for settings in [
        "steps = ['count project', 'panic']",
        "steps = ['count project'], verdict = 'fail'",
        "steps = ['count project'], verdict = 'approve'",
    ] {
        world.user_config(&probe("p", &format!("settings = {{ {settings} }}")));
        world.bash("ls").assert("deny", "This hook");
    }
    assert_eq!(world.step("", "count project"), "1");
}

#[test]
fn a_hook_that_is_asked_again_counts_once() {
    let rewriter = |name, more: &str| probe(name, &format!("grant.effects = ['rewrite']\n{more}"));
    let world = World::with(
        &(rewriter("a", "settings.steps = ['count session']") + &rewriter("b", "settings.command = 'other'")),
    );
    world.bash("ls");
    assert_eq!(world.bash("ls").notice(), "[a] 2");
}

#[test]
fn the_store_is_capped() {
    let world = World::new();
    assert_has(&world.step("", "stuff project"), "the store is full");
    assert!(state_files(&world).iter().all(|file| file.metadata().unwrap().len() < 300 << 10));
}

#[test]
fn damaged_state_is_an_error_and_is_left_as_it_is() {
    let world = World::new();
    world.step("", "count project");
    let file = state_files(&world).pop().unwrap();
    for (damage, cause) in
        [("", "is damaged"), (r#"{"version":1,"val"#, "is damaged"), (r#"{"version":9,"values":{}}"#, "newer tenter")]
    {
        std::fs::write(&file, damage).unwrap();
        assert_has(&world.step("", "count project"), cause);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), damage);
    }
}
