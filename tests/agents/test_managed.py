"""An administrator's registration, in the real clients, against a user who has switched hooks off."""

import json

import pytest
from clients import add_settings
from scene import NO_JS


def assert_enforced(scene, **options):
    seen = scene.play(scene.write("app.ts"), scene.write("app.js"), **options)
    assert scene.has("app.ts") and not scene.has("app.js")
    assert "[no-js] This project uses TypeScript" in seen[2]


@pytest.mark.parametrize("agent", ["claude"])
def test_disable_all_hooks_does_not_lift_it_in_claude_code(scene):
    scene.install(NO_JS, "claude", "--user")
    for folder in (scene.home, scene.project):
        add_settings(folder / ".claude/settings.json", {"disableAllHooks": True})
    scene.play(scene.write("before.js"))
    assert scene.has("before.js"), "the switch does lift the user's own registration"
    (scene.home / ".config/tenter/hooks.toml").unlink()
    scene.install_managed(NO_JS)
    assert_enforced(scene)


@pytest.mark.parametrize("agent", ["codex"])
def test_codex_needs_no_approval_and_takes_no_switch(scene):
    scene.install(NO_JS, "codex", "--user")
    scene.play(scene.write("before.js"), approvals="")
    assert scene.has("before.js"), "the user's own registration does wait for approval"
    (scene.home / ".config/tenter/hooks.toml").unlink()
    scene.install_managed(NO_JS)
    assert_enforced(scene, approvals="features.hooks = false")


@pytest.mark.parametrize("agent", ["gemini"])
def test_the_users_switch_does_not_lift_it_in_gemini(scene):
    scene.install_managed(NO_JS)
    add_settings(scene.home / ".gemini/settings.json", {"hooksConfig": {"enabled": False}})
    assert_enforced(scene)


@pytest.mark.parametrize("agent", ["copilot"])
def test_disable_all_hooks_does_not_lift_it_in_copilot(scene):
    scene.install_managed(NO_JS)
    (scene.home / ".copilot").mkdir()
    (scene.home / ".copilot/settings.json").write_text(json.dumps({"disableAllHooks": True}))
    assert_enforced(scene)
