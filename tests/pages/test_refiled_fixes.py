"""Upgrades the fix pages that schema 5 wrote. `python -m tests.pages.test_refiled_fixes PROGRAM` made the archive."""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest

from tests.builders import CWD, bash, edit, jsonl, spool

ARCHIVE = Path(__file__).parents[1] / "fixtures" / "fixes-of-schema-5.tar.xz"
UNDER_A_HEADER = 'error during build:\n[vite]: Rollup failed to resolve import "dayjs"'
PLAIN = "ModuleNotFoundError: No module named 'tides'"
SESSIONS = {
    "header": [bash("pnpm build", UNDER_A_HEADER, 1), bash("pnpm install"), bash("pnpm build")],
    "plain": [bash("pytest", PLAIN, 1), bash("pip install tides"), bash("pytest")],
    "slip": [
        edit("a.py"),
        bash("pytest", "NameError: no fare", 1),
        edit("a.py", "x", "y"),
        bash("pytest"),
    ],
}


@pytest.fixture
def old(product):
    """The path of each page, by a word of its name."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(product.home, filter="data")
    return {word: next(product.memory.glob(f"*/*/fixes/*{word}*")) for word in ("build", "tides", "fare")}


def shown_for(product, error):
    return product.context("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error=error, cwd=CWD)


def upgrade(product):
    product.ok("run")
    product.ok("check")
    assert [note for note in product.memory.rglob("*.md") if has_a_broken_link(note)] == []
    files = product.files()
    product.ok("run")
    assert product.files() == files
    return sorted(note["title"].split()[0] for note in product.notes("fix"))


def has_a_broken_link(note):
    targets = [part.partition(")")[0] for part in note.read_text().split("](")[1:]]
    return not all((note.parent / target).exists() for target in targets)


def test_untouched_pages_are_filed_anew_or_removed(product, old):
    assert upgrade(product) == ["ModuleNotFoundError:", "[vite]:"]
    assert "forgotten.jsonl" not in str(product.files().keys())
    assert "pnpm install" in shown_for(product, UNDER_A_HEADER)
    assert str(old["tides"]) in shown_for(product, PLAIN)


def test_edited_pages_keep_their_edits_and_get_no_double(product, old):
    for path in old.values():
        path.write_text(path.read_text() + "\nMy own note.\n")
    assert upgrade(product) == ["ModuleNotFoundError:", "NameError:", "[vite]:"]
    assert all("My own note." in path.read_text() for path in old.values())
    assert str(old["build"]) in shown_for(product, UNDER_A_HEADER)
    assert "forgotten.jsonl" not in str(product.files().keys())


def test_a_deleted_page_does_not_return_under_its_new_signature(product, old):
    old["build"].unlink()
    assert upgrade(product) == ["ModuleNotFoundError:"]


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def make_archive(program):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "store")
        home.mkdir()
        (home / "config.toml").write_text("[coverage]\nmanaged = []\n")
        records = [record for name, events in SESSIONS.items() for record in spool(events, name)]
        Path(folder, "input.jsonl").write_text(jsonl(records))
        environment = {"HOME": folder, "CONSOLIDATOR_HOME": str(home), "PATH": os.environ["PATH"]}
        subprocess.run([program, "run", "input.jsonl"], env=environment, cwd=folder, check=True)
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for name in ("memory", "consolidator.sqlite3"):
                archive.add(home / name, name, filter=anonymous)


if __name__ == "__main__":
    make_archive(sys.argv[1])
