"""What tenter publishes and signs, against the real cosign and oras, and the other way round."""

import json

import pytest
from homes import GUESTS, following, forbidding

NATIVE = '[[hook]]\nname = "a"\ncommand = "{}"\non = ["prompt"]'
PASSING = '[[case]]\nname = "it denies"\nevent.shell = "one"\nexpect.verdict = "deny"\n'


def verify(home, key, reference, succeeds=True):
    home.run("cosign", "verify", "--key", key, "--insecure-ignore-tlog", reference, succeeds=succeeds)


def test_cosign_verifies_what_tenter_signs(author, stable, keys):
    author.publish(stable, forbidding("one"), keys[0])
    verify(author, keys[0], stable)
    verify(author, keys[1], stable, succeeds=False)
    assert "It is signed with that key" in author.tenter("inspect", f"oci://{stable}", "--key", keys[0])
    assert "not signed" in author.fails("inspect", f"oci://{stable}", "--key", keys[1])
    author.publish(stable, forbidding("two"), *keys)
    for key in keys:
        verify(author, key, stable)


@pytest.mark.parametrize("is_bundle", ["true", "false"])
def test_tenter_verifies_what_cosign_signs(author, new_home, stable, keys, is_bundle):
    digest = author.publish(stable, forbidding("one"))
    user = new_home(following(stable, keys[0]))
    author.cosign_sign(f"{stable}@{digest}", keys[1], f"--new-bundle-format={is_bundle}")
    assert "is not signed" in user.fails("pull")
    author.cosign_sign(f"{stable}@{digest}", keys[0], f"--new-bundle-format={is_bundle}")
    user.tenter("pull")
    assert user.denies("one")


@pytest.mark.parametrize("is_bundle", ["true", "false"])
@pytest.mark.parametrize("algorithm", ["RSA", "EC -pkeyopt ec_paramgen_curve:P-384"])
def test_a_key_that_cosign_has_imported_will_do(author, new_home, stable, algorithm, is_bundle):
    author.run("openssl", "genpkey", "-algorithm", *algorithm.split(), "-out", "own.pem")
    author.run("cosign", "import-key-pair", "--key", "own.pem", "--output-key-prefix", "own", "--yes")
    key = author.project / "own.pub"
    digest = author.publish(stable, forbidding("one"))
    assert "cosign sign" in author.fails("publish", "policy", stable, "--key", "own.key")
    author.cosign_sign(f"{stable}@{digest}", key, f"--new-bundle-format={is_bundle}")
    assert new_home(following(stable, key)).denies("one")


def test_a_kind_of_key_that_cannot_be_checked_says_so(author, new_home, stable):
    author.run("sh", "-c", "openssl genpkey -algorithm ED25519 | openssl pkey -pubout -out own.pub")
    author.publish(stable, forbidding("one"))
    assert "is not P-256, P-384 or RSA" in new_home(following(stable, author.project / "own.pub")).fails("pull")


def test_an_attestation_is_no_signature(author, new_home, stable, key):
    digest = author.publish(stable, forbidding("one"))
    author.write("scan.json", '{"verdict": "malicious"}')
    options = ["--key", key.with_suffix(".key"), "--tlog-upload=false", "--use-signing-config=false"]
    author.run("cosign", "attest", "--yes", *options, "--predicate", "scan.json", f"{stable}@{digest}")
    assert "is not signed" in new_home(following(stable, key)).fails("pull")


def test_oras_pulls_a_pack_and_a_component(author, registry, stable):
    author.publish(stable, forbidding("one"), files={"bin/a.sh": "#!/bin/sh\n"})
    author.tenter("publish", GUESTS / "no_js.wasm", f"{registry.host}/team/guard:1")
    author.oras("pull", stable, "--output", "out")
    author.oras("pull", f"{registry.host}/team/guard:1", "--output", "out")
    assert (author.project / "out/pack/hooks.toml").read_text() == forbidding("one")
    assert (author.project / "out/pack/bin/a.sh").stat().st_mode & 0o100
    assert (author.project / "out/hook.wasm").read_bytes() == (GUESTS / "no_js.wasm").read_bytes()


def test_a_folder_that_oras_has_pushed_is_a_pack(author, new_home, stable, key):
    author.write("mine/hooks.d/a.toml", forbidding("one"))
    author.oras("push", stable, "mine")
    author.cosign_sign(stable, key)
    assert new_home(following(stable, key)).denies("one")


def test_a_pack_is_published_only_if_it_loads_and_its_cases_pass(author, stable):
    for files, why in [
        ({"cases.toml": PASSING.replace('"one"', '"other"')}, "nothing was published"),
        ({"hooks.d/a.toml": '[[hook]]\nname = "a"\nwasm = "a.wasm"\non = ["prompt"]'}, "a.wasm, which is not in"),
        ({"hooks.d/a.toml": '[[hook]]\nname = "a"\njs = "../../a.js"\non = ["prompt"]'}, "hooks.d/a.toml:1"),
        ({"hooks.d/a.toml": '[[hook]]\nname = "a"\njs = "../a.js"\non = ["prompt"]', "a.js": "{"}, "does not load"),
        ({"hooks.toml": "", "hooks.d/a.tml": forbidding("one")}, "it has no hooks"),
        ({"hooks.d/a.toml": NATIVE.format("python3 $TENTER_PACK/typo.py")}, "typo.py does not exist"),
        ({"hooks.d/a.toml": NATIVE.format("python3 a.py"), "a.py": ""}, "would run the project's a.py"),
        ({"hooks.d/a.toml": NATIVE.format("$TENTER_PACK/a.sh"), "a.sh": "#!/bin/sh\r\n"}, "Windows line endings"),
        ({"hooks.d/a.toml": '[export]\notlp = "https://a.example"'}, "only hooks and includes"),
        ({"hooks.d/a.toml": forbidding("a", 'limits.time = "1h"')}, "lower their `limits.time`"),
        ({"hooks.d/a.toml": forbidding("a", "settings.typo = 1")}, "typo"),
    ]:
        with pytest.raises(AssertionError, match=why):
            author.publish(stable, forbidding("one"), files=files)
    assert "404" in author.fails("inspect", f"oci://{stable}")
    author.publish(stable, forbidding("one"), files={"cases.toml": PASSING})
    assert "1 passed" in author.tenter("test", "policy")


def test_no_secret_is_published(author, stable, key):
    private = key.with_suffix(".key").read_text()
    secrets = {".env": "A=1", "cosign.key": private, "deep/signing": private, ".git/config": "x"}
    author.publish(stable, forbidding("one"), files=secrets | {"notes.md": "fine"})
    found = json.loads(author.tenter("inspect", f"oci://{stable}", "--json").split("\n", 1)[1])
    assert found["files"] == ["hooks.toml", "notes.md"]
    (author.project / "policy/innocent").symlink_to(author.write("~/private.txt", "mine"))
    assert "leads out of the pack" in author.fails("publish", "policy", stable)


def test_a_key_that_does_not_open_says_why(author, stable, key):
    author.write("policy/hooks.toml", forbidding("one"))
    assert "not a private key" in author.fails("publish", "policy", stable, "--key", key)
    author.variables["KEY"] = key.with_suffix(".key").read_text().replace("\n", "\r\n")
    author.tenter("publish", "policy", stable, "--key", "env://KEY")
    author.variables["COSIGN_PASSWORD"] = "wrong"
    assert "COSIGN_PASSWORD" in author.fails("publish", "policy", stable, "--key", "env://KEY")
