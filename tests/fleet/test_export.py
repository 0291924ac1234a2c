"""The journal, as a receiver decodes it with OpenTelemetry's own messages."""

import json
import socket
import threading

import pytest
from homes import TENTER, eventually, following, forbidding

TOKEN = "Bearer dummy-token-7f3a"
FILE_BYTES = 16 << 20


@pytest.fixture
def user(new_home, collector):
    return new_home(collector.config + forbidding("one"))


def journal_file(user):
    return user.home / ".local/state/tenter/journal/events.jsonl"


def add_events(user, count, padding=0):
    """Copies the last line, as so many more events would have been written. Returns their ids."""
    last = json.loads(journal_file(user).read_text().splitlines()[-1])
    numbers = range(last["number"] + 1, last["number"] + count + 1)
    with journal_file(user).open("a") as file:
        for number in numbers:
            record = last | {"id": f"{number:012x}", "name": "x" * padding, "number": number}
            print(json.dumps(record, separators=(",", ":")), file=file)
    return [f"{number:012x}" for number in numbers]


def test_a_record_says_who_where_and_what_and_holds_no_content(author, new_home, stable, key, collector):
    digest = author.publish(
        stable, forbidding("one") + forbidding("two", 'mode = "observe"').replace("words", "w"), key
    )
    user = new_home(collector.config + following(stable, key))
    user.write(".git/config", '[remote "origin"]\nurl = https://me:hunter2@git.example/team/app.git')
    user.tenter("pull")
    user.bash("one private-argument > private-file; two")
    user.event("UserPromptSubmit", prompt="private-prompt")
    eventually(lambda: len(user.journal()) == 2)
    assert "Sent 2 records" in user.tenter("export")
    log = next(log for log in collector.logs if log["tenter.event"] == "pre-tool")
    expected = {
        "user.name": user.run("id", "-un").strip(),
        "host.name": socket.gethostname(),
        "tenter.project": str(user.project),
        "tenter.remote": "git.example/team/app",
        "tenter.agent": "claude",
        "tenter.pack": "policy",
        "tenter.pack.version": digest,
        "tenter.hook": "policy:words",
        "tenter.rule": "no-one",
        "tenter.verdict": "deny",
        "tenter.observed.hook": "policy:w",
        "tenter.observed.rule": "no-two",
        "tenter.observed.verdict": "deny",
        "severity": "WARN",
    }
    assert {name: log[name] for name in expected} == expected
    assert not any(word in collector.requests[0].body for word in [b"private", b"hunter2", b"Not one"])
    assert "Sent 0 records" in user.tenter("export")

    user.configure(collector.config + 'content = ["commands", "paths", "reasons"]\n' + forbidding("one"))
    user.bash("one more")
    user.event("PreToolUse-Read", tool_input={"file_path": "/notes"})
    user.tenter("export")
    assert collector.logs[-2]["tenter.commands"] == ["one more"] and collector.logs[-1]["tenter.paths"] == ["/notes"]
    assert collector.logs[-2]["tenter.hooks"][0]["reason"] == "Not one. (no-one)"


def test_a_session_sends_its_own_end_and_follow_keeps_going(user, collector):
    user.bash("ls")
    user.event("SessionEnd")
    eventually(lambda: [log["tenter.event"] for log in collector.logs] == ["pre-tool", "session-end"])
    follow = user.start(TENTER, "export", "--follow")
    try:
        for count in (3, 4):
            user.bash("ls")
            eventually(lambda count=count: len(collector.logs) == count)
    finally:
        follow.kill()
        follow.communicate()


def test_headers_reach_the_collector_and_nothing_else(user, collector):
    user.variables["TOKEN"] = TOKEN
    user.write("~/.config/tenter/token", f"\ufeff{TOKEN}\r\n")
    headers = f'headers = {{ A = "{TOKEN}", B = {{ env = "TOKEN" }}, C = {{ file = "token" }} }}'
    user.configure(f"record = true\n{collector.config}{headers}")
    user.bash("ls")
    collector.meddle = lambda request: (401, {}, str(request.headers).encode())
    shown = user.fails("export") + user.fails("doctor")
    assert [collector.requests[0].headers[name] for name in "ABC"] == [TOKEN] * 3
    for broken in [f'headers = "{TOKEN}"', f'headers.A = ["{TOKEN}"]', f'headers.A = "{TOKEN}']:
        user.configure(collector.config + broken)
        assert user.bash("ls").startswith("deny")
    stored = b"".join(path.read_bytes() for path in (user.home / ".local").rglob("*") if path.is_file())
    assert "401" in shown and TOKEN not in shown and TOKEN.encode() not in stored


def test_other_projects_events_stay_on_the_machine(user, collector):
    user.configure(collector.config + 'projects = ["git.example/team"]')
    user.write(".git/config", '[remote "origin"]\nurl = git@git.example:me/diary')
    user.bash("ls")
    user.tenter("export")
    assert not collector.requests
    user.project = user.folder / "work"
    user.write(".git/config", '[remote "origin"]\nurl = git@git.example:team/app')
    user.bash("ls")
    assert "gone" not in user.tenter("export")
    assert [log["tenter.remote"] for log in collector.logs] == ["git.example/team/app"]


def test_a_project_cannot_export(new_home, collector):
    user = new_home()
    user.write(".tenter/hooks.toml", collector.config)
    user.tenter("trust", "--yes")
    user.event("SessionEnd")
    assert "no config has an [export]" in user.fails("export") and not collector.requests


def test_no_record_is_lost_to_a_collector_that_fails_or_lies(user, collector):
    user.bash("ls")
    html = {"content-type": "text/html"}
    for answer in [
        (503, {}, b""),
        (429, {"retry-after": 3600}, b""),
        (400, {}, b""),
        (413, {}, b""),
        (307, {"location": "/elsewhere"}, b""),
        (200, html, b"<html>Sign in</html>"),
        (200, html, b""),
        (200, {"content-type": "application/json"}, b'{"error": "no such tenant"}'),
        (200, {"content-type": "application/x-protobuf"}, b"\xff\xff"),
    ]:
        collector.meddle = lambda _, answer=answer: answer
        assert "stay in the journal" in user.fails("export"), answer
    assert "problem export" in user.fails("doctor")
    collector.meddle = lambda _: len(collector.requests) % 2 == 0 and (429, {"retry-after": 0}, b"")
    user.tenter("export")
    assert collector.ids() == [user.journal()[0]["id"]] and "problem export" not in user.fails("doctor")


def test_what_a_collector_rejects_for_good_is_counted(user, collector):
    user.bash("ls")
    collector.meddle = lambda _: collector.success(rejected_log_records=1)
    assert "rejected 1 records" in user.tenter("export")
    assert "it rejected 1" in user.fails("doctor")


def test_a_batch_that_is_too_large_is_halved(user, collector):
    user.bash("ls")
    ids = add_events(user, 500)
    collector.meddle = lambda request: len(request.body) > 50_000 and (413, {}, b"")
    user.tenter("export")
    assert collector.ids()[1:] == ids


def test_only_a_record_that_is_huge_itself_is_given_up_on(user, collector):
    user.bash("ls")
    user.tenter("export")
    user.bash("ls")
    collector.meddle = lambda _: (413, {}, b"")
    assert "Raise its limit" in user.fails("export")

    last = json.loads(journal_file(user).read_text().splitlines()[-1])
    with journal_file(user).open("a") as file:
        print(
            json.dumps(last | {"id": "huge", "session": "x" * 200_000, "number": 3}, separators=(",", ":")), file=file
        )
    collector.meddle = lambda request: len(request.body) > 100_000 and (413, {}, b"")
    assert "rejected 1 records" in user.tenter("export")
    assert len(collector.ids()) == 2 and "huge" not in collector.ids()


def test_two_accounts_at_one_collector_each_get_every_record(user, collector):
    user.write("~/.config/tenter/hooks.d/second.toml", collector.config + 'headers.Account = "second"')
    user.bash("ls")
    user.tenter("export")
    assert [request.headers["account"] for request in collector.requests] == [None, "second"]


def test_a_collector_that_hangs_holds_up_no_event_and_a_kill_loses_nothing(user, collector):
    user.bash("ls")
    ids = add_events(user, 5000)
    released = threading.Event()

    def take_and_hang(request):
        if len(collector.requests) == 2:
            collector.usual_answer(request)
            return released.wait() and collector.success()

    collector.meddle = take_and_hang
    export = user.start(TENTER, "export")
    eventually(lambda: len(collector.requests) == 2)
    user.event("SessionEnd")
    assert user.denies("one")
    export.kill()
    export.communicate()
    eventually(lambda: len(set(collector.ids())) == 5003)
    released.set()
    assert set(ids) < set(collector.ids()) and len(collector.ids()) > 5003
    assert len({log["log.record.uid"] for log in collector.logs}) == 5003


def test_the_cursor_follows_rotation_and_counts_what_went_unsent(user, collector):
    def fill_and_rotate():
        ids = add_events(user, 16, padding=FILE_BYTES // 16)
        user.bash("ls")
        return ids + [json.loads(journal_file(user).read_text())["id"]]

    user.bash("ls")
    user.tenter("export")
    written = fill_and_rotate() + fill_and_rotate() + fill_and_rotate()
    assert "gone" not in user.tenter("export")
    assert collector.ids()[1:] == written

    collector.logs.clear()
    written = [id for _ in range(5) for id in fill_and_rotate()]
    # Two files have gone. The first line of the older had been sent.
    assert "33 records were gone" in user.tenter("export")
    assert collector.ids() == written[33:] and collector.logs[0]["tenter.lost"] == 33
    assert "Older events have rotated" in user.tenter("report")


def test_a_line_that_a_crash_cut_short_holds_nothing_up(user, collector):
    user.bash("ls")
    with journal_file(user).open("a") as file:
        file.write('{"version":1,"id":"cut')
    user.tenter("export")
    user.bash("ls")
    assert "gone" not in user.tenter("export")
    assert len(set(collector.ids())) == 2
