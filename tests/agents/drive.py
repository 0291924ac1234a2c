"""Runs one client against the scripted model, in namespaces with nothing but loopback.

It takes a JSON job on stdin, and prints what the model saw in each turn.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import termios
import threading
import time
from pathlib import Path

from clients import CLIENTS
from mock_model import Model

TIMEOUT = 150
SIOCSIFFLAGS, UP_LOOPBACK_RUNNING = 0x8914, 0x49


def in_namespaces(job):
    unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    command = [*unshare, *(["--map-root-user"] if os.geteuid() else []), sys.executable, __file__]
    done = subprocess.run(command, input=json.dumps(job), text=True, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def main():
    if os.getpid() != 1:
        sys.exit("drive.py runs only in fresh namespaces")
    fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_LOOPBACK_RUNNING))
    job = json.load(sys.stdin)
    if job["etc"]:
        subprocess.run(["mount", "-t", "overlay", "overlay", "-o", f"lowerdir={job['etc']}:/etc", "/etc"], check=True)
    home, project, model = Path(job["home"]), Path(job["project"]), Model(job["calls"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{model.server_port}"
    command, variables = CLIENTS[job["agent"]](home, project, url, job["approved"], **job["options"])
    variables |= job["variables"]

    with open(home / "client.log", "w+", errors="replace") as log:
        stdin, stdout = subprocess.DEVNULL, log
        if "-i" in command:
            master, stdin = os.openpty()
            termios.tcsetwinsize(stdin, (50, 120))
            stdout, variables["TERM"] = stdin, "xterm-256color"
            subprocess.Popen(["cat"], stdin=master, stdout=log)
        client = subprocess.Popen(command, cwd=job["start"], env=variables, stdin=stdin, stdout=stdout, stderr=log)
        deadline = time.monotonic() + TIMEOUT
        # An interactive client never ends by itself.
        while client.poll() is None and time.monotonic() < deadline and not (project / "prompted").exists():
            time.sleep(0.1)
        log.seek(0)
        # Leaving process 1 ends whatever the client left running.
        json.dump({"seen": model.seen, "opening": model.opening, "log": log.read()[-3000:]}, sys.stdout)


if __name__ == "__main__":
    main()
