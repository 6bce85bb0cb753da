import pytest

from tests.sync.machines import machines_at


@pytest.fixture
def pair(tmp_path):
    return machines_at(tmp_path, 2)
