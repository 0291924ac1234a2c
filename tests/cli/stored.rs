//! What an earlier release stored, and a disk with no room for more.

use crate::support::*;

/// Runs a script with `/mnt` as a small disk of its own, since trust and state are filed under a project's path.
fn on_own_disk(script: &str) -> String {
    let mut world = World::new().own_cache();
    world.set("HOME", "/mnt/home");
    world.set("TENTER", TENTER);
    world.set("STORED", repository().join("tests/fixtures/stored/v1"));
    let start = "mount -t tmpfs -o size=16m disk /mnt; cp -r \"$STORED\"/. /mnt; cd /mnt/project";
    let mut command = world.command("unshare");
    let ran = Ran::of(
        command.args(["--map-root-user", "--mount", "sh", "-ec", &format!("{start}\n{script}")]).spawn().unwrap(),
    );
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

const FIRE: &str = r#""$TENTER" hook claude < ../event.json"#;

#[test]
fn version_1_opens_whole() {
    let answer = on_own_disk(FIRE);
    // The component runs, the script is still approved, and its count goes on from 1.
    assert_has(&answer, "[no-js] This project uses TypeScript");
    assert_has(&answer, "[count] 2 2 kept");
    assert_has(&on_own_disk(r#""$TENTER" log --hook count"#), "claude pre-tool Write app.js");
    let replayed = on_own_disk(r#"echo new > notes; "$TENTER" replay "$("$TENTER" log --json | jq -r .id)""#);
    assert_has(&replayed, "1 1 kept");
    assert_has(&replayed, "The same as when it was recorded.");
    assert_has(&on_own_disk(r#""$TENTER" test"#), "1 passed");
}

#[test]
fn guards_decide_on_a_full_or_read_only_disk() {
    for hardship in ["! cat /dev/zero > /mnt/ballast", "mount -o remount,ro /mnt"] {
        let script = format!("{hardship}\n{FIRE}\necho\nsed s/app.js/app.ts/ ../event.json | \"$TENTER\" hook claude");
        let answers = on_own_disk(&script);
        let (denied, passed) = answers.trim().split_once('\n').unwrap_or((&answers, ""));
        assert_has(denied, "[no-js] This project uses TypeScript");
        assert_lacks(passed, "TypeScript");
    }
}
