"""A scratch home and project, in which the real tenter and its peers' clients are run."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TENTER = REPOSITORY / "target/debug/tenter"
GUESTS = REPOSITORY / "target/wasm32-wasip2/guest"
PASSWORD = "dummy-password"
# Nothing listens there, so no client can reach a public service.
NOWHERE = "http://127.0.0.1:9"


def eventually(holds, seconds=30):
    end = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < end, "it never came to hold"
        time.sleep(0.02)


def forbidding(word, more=""):
    """A pack's config that denies each command with this word in it."""
    return f"""
        [[hook]]
        name = "words"
        builtin = "rules"
        on = ["pre-tool"]
        settings.rules = [{{ programs = ["{word}"], deny = "Not {word}. (no-{word})" }}]
        {more}
    """


def following(reference, key, more=""):
    keys = [str(each) for each in key] if isinstance(key, list) else str(key)
    return f'[[include]]\npack = "oci://{reference}"\nkey = {json.dumps(keys)}\n{more}\n'


class Home:
    def __init__(self, folder, config=None):
        self.folder, self.home, self.project = folder, folder / "home", folder / "project"
        (self.project / ".git").mkdir(parents=True)
        self.home.mkdir()
        self.prefix = []
        self.variables = {
            "HOME": str(self.home),
            "PATH": f"{TENTER.parent}:{REPOSITORY}/target/tools/bin:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(REPOSITORY / "target/tmp/cache"),
            "COSIGN_PASSWORD": PASSWORD,
            "HTTPS_PROXY": NOWHERE,
        }
        if config is not None:
            self.configure(config)

    def on_machine(self, machine, is_administrator):
        """From here on, `machine` holds its /etc and /var/lib, which only an administrator can write to."""
        for name in ("etc", "lib"):
            (machine / name).mkdir(parents=True, exist_ok=True)
        mode = "rw" if is_administrator else "ro"
        mounts = f'mount --bind -o {mode} "$0/etc" /etc; mount --bind -o {mode} "$0/lib" /var/lib; umask 077; exec "$@"'
        self.prefix = ["unshare", "--map-root-user", "--mount", "sh", "-ec", mounts, machine]
        return self

    def write(self, name, content):
        path = self.home / name[2:] if name.startswith("~/") else self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def configure(self, config):
        return self.write("~/.config/tenter/hooks.toml", config)

    def start(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen([*self.prefix, *command], cwd=self.project, env=self.variables, text=True, **pipes)

    def run(self, *command, succeeds=True, stdin=""):
        process = self.start(*command)
        output, _ = process.communicate(stdin, timeout=180)
        assert (process.returncode == 0) == succeeds, output
        return output

    def tenter(self, *arguments):
        return self.run(TENTER, *arguments)

    def fails(self, *arguments):
        return self.run(TENTER, *arguments, succeeds=False)

    def event(self, name, **changes):
        payload = json.loads((REPOSITORY / f"tests/fixtures/claude/{name}.json").read_text())
        payload |= {"cwd": str(self.project), **changes}
        return json.loads(self.run(TENTER, "hook", "claude", stdin=json.dumps(payload)) or "{}")

    def bash(self, line):
        """The verdict and its reason, or else `pass` and any notice."""
        answer = self.event("PreToolUse-Bash", tool_input={"command": line})
        decision = answer.get("hookSpecificOutput", {})
        why = decision.get("permissionDecisionReason", answer.get("systemMessage", ""))
        return f"{decision.get('permissionDecision', 'pass')} {why}".strip()

    def denies(self, word):
        return f"Not {word}." in self.bash(word)

    def journal(self):
        return [json.loads(line) for line in self.tenter("log", "--json").splitlines()]

    def stores(self):
        return sorted((self.home / ".local/share/tenter/packs").glob("*/"))

    def history(self):
        files = [store / "history.json" for store in self.stores()]
        return json.loads(files[0].read_text()) if files and files[0].exists() else {}

    def start_session(self):
        """Returns once the update in the background has been tried."""
        before = self.history().get("checked")
        answer = self.event("SessionStart")
        eventually(lambda: self.history().get("checked") != before)
        return answer

    def publish(self, reference, config, *keys, files=None):
        """Returns the digest of its manifest."""
        shutil.rmtree(self.project / "policy", ignore_errors=True)
        for name, content in {"hooks.toml": config, **(files or {})}.items():
            self.write(f"policy/{name}", content)
        output = self.tenter("publish", "policy", reference, *(f"--key={key.with_suffix('.key')}" for key in keys))
        return "sha256:" + output.split("sha256:")[1][:64]

    def oras(self, *arguments):
        return self.run("oras", *arguments, "--plain-http")

    def cosign_sign(self, reference, key, *more):
        offline = ["--tlog-upload=false", "--use-signing-config=false"]
        self.run("cosign", "sign", "--yes", "--key", key.with_suffix(".key"), *offline, *more, reference)
