import itertools

import pytest
from homes import Home
from servers import Collector, Proxy, Registry


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    """Two public keys that cosign has made, each with its private one beside it."""
    maker = Home(tmp_path_factory.mktemp("keys"))
    for name in ("first", "second"):
        maker.run("cosign", "generate-key-pair", "--output-key-prefix", name)
    return maker.project / "first.pub", maker.project / "second.pub"


@pytest.fixture
def key(keys):
    return keys[0]


@pytest.fixture
def new_home(tmp_path):
    numbers = itertools.count()
    return lambda config=None: Home(tmp_path / str(next(numbers)), config)


@pytest.fixture
def author(new_home):
    return new_home()


@pytest.fixture
def registry(tmp_path):
    registry = Registry(tmp_path / "registry")
    yield registry
    registry.stop()


@pytest.fixture
def stable(registry):
    return f"{registry.host}/team/policy:stable"


@pytest.fixture
def proxy(registry):
    proxy = Proxy(registry)
    yield proxy
    proxy.shutdown()


@pytest.fixture
def collector():
    collector = Collector()
    yield collector
    collector.shutdown()
