//! What an earlier release stored, and a disk with no room for more.

use crate::support::*;

/// Runs a script with `/mnt` as a small disk of its own, since trust and state are filed under a project's path.
fn on_own_disk(script: &str) -> String {
    with_stored("v1", script)
}

fn with_stored(folder: &str, script: &str) -> String {
    let mut world = World::new().own_cache();
    world.set("HOME", "/mnt/home");
    world.set("TENTER", TENTER);
    world.set("STORED", repository().join("tests/fixtures/stored").join(folder));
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
fn a_denial_of_version_1_is_explained_and_cannot_be_allowed() {
    let explanation = on_own_disk(r#""$TENTER" explain; ! "$TENTER" allow"#);
    assert_has(&explanation, "no-js (project, /mnt/project/.tenter/hooks.toml:");
    assert_lacks(&explanation, "tenter allow");
}

#[test]
fn stored_denials_allowances_and_exceptions_still_fit_their_calls() {
    let fire = |event: &str| format!(r#""$TENTER" hook claude < ../{event}.json"#);
    let stored = |script: &str| with_stored("v1-denials", script);
    assert_eq!(stored(&fire("excepted")), "");
    let renew =
        r#"f=$(echo ~/.local/state/tenter/state/allowances/*); jq '.given = (now | todate)' $f > new; mv new $f"#;
    for allow in [renew, r#""$TENTER" allow"#] {
        assert_has(&stored(&format!("{allow}\n{}", fire("allowed"))), "You allowed this call once");
    }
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

#[test]
fn a_stored_pack_stays_in_force_and_a_cursor_in_its_place() {
    let stored = |script: &str| with_stored("v1-fleet", script);
    assert_has(&stored(FIRE), "[policy:words] Not one.");
    assert_has(&stored(r#""$TENTER" export"#), "Sent 0 records");
    let doctor = stored(r#"! "$TENTER" doctor"#);
    assert_has(&doctor, "is in force");
    assert_has(&doctor, "A new version asks for more.");
    assert_has(&doctor, "has 1 records");
}
