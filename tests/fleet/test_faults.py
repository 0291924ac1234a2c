"""Registries and packs that misbehave. The last good version stays in force through each."""

import gzip
import io
import random
import tarfile
import threading
import time

import pytest
from homes import TENTER, eventually, following, forbidding


@pytest.fixture
def user(author, new_home, stable, proxy, key):
    author.publish(stable, forbidding("good"), key)
    user = new_home(following(f"{proxy.host}/team/policy:stable", key))
    user.tenter("pull")
    return user


def archive(*members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content, *details in [("pack/hooks.toml", forbidding("bad").encode()), *members]:
            info = tarfile.TarInfo(name)
            info.size = len(content)
            for key, value in dict(*details).items():
                setattr(info, key, value)
            tar.addfile(info, io.BytesIO(content))
    return gzip.compress(buffer.getvalue())


def bomb():
    """A file of 1 GiB, in a megabyte."""
    info = tarfile.TarInfo("pack/zeroes")
    info.size = 1 << 30
    return gzip.compress(info.tobuf()) + gzip.compress(bytes(1 << 20)) * 1024


def test_a_signed_pack_that_leads_out_or_unpacks_too_far_is_refused(author, user, stable, key, tmp_path):
    outside = str(tmp_path / "outside")
    for content, why in [
        (archive(("pack/../../../outside", b"x")), "leads out of the pack"),
        (archive((outside, b"x")), "leads out of the pack"),
        (archive(("pack/..\\..\\outside", b"x")), "leads out of the pack"),
        (archive(("pack/a", b"", {"type": tarfile.SYMTYPE, "linkname": outside}), ("pack/a", b"x")), "is a link"),
        (archive(("pack/a", b"", {"type": tarfile.LNKTYPE, "linkname": outside})), "is a link"),
        (archive(("pack/HOOKS.toml", b"")), "only in case"),
        (archive(*((f"pack/{number}", b"") for number in range(10_000))), "more than 10000 files"),
        (bomb(), "larger than 256 MiB"),
        (archive()[:100], "damaged"),
        (archive(("pack/hooks.d/a.toml", b"from-a-later-tenter = true")), "hooks.d/a.toml:1: unknown key"),
    ]:
        author.write("pack", content)
        created = (
            f"org.opencontainers.image.created={time.strftime('%Y', time.gmtime(time.time() + 4e7))}-06-01T00:00:00Z"
        )
        author.oras("push", stable, "pack:application/vnd.oci.image.layer.v1.tar+gzip", "--annotation", created)
        author.cosign_sign(stable, key)
        assert why in user.fails("pull")
        assert user.denies("good") and not list(tmp_path.rglob("outside"))
    assert len(list(user.stores()[0].glob("*/"))) == 1


def test_a_registry_that_is_down_or_lies_changes_nothing(author, user, stable, proxy, key):
    first = author.publish(stable, forbidding("new"), key)
    author.publish(stable, forbidding("unsigned"))
    signature = f"/v2/team/policy/manifests/{first.replace(':', '-')}.sig"

    def with_anothers_signature(request):
        if request.path.endswith(".sig"):
            request.path = signature

    proxy.meddle = with_anothers_signature
    assert "is not signed" in user.fails("pull")

    author.publish(stable, forbidding("new"), key)
    for meddle, why in [
        (lambda _: (503, {}, b""), "503"),
        (lambda _: (429, {"retry-after": 3600}, b""), "429"),
        (lambda _: (200, {}, b"<html>Sign in</html>"), "not a manifest"),
        (lambda request: "/blobs/" in request.path and (200, {}, b"other"), "other bytes"),
        (lambda request: "/blobs/" in request.path and (200, {"content-length": 999}, b"cut"), "broke off"),
    ]:
        proxy.meddle = meddle
        assert why in user.fails("pull")
        assert user.denies("good")


def test_a_registry_that_limits_the_rate_is_waited_for(author, user, stable, proxy, key):
    author.publish(stable, forbidding("new"), key)
    proxy.meddle = lambda _: len(proxy.requests) % 2 and (429, {"retry-after": 0}, b"")
    user.tenter("pull")
    assert user.denies("new")


def test_a_registry_that_hangs_holds_up_no_event(author, user, stable, proxy, key):
    author.publish(stable, forbidding("new"), key)
    released, asked = threading.Event(), len(proxy.requests)
    proxy.meddle = lambda _: released.wait() and None
    for name in ["SessionStart", "SessionEnd"] * 3:
        user.event(name)
        eventually(lambda: len(proxy.requests) > asked)
    assert user.denies("good") and len(proxy.requests) == asked + 1
    released.set()
    eventually(lambda: user.denies("new"))


def test_a_kill_at_any_moment_leaves_one_whole_version(author, user, stable, key):
    def publish(word):
        """Its two hooks are in two files, so a mixture of versions would show."""
        second = forbidding(word).replace("words", "second")
        padding = {f"data/{number}": word for number in range(40)}
        author.publish(stable, forbidding(word), key, files={"hooks.d/z.toml": second, **padding})

    publish("v0")
    start = time.monotonic()
    user.tenter("pull")
    whole_time, in_force, generator = time.monotonic() - start, 0, random.Random(1)
    for version in range(1, 6):
        publish(f"v{version}")
        for attempt in range(200):
            pull = user.start(TENTER, "pull")
            time.sleep(whole_time * generator.uniform(0, 0.3 + attempt / 10))
            pull.kill()
            pull.communicate()
            answer = user.bash(f"v{in_force}; v{version}")
            if answer.count(f"Not v{version}.") == 2:
                break
            assert answer.count(f"Not v{in_force}.") == 2 and f"v{version}" not in answer
        else:
            pytest.fail("no update ever came through")
        in_force = version
    user.tenter("pull")
    assert len(list(user.stores()[0].glob("*/"))) <= 5 and user.denies("v5")
