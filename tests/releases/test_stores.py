"""Each archive is a store as a release left it, made by `make_store.py`. None may ever be changed or removed."""

import json
import tarfile
import time
from pathlib import Path

import pytest

from consolidator.store.db.schema import VERSION
from tests.faults.test_database import spoil
from tests.releases.make_store import PLACE

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def expected(request, product):
    with tarfile.open(request.param) as archive:
        archive.extractall(product.root, filter="data")
    for file in [product.root / "expected.json", product.home / "config.toml", *product.memory.glob(".consolidator/*")]:
        file.write_text(file.read_text("utf-8").replace(str(PLACE), str(product.root)), "utf-8")
    return json.loads((product.root / "expected.json").read_text())


def holds(now, then):
    """Whether all that a release said is still said."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items() if name != "rank")
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_this_release_has_left_its_store():
    assert f"schema-{VERSION}.tar.xz" in [archive.name for archive in ARCHIVES]


def test_a_released_store_opens_whole(product, expected):
    before = product.files()
    assert "pnpm" in product.context("UserPromptSubmit", prompt="install it with pnpm", cwd="/home/dev/shop")
    for file in set(product.home.glob("spool/*")) - {product.home / "spool" / "1.jsonl"}:
        file.unlink()
    assert holds(product.notes(), expected["notes"])
    assert holds(product.json("status"), expected["status"])
    assert holds(product.json("review"), expected["review"])
    assert (product.files(), product.sql("PRAGMA user_version")) == (before, [(VERSION,)])
    assert {"session", "decision"} <= {note["kind"] for note in product.search("at-least-once")}
    product.ok("check")


@pytest.mark.slow
def test_a_released_store_goes_on_where_it_stopped(product, expected):
    product.ok("undo")
    assert product.json("show", "feedback_indent-with-tabs")["state"] == "active"
    assert product.json("run", product.root / "input.jsonl")["observations"] == {}
    assert product.json("run")["observations"] == {"prompt": 1}
    assert [note for note in product.notes() if "surprise" in note["title"] or "tolls" in str(note["reminder"])] == []
    product.ok("check")


def test_a_released_backup_brings_the_ledger_back(product, expected):
    product.lose_database()
    assert holds(product.notes(), expected["notes"])
    assert product.json("status")["observations"] == expected["status"]["observations"]


@pytest.mark.slow
def test_hooks_serve_the_rules_of_an_older_store_and_leave_its_migration_to_a_run(product, expected):
    before = product.sql("PRAGMA user_version")
    product.configure()
    assert "pnpm" in product.context("SessionStart", source="startup", cwd="/home/dev/shop")
    written = {"file_path": str(product.memory / "user" / "feedback_bad.md"), "content": "No frontmatter."}
    answer = product.hook({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": written})
    assert answer["permissionDecision"] == "deny"
    product.context("PostToolUse", tool_name="Write", tool_input=written, tool_response="")
    assert product.sql("PRAGMA user_version") == before

    product.configure(run_at_end=True)
    product.context("UserPromptSubmit", prompt="Hello", cwd="/home/dev/shop")
    log = product.home / "hooks" / "run.log"
    assert log.exists() == (before != [(VERSION,)])
    deadline = time.monotonic() + 60
    while product.sql("PRAGMA user_version") != [(VERSION,)]:
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)
    product.ok("run")  # waits for the detached one


def test_the_guard_checks_quotes_before_the_migration(product, expected):
    def denial(text):
        written = {"file_path": str(entry.with_name("feedback_again.md")), "content": text}
        answer = product.hook({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": written})
        return answer["permissionDecisionReason"]

    (entry,) = product.memory.glob("projects/shop/feedback_always-use-pnpm*")
    before = product.sql("PRAGMA user_version")
    assert "[evidence]" not in denial(entry.read_text("utf-8"))  # it is refused as a duplicate
    assert "[evidence]" in denial(entry.read_text("utf-8").replace("not npm", "not yarn"))
    assert (product.sql("PRAGMA user_version"), product.hook_errors()) == (before, "")


def test_a_released_store_with_a_damaged_index_keeps_its_ledger(product, expected):
    spoil(product, "files")
    assert "Its ledger was whole" in product.ok("list").stderr
    assert product.json("status")["observations"] == expected["status"]["observations"]


def test_the_first_run_replaces_a_released_backup(product, expected):
    product.ok("run")
    assert [path.name for path in product.home.glob("backup/*")] == ["ledger.sqlite3.zst"]
    product.ok("check", "--deep")
