import pytest

from tests.scripted_model import ScriptedModel


@pytest.fixture
def model(product):
    with ScriptedModel(product) as server:
        yield server
        server.shutdown()
