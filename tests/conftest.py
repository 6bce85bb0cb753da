import os
import shutil

import pytest
from hypothesis import settings

from tests.product import REAL, Product
from tests.scripted_model import ScriptedModel

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# Whoever asks for one of these needs a browser or a download.
_SLOW_FIXTURES = {"browser", "download_model", "hub"}


def pytest_configure():
    """Temporary homes go on a memory disk if there is a roomy one, since every command syncs its files."""
    folder = "/dev/shm"
    if "TMPDIR" in os.environ or not os.access(folder, os.W_OK):
        return
    runs_programs = not os.statvfs(folder).f_flag & os.ST_NOEXEC
    if runs_programs and shutil.disk_usage(folder).free > 4 << 30:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", folder)


def pytest_itemcollected(item):
    if _SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker(pytest.mark.slow)


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not REAL.is_dir():
        pytest.fail(f"The real sessions are not in {REAL}.", pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A slow test whose tool is missing must not pass for a test that ran."""
    report = yield
    if report.skipped and item.get_closest_marker("slow"):
        report.outcome = "failed"
        report.longrepr = f"A slow test may not skip. {report.longrepr[-1]}"
    return report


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


@pytest.fixture
def model(product):
    with ScriptedModel(product) as server:
        yield server
        server.shutdown()
