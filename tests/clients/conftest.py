import pytest

from tests.clients.stand_ins import STAND_INS

_CLIENTS_THAT_NEED_NODE = {"opencode", "pi", "omp"}


def pytest_itemcollected(item):
    """A test that runs for every client is slow for those whose stand-in loads a plugin in node."""
    if "start" in item.fixturenames and hasattr(item, "callspec"):
        client = item.callspec.params.get("client")
        if getattr(client, "name", client) in _CLIENTS_THAT_NEED_NODE:
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def start(product):
    """Installs into a client, and begins a session in its stand-in."""
    started = []

    def begin(name, session="live"):
        started.append(STAND_INS[name](product, session))
        started[-1].begin()
        return started[-1]

    yield begin
    for agent in started:
        agent.close()
    assert product.hook_errors() == ""
