import pytest

from tests.clients.stand_ins import STAND_INS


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
