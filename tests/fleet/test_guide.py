"""docs/fleet.md, run as it is written, with servers on loopback and a machine of the test's own."""

import re

import pytest
from homes import PASSWORD, REPOSITORY, TENTER, eventually

SUDO = '#!/bin/sh\nfor place in /etc /var/lib; do mount -o remount,bind,rw "$place"; done\nexec "$@"\n'


@pytest.fixture
def sections(registry, collector):
    text = (REPOSITORY / "docs/fleet.md").read_text().replace("registry.example", registry.host)
    return text.replace("https://collector.example:4318", f"http://{collector.host}").split("\n## ")[1:]


def blocks(section, kind):
    found = re.findall(rf"```{kind}\n(.*?)```", section, re.DOTALL)
    assert found
    return "".join(found)


def test_the_guide_leads_to_an_enforced_observed_and_updated_fleet(sections, new_home, collector, tmp_path):
    write, sign, set_up, observe, enforce, update, containers, _ = sections
    user = new_home().on_machine(tmp_path / "machine", is_administrator=False)
    # As the real one does, it leaves the caller without its rights.
    user.write("~/bin/as-root", SUDO).chmod(0o755)
    user.write("~/bin/sudo", '#!/bin/sh\nexec unshare --mount as-root "$@"\n').chmod(0o755)
    user.variables["PATH"] += f":{user.home}/bin"

    def follow(section):
        return user.run("sh", "-ec", blocks(section, "sh"))

    assert "1 passed" in follow(write)
    assert "It is signed with that key" in follow(sign)
    assert "No problems" in follow(set_up)
    assert "--registered managed" in (user.project / "tenter.json").read_text()
    assert user.bash("yarn") == "pass"
    eventually(user.journal)
    assert re.search(r"pnpm-only( +-){5} +1 ", follow(observe))
    assert collector.logs[0]["tenter.observed.rule"] == "pnpm-only"
    follow(enforce)
    assert user.bash("yarn").startswith("deny [policy:house] We use pnpm.")

    user.write("workflow.yml", blocks(update, "yaml"))
    user.run("actionlint", "workflow.yml")
    config = user.project / "policy/hooks.toml"
    config.write_text(config.read_text().replace("We use", "We all use"))
    secrets = [f"COSIGN_KEY={(user.project / 'cosign.key').read_text()}", f"COSIGN_PASSWORD={PASSWORD}"]
    user.run("env", *secrets, "sh", "-ec", re.search(r"run: (.*)", update)[1])
    job = (tmp_path / "machine/etc/cron.d/tenter").read_text().split(" root ")[1]
    user.run("sudo", "sh", "-ec", job.replace("/usr/local/bin/tenter", str(TENTER)))
    assert "We all use" in user.bash("yarn")

    image = tmp_path / "image"
    builder, developer = new_home().on_machine(image, True), new_home().on_machine(image, False)
    builder.write("company.pub", (user.project / "cosign.pub").read_text())
    for file in (tmp_path / "machine/etc/tenter/hooks.d").glob("*.toml"):
        builder.write(file.name, file.read_text())
    # The first line copies the program, which here stays where it is.
    steps = blocks(containers, "dockerfile").split("\n", 1)[1].replace("COPY", "install -D").replace("RUN ", "")
    builder.run("sh", "-ec", steps)
    assert "We all use" in developer.bash("yarn")
    developer.run("sh", "-ec", blocks(containers, "sh"))
    assert developer.journal()[0]["id"] in collector.ids()
