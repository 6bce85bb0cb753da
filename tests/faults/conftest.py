import pytest

from tests.faults.forking import ForkedProduct


@pytest.fixture
def product(tmp_path):
    return ForkedProduct(tmp_path.resolve() / "user")


@pytest.fixture
def other(tmp_path):
    return ForkedProduct(tmp_path.resolve() / "other")
