import pytest

from tests.checkouts import checkout


@pytest.fixture
def repo(product):
    return checkout(product, "ferry")
