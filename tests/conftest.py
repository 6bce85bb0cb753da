import os

import pytest
from hypothesis import settings

from tests.product import Product

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def temporary_home(tmp_path, monkeypatch):
    """No test, even one that stays in this process, can reach the real home."""
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "CODEX", "ANTHROPIC", "GIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CONSOLIDATOR_HOME", str(tmp_path / "user" / "store"))


@pytest.fixture
def product(tmp_path):
    return Product(tmp_path.resolve() / "user")


@pytest.fixture
def other(tmp_path):
    """A second home, to compare two ways of reaching one state."""
    return Product(tmp_path.resolve() / "other")
