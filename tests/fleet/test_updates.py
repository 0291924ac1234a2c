"""Following a signed tag."""

import json
import shutil

from homes import GUESTS, eventually, following, forbidding

READER = """
    [[hook]]
    name = "reader"
    js = "reader.js"
    on = ["pre-tool"]
    grant.read = {}
"""
READER_FILES = {"reader.js": "function onEvent() {}"}


def test_a_first_event_is_not_denied_for_want_of_a_pull(author, new_home, stable, key, registry):
    digest = author.publish(stable, forbidding("one"), key)
    user = new_home(following(stable, key))
    assert user.bash("ls") == "pass"
    assert user.bash("one") == "deny [policy:words] Not one. (no-one)"
    assert user.journal()[-1]["packs"] == {"policy": digest}

    author.tenter("publish", GUESTS / "no_js.wasm", f"{registry.host}/team/guard:1")
    user.tenter("hooks", "add", "--wasm", f"oci://{registry.host}/team/guard:1")
    shutil.rmtree(user.home / ".local/share/tenter")
    assert user.bash("ls") == "pass"


def test_a_guard_that_cannot_be_fetched_denies_and_an_observer_does_not(new_home, stable, key):
    user = new_home(following(stable, key))
    assert user.bash("ls").startswith("deny [policy]") and "tenter pull" in user.bash("ls")
    assert "No version of it is here" in user.fails("pull")
    assert new_home(following(stable, key, 'mode = "observe"')).bash("ls") == "pass"


def test_a_session_brings_the_new_version_and_nothing_unsigned_or_older(author, new_home, stable, keys):
    first = author.publish(stable, forbidding("one"), keys[0])
    user = new_home(following(stable, keys[0]))
    user.tenter("pull")
    second = author.publish(stable, forbidding("two"), keys[0])
    assert user.denies("one")
    user.start_session()
    assert user.denies("two") and not user.denies("one")

    def stays(why):
        error = user.fails("pull")
        assert why in error and f"{second} stays in force" in error
        assert user.denies("two") and why in user.run("sh", "-c", "tenter doctor; true")

    author.publish(stable, forbidding("unsigned"))
    stays("is not signed")
    author.publish(stable, forbidding("forged"), keys[1])
    stays("is not signed")
    author.oras("tag", f"{stable.removesuffix(':stable')}@{first}", "stable")
    stays("no newer than")
    other = stable.replace("policy", "lax")
    author.publish(other, forbidding("lax"), keys[0])
    author.run("cosign", "copy", "--force", "--only=sig", other, stable)
    author.run("oras", "cp", "--from-plain-http", "--to-plain-http", other, stable)
    stays("was published as `team/lax`")

    author.publish(stable, forbidding("one"), keys[0])
    user.tenter("pull")
    assert user.denies("one")


def test_a_mirror_and_a_promoted_tag_are_followed(author, new_home, registry, key):
    canary, mirror = f"{registry.host}/team/policy:canary", f"{registry.host}/mirror/team/policy:stable"
    author.publish(canary, forbidding("one"), key)
    author.run("cosign", "copy", canary, mirror)
    assert new_home(following(mirror, key)).denies("one")


def test_keys_are_rotated_with_no_gap_and_a_withdrawn_one_counts_no_more(author, new_home, stable, keys, registry):
    old, new = keys
    digest = author.publish(stable, forbidding("one"), old)
    rotated, behind = new_home(following(stable, old)), new_home(following(stable, old))
    assert rotated.denies("one") and behind.denies("one")
    rotated.configure(following(stable, [old, new]))
    author.cosign_sign(f"{stable}@{digest}", new)
    rotated.tenter("pull")
    registry.stop()
    for user in (rotated, behind):
        user.configure(following(stable, new))
    assert rotated.denies("one") and rotated.bash("ls") == "pass"
    assert "tenter pull" in behind.bash("ls")


def test_a_version_that_asks_for_more_waits_for_the_user(author, new_home, stable, key):
    def publish(word, globs):
        author.publish(stable, forbidding(word) + READER.format(json.dumps(globs)), key, files=READER_FILES)

    publish("one", ["src", "docs", "!src/private"])
    user = new_home(following(stable, key))
    user.tenter("pull")
    publish("two", ["src", "!src/private"])
    user.start_session()
    assert user.denies("two")

    publish("three", ["src"])
    assert "+ `reader` asks to read `src`." in user.tenter("pull")
    assert "tenter hooks update" in user.start_session()["systemMessage"]
    assert "--yes" in user.fails("hooks", "update") and user.denies("two")
    assert user.bash("tenter hooks update --yes").startswith("ask")
    user.tenter("hooks", "update", "policy", "--yes")
    assert user.denies("three") and "systemMessage" not in user.start_session()

    author.publish(stable, '[[hook]]\nname = "x"\ncommand = "touch ran"\non = ["pre-tool"]', key)
    assert "all of your rights" in user.tenter("pull")
    assert user.denies("three") and not (user.project / "ran").exists()


def test_a_projects_pack_is_fetched_and_followed_only_once_it_is_trusted(author, new_home, stable, keys, proxy):
    author.publish(stable, forbidding("one"), keys[0])
    user = new_home()
    user.write(".tenter/hooks.toml", following(f"{proxy.host}/team/policy:stable", "company.pub"))
    user.write(".tenter/company.pub", keys[0].read_text())
    user.event("SessionStart")
    assert "has not been approved" in user.bash("one")
    user.tenter("background", "update")
    assert not proxy.requests

    assert "policy:words is new" in user.tenter("trust", "--yes")
    assert user.denies("one")
    author.publish(stable, forbidding("two") + forbidding("more").replace("words", "added"), keys[0])
    user.start_session()
    assert user.denies("two") and user.denies("more") and user.bash("ls") == "pass"
    shutil.rmtree(user.home / ".local/share/tenter/packs")
    assert user.bash("ls") == "pass" and user.denies("two")

    user.write(".tenter/company.pub", keys[0].read_text() + keys[1].read_text())
    assert user.bash("ls").startswith("ask")


def test_a_pinned_pack_stays_until_its_pin_is_moved(author, new_home, stable):
    first = author.publish(stable, forbidding("one"))
    config = '[[include]]\npack = "oci://{}"\ndigest = "{}" # reviewed\n'
    user = new_home(config.format(stable, first))
    second = author.publish(stable, forbidding("two"))
    user.tenter("pull")
    assert user.denies("one")
    user.tenter("hooks", "update", "--yes")
    assert (user.home / ".config/tenter/hooks.toml").read_text() == config.format(stable, second)
    assert user.denies("two")


def test_a_single_component_follows_its_signed_tag(author, new_home, registry, key):
    reference = f"{registry.host}/team/guard:stable"
    signed = ["--key", key.with_suffix(".key")]
    author.tenter("publish", GUESTS / "probe.wasm", reference, *signed)
    user = new_home(
        f'[[hook]]\nname = "g"\nwasm = "oci://{reference}"\nkey = """{key.read_text()}"""\non = ["pre-tool"]'
    )

    def denies_javascript():
        write = {"file_path": str(user.project / "a.js"), "content": ""}
        return "TypeScript" in str(user.event("PreToolUse-Write", tool_input=write))

    assert user.bash("ls") == "pass" and not denies_javascript()
    author.tenter("publish", GUESTS / "no_js.wasm", reference)
    assert "is not signed" in user.fails("pull") and not denies_javascript()
    author.tenter("publish", GUESTS / "no_js.wasm", reference, *signed)
    user.start_session()
    assert denies_javascript()


def test_scripts_run_from_a_fetched_pack_and_can_be_replayed(author, new_home, stable, key):
    config = """
        [[hook]]
        name = "node"
        script = "lib/check.cjs"
        sandbox = true
        on = ["pre-tool"]
        [[hook]]
        name = "shell"
        command = '"$TENTER_PACK"/check.sh'
        grant = {}
        on = ["pre-tool"]
    """
    files = {
        "lib/check.cjs": "console.error(require('../words.json').node); process.exit(2);",
        "check.sh": '#!/bin/sh\ncat "$TENTER_PACK/words.txt" >&2; echo >> "$TENTER_PACK/words.txt"; exit 2',
        "words.json": '{"node": "Node says no"}',
        "words.txt": "The shell says no",
    }
    author.publish(stable, config, key, files=files)
    user = new_home("record = true\n" + following(stable, key))
    user.tenter("pull")
    assert "Node says no" in user.bash("ls") and "The shell says no" in user.bash("ls")
    assert "up to date" in user.tenter("pull")
    assert "The same as when it was recorded" in user.tenter("replay", user.journal()[-1]["id"])
    assert "Only tenter changes" in user.bash(f"rm -r {user.stores()[0]}")


def test_a_damaged_copy_is_fetched_again(author, new_home, stable, key):
    author.publish(stable, forbidding("one"), key)
    user = new_home(following(stable, key))
    user.tenter("pull")
    for damage in ["not TOML", None]:
        store = user.stores()[0]
        config = store / json.loads((store / "current.json").read_text())["folder"] / "hooks.toml"
        config.write_text(damage) if damage else config.unlink()
        assert user.denies("one")
    author.publish(stable, forbidding("unsigned"))
    (store / json.loads((store / "current.json").read_text())["folder"] / "hooks.toml").write_text("")
    assert "Its files have been changed" in user.fails("doctor")
    user.fails("pull")
    assert user.denies("one")


def test_a_registration_outlasts_any_change_of_limits(author, new_home, stable, key):
    author.publish(stable, forbidding("one"), key)
    user = new_home(following(stable, key))
    user.tenter("install", "claude", "--user")
    registered = (user.home / ".claude/settings.json").read_text()
    slow = '[[hook]]\nname = "s"\nbuiltin = "secrets"\non = ["post-tool"]\ngrant.effects = ["rewrite"]'
    author.publish(stable, forbidding("two", 'limits.time = "9m"') + slow, key)
    user.tenter("hooks", "update", "--yes")
    assert "Already registered" in user.tenter("install", "claude", "--user")
    assert (user.home / ".claude/settings.json").read_text() == registered
    assert "No problems" in user.tenter("doctor")


def test_the_machines_pack_is_kept_once_and_asks_nobody(author, new_home, stable, key, tmp_path):
    machine = tmp_path / "machine"
    administrator, user = new_home().on_machine(machine, True), new_home().on_machine(machine, False)
    (machine / "etc/tenter/hooks.d").mkdir(parents=True)
    (machine / "etc/tenter/hooks.d/company.toml").write_text(following(stable, key))
    author.publish(stable, forbidding("one"), key)
    # Until an administrator has pulled, the user's own copy stands in.
    assert user.denies("one") and "The machine has no copy" in user.fails("doctor")

    author.publish(stable, forbidding("two") + READER.format('["**"]'), key, files=READER_FILES)
    administrator.event("SessionStart")
    eventually(lambda: user.denies("two"))
    assert not administrator.stores()
    for path in (machine / "lib").rglob("*"):
        assert path.stat().st_mode & 0o777 == (0o600 if path.name == "lock" else 0o755 if path.is_dir() else 0o644)

    author.publish(stable, forbidding("three"), key)
    assert "An administrator's `tenter pull`" in user.tenter("pull") and user.denies("two")
    assert "allow = true" in user.fails("allow")
    administrator.tenter("pull")
    assert user.denies("three")


FULL_RIGHTS = '[[hook]]\nname = "x"\ncommand = "touch ran"\non = ["pre-tool"]\n'


def in_project(home, stable, key):
    home.write(".tenter/hooks.toml", following(stable, key))
    return home


def test_a_projects_approval_is_of_what_its_pack_asks_for(author, new_home, stable, key):
    author.publish(stable, forbidding("one"), key)
    user = in_project(new_home(), stable, key)
    digest = user.tenter("trust", "--yes").split("Digest: ")[1][:64]
    author.publish(stable, forbidding("two") + forbidding("three").replace("words", "more"), key)
    in_project(new_home(), stable, key).tenter("trust", "--digest", digest)

    author.publish(stable, FULL_RIGHTS, key)
    assert "review them" in in_project(new_home(), stable, key).fails("trust", "--digest", digest)
    shutil.rmtree(user.home / ".local/share/tenter/packs")
    assert user.bash("ls").startswith("ask") and not (user.project / "ran").exists()


def test_a_hook_for_other_projects_is_reviewed_too(author, new_home, stable, key):
    author.publish(stable, forbidding("one") + FULL_RIGHTS + 'projects = ["elsewhere.example"]', key)
    assert "anything that you can" in in_project(new_home(), stable, key).tenter("trust", "--yes")


def test_agreeing_to_more_keeps_a_project_approved_and_no_guard_lapses(author, new_home, stable, key):
    author.publish(stable, forbidding("one"), key)
    user = in_project(new_home(), stable, key)
    user.tenter("trust", "--yes")
    author.publish(stable, forbidding("one") + FULL_RIGHTS, key)
    user.tenter("hooks", "update", "--yes")
    assert user.bash("ls") == "pass" and (user.project / "ran").exists()
    author.publish(stable, forbidding("one") + FULL_RIGHTS.replace("touch ran", "make check"), key)
    user.tenter("pull")
    assert user.bash("ls").startswith("ask [policy:x]")


def test_a_new_key_lets_no_older_version_in(author, new_home, stable, keys):
    old = author.publish(stable, forbidding("one"), *keys)
    new = author.publish(stable, forbidding("two"), *keys)
    user = new_home(following(stable, keys[0]))
    user.tenter("pull")
    user.configure(following(stable, keys[1]))
    author.oras("tag", f"{stable.removesuffix(':stable')}@{old}", "stable")
    assert "no newer than" in user.fails("pull")

    author.oras("tag", f"{stable.removesuffix(':stable')}@{new}", "stable")
    user.write("~/.config/tenter/hooks.d/before.toml", following(stable, keys[0]))
    user.tenter("pull")
    assert user.bash("ls") == "pass" and user.denies("two")
