//! `tenter report`

use crate::support::*;

#[test]
fn each_hook_and_rule_is_counted_with_what_observers_would_have_done() {
    let shell = |name: &str| format!("[[hook]]\nname = '{name}'\nbuiltin = 'guard-shell'\non = ['pre-tool']\n");
    let failing = probe("broken", "actions = ['read']\nsettings.verdict = 'fail'");
    let world = World::with(&format!("{}{}mode = 'observe'\n{failing}", shell("now"), shell("next")));
    assert_eq!(world.ok(&["report"]), "No events.\n");
    for (events, line) in (1..).zip(["ls", "git reset --hard", "git reset --hard"]) {
        world.bash(line);
        world.journal_of(events);
    }
    world.ok(&["allow"]);
    world.bash("git reset --hard");
    world.reads("a");
    world.journal_of(5);

    let report: Value = serde_json::from_str(&world.ok(&["report", "--since", "7d", "--here", "--json"])).unwrap();
    let count = |pointer: &str| report["hooks"].pointer(pointer).unwrap().as_u64().unwrap();
    assert_eq!([count("/now/events"), count("/now/denied"), count("/now/allowed")], [5, 2, 1]);
    assert_eq!([count("/next/denied"), count("/next/would_deny")], [0, 3]);
    assert_eq!([count("/next/rules/git-discard/would_deny"), count("/broken/failed")], [3, 1]);
    let table = world.ok(&["report"]);
    let rows = Vec::from_iter(table.lines().map(|row| Vec::from_iter(row.split_whitespace()).join(" ")));
    assert_eq!(rows[2..4], ["next 5 - - - - - 3 -", "git-discard - - - - - 3 -"], "{table}");
    assert_eq!(world.ok(&["report", "--agent", "codex"]), "No events.\n");
}
