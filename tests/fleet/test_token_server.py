"""The real registry over HTTPS, with a token server of the test's own."""

import base64
import json
import ssl
import subprocess
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from homes import following, forbidding
from servers import Registry, Server

LOGIN = base64.b64encode(b"user:password").decode()
CERTIFICATES = """
    new='openssl req -x509 -newkey rsa:2048 -nodes -days 2'
    $new -subj /CN=authority -keyout authority.key -out authority.pem &&
    $new -subj /CN=server -keyout server.key -out server.pem -CA authority.pem -CAkey authority.key \\
        -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1
"""


def encoded(data):
    return base64.urlsafe_b64encode(data if isinstance(data, bytes) else json.dumps(data).encode()).rstrip(b"=")


class TokenServer(Server):
    """A password may push, and a refresh token may only pull."""

    def __init__(self, folder):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "server.pem", folder / "server.key")
        super().__init__(tls)
        self.folder = folder

    def usual_answer(self, request):
        asked = parse_qs(request.body.decode() or urlsplit(request.path).query)
        if request.headers["authorization"] == f"Basic {LOGIN}":
            actions = ["pull", "push"]
        elif (asked.get("grant_type"), asked.get("refresh_token")) == (["refresh_token"], ["refresh"]):
            actions = ["pull"]
        else:
            return 401, {}, b""
        access = [{"type": "repository", "name": asked["scope"][0].split(":")[1], "actions": actions}]
        claims = {"iss": "test", "aud": asked["service"][0], "exp": int(time.time()) + 300, "access": access}
        certificate = "".join((self.folder / "server.pem").read_text().splitlines()[1:-1])
        signed = encoded({"alg": "RS256", "typ": "JWT", "x5c": [certificate]}) + b"." + encoded(claims)
        sign = ["openssl", "dgst", "-sha256", "-sign", self.folder / "server.key"]
        token = signed + b"." + encoded(subprocess.check_output(sign, input=signed))
        return 200, {}, json.dumps({"access_token": token.decode()}).encode()


@pytest.fixture
def registry(tmp_path):
    subprocess.run(CERTIFICATES, shell=True, cwd=tmp_path, check=True, capture_output=True)
    tokens = TokenServer(tmp_path)
    token = {"realm": f"https://{tokens.host}/token", "service": "registry", "issuer": "test"}
    token["rootcertbundle"] = str(tmp_path / "authority.pem")
    tls = {"certificate": str(tmp_path / "server.pem"), "key": str(tmp_path / "server.key")}
    registry = Registry(tmp_path / "registry", http={"tls": tls}, auth={"token": token})
    yield registry
    registry.stop()
    tokens.shutdown()


def test_a_pack_is_published_and_followed_over_https_with_tokens(author, new_home, registry, stable, key, tmp_path):
    def log_in(home, **login):
        home.variables["SSL_CERT_FILE"] = str(tmp_path / "authority.pem")
        home.write("~/.docker/config.json", json.dumps({"auths": {registry.host: login}}))

    log_in(author, auth=LOGIN)
    author.publish(stable, forbidding("one"), key)
    author.run("cosign", "verify", "--key", key, "--insecure-ignore-tlog", stable)

    user = new_home(following(stable, key))
    assert "certificate" in user.fails("pull")
    nobody = base64.b64encode(b"<token>:").decode()
    log_in(user, auth=nobody, identitytoken="stale")
    assert "docker login" in user.fails("pull")
    log_in(user, auth=nobody, identitytoken="refresh")
    user.tenter("pull")
    assert user.denies("one")
