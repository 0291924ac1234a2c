"""A scratch home and project for one real client, and hooks to put in them."""

import json
import os
import subprocess
from pathlib import Path

import clients
import drive

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAMS = REPOSITORY / "target/debug"
GUESTS = REPOSITORY / "target/wasm32-wasip2/guest"


def probe(name, event, settings, more=""):
    return f"""
        [[hook]]
        name = "{name}"
        wasm = "{GUESTS}/probe.wasm"
        on = ["{event}"]
        grant.effects = ["context", "rewrite"]
        settings = {{ {settings} }}
        {more}
    """


def run(name, event, line, more=""):
    return f'[[hook]]\nname = "{name}"\nrun = ["sh", "-c", {json.dumps(line)}]\non = ["{event}"]\n{more}\n'


NO_JS = f'[[hook]]\nname = "no-js"\nwasm = "{GUESTS}/no_js.wasm"\non = ["pre-tool"]\n'


class Scene:
    def __init__(self, folder, agent):
        self.agent, self.home, self.project = agent, folder / "home", folder / "project"
        (self.home / ".config/tenter").mkdir(parents=True)
        (self.home / "tmp").mkdir()
        subprocess.run(["git", "init", "-q", self.project], check=True)
        self.start = self.project
        # Laid over /etc for the client, if it exists.
        self.etc = folder / "etc"
        self.variables = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "XDG_CACHE_HOME": str(REPOSITORY / "target/tmp/cache"),
            "PATH": f"{PROGRAMS}:{os.environ['PATH']}",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "DO_NOT_TRACK": "1",
        }

    def tenter(self, *arguments):
        subprocess.run([PROGRAMS / "tenter", *arguments], cwd=self.start, env=self.variables, check=True)

    def doctor(self):
        command = [PROGRAMS / "tenter", "doctor"]
        return subprocess.run(command, cwd=self.start, env=self.variables, capture_output=True, text=True, check=False)

    def install(self, config, *arguments):
        (self.home / ".config/tenter/hooks.toml").write_text(config)
        self.tenter("compile")
        self.tenter("install", *(arguments or [self.agent]))

    def install_managed(self, config):
        (self.etc / "tenter").mkdir(parents=True)
        (self.etc / "tenter/hooks.toml").write_text(config)
        private = ["unshare", "--map-root-user", "--mount", "sh", "-ec", 'mount --bind "$0" /etc; exec "$@"', self.etc]
        for arguments in (["compile"], ["install", self.agent, "--managed"]):
            subprocess.run([*private, PROGRAMS / "tenter", *arguments], cwd=self.start, env=self.variables, check=True)

    def shell(self, line):
        return clients.shell(self.agent, line)

    def write(self, name):
        return clients.write(self.agent, self.project / name, "let x = 1;")

    def play(self, *calls, approved=True, **options):
        """Returns what was new to the model in each turn: the opening, and then the answer to each call."""
        job = {"agent": self.agent, "home": str(self.home), "project": str(self.project), "approved": approved}
        job |= {"start": str(self.start), "calls": calls, "variables": self.variables, "options": options}
        job["etc"] = str(self.etc) if self.etc.exists() else None
        result = drive.in_namespaces(job)
        print(result["log"], *(turn[-1500:] for turn in result["seen"]), sep="\n\n")
        self.log, self.opening = result["log"], result["opening"]
        return result["seen"]

    def has(self, name):
        return (self.project / name).exists()

    def hooks_that_codex_lists(self):
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}},
        ]
        command = ["unshare", "--net", "--map-root-user", clients.PROGRAMS / "codex", "app-server"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=self.project, env=self.variables, **pipes) as server:
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            answer = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            return answer["result"]["data"][0]
