import json
import os

import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, prompt, spool
from tests.faults.injected import FILLED, event, full_disk, kill_after_the_commit, size_limit
from tests.faults.shards import sharded

FIRST = spool([prompt("hi"), *FIXED_TEST, prompt("From now on, use pnpm instead of npm")])


def prepare(product):
    """The next run creates, updates and renames pages, sets a bad line aside, and renews the backup."""
    product.write("store/spool/1.jsonl", FIRST[:1])
    product.ok("run")
    product.write("store/spool/2.jsonl", FIRST[1:])
    product.write("store/spool/3.jsonl", spool(DECIDED_QUEUE, "s2"))
    product.write("store/spool/4.json", '{"v": 1, "text": "half a rec')
    os.utime(product.home / "backup/ledger.sqlite3.zst", (0, 0))


def filling(product, tmp_path, steps, *command):
    """A copy of the home for each step, after the command met a full disk there."""
    for step in steps:
        trial = product.copy_to(tmp_path / f"step{step}")
        done = trial.call(*command, fault=full_disk(step))
        if FILLED not in done.stderr:
            assert step != steps[0], "the disk never filled"
            return
        assert done.returncode == 0 or "disk is full" in done.stderr, (step, done.stderr)
        yield trial


def assert_recovers(trial, expected):
    trial.ok("run")
    assert (trial.files(), trial.prompts()) == expected, trial.root
    trial.ok("check")
    assert trial.git("status", "--porcelain") == "", trial.root
    assert [*trial.home.glob("spool/*"), *trial.home.glob("conflicts/*"), *trial.home.glob("backup/*.partial")] == []


def outcome(product, tmp_path):
    calm = product.copy_to(tmp_path / "calm")
    calm.ok("run")
    return calm.files(), calm.prompts()


@pytest.mark.slow
@sharded(16)
def test_a_run_that_fills_the_disk_at_any_step_loses_nothing(product, tmp_path, steps):
    prepare(product)
    expected = outcome(product, tmp_path)
    for trial in filling(product, tmp_path, steps, "run"):
        assert_recovers(trial, expected)
        assert "half a rec" in (trial.home / "rejected/4.json").read_text()


@pytest.mark.slow
@sharded(16)
def test_the_disk_fills_while_the_store_is_first_made(product, tmp_path, steps):
    product.write("store/spool/1.jsonl", FIRST[:2])
    expected = outcome(product, tmp_path)
    for trial in filling(product, tmp_path, steps, "run"):
        assert_recovers(trial, expected)


@pytest.mark.slow
@sharded(8)
def test_the_disk_fills_while_the_database_is_restored(product, tmp_path, steps):
    product.session(FIXED_TEST)
    expected = product.files(), product.prompts()
    product.write("store/consolidator.sqlite3", "garbage" * 1000)
    for trial in filling(product, tmp_path, steps, "run"):
        assert_recovers(trial, expected)


@pytest.mark.slow
@pytest.mark.parametrize("size", [0, 500, 40_000, 150_000])
def test_a_write_that_is_cut_short_loses_nothing(product, tmp_path, size):
    prepare(product)
    expected = outcome(product, tmp_path)
    done = product.call("run", fault=size_limit(size))
    assert done.returncode == 1
    assert "disk is full" in done.stderr
    assert "rebuild" not in done.stderr
    assert_recovers(product, expected)


@pytest.mark.slow
@sharded(6)
def test_forgetting_that_is_cut_short_is_finished_by_the_next_run(product, tmp_path, steps):
    product.run(spool([prompt("Ask about the zeppelin")]), spool([prompt("Moor the boat")], "s2"))
    outcomes = set()
    for trial in filling(product, tmp_path, steps, "forget", "--session", "s1"):
        trial.ok("run")
        is_forgotten = trial.prompts() == ["Moor the boat"]
        outcomes.add(is_forgotten)
        assert (trial.holders_of("zeppelin", history=False) == []) == is_forgotten, trial.root
    assert outcomes == {False, True}


@pytest.mark.parametrize("is_pending", [False, True])
def test_search_still_answers(product, is_pending):
    product.session(FIXED_TEST)
    if is_pending:
        kill_after_the_commit(product, "remember", "Moor twice.", "--keywords", "ferry")
    done = product.ok("search", "--all-projects", "cart", fault=size_limit(0))
    assert "one cent short" in done.stdout
    assert "disk is full" in done.stderr


def test_a_hook_still_guards_says_what_it_lost_and_leaves_no_scrap(product):
    product.remember("Check the ferry twice.", "--user")
    arguments = {"file_path": str(product.memory / "user/feedback_a.md"), "content": "---\ntype: feedback\n---\nHm\n"}
    write = event(product, "PreToolUse", tool_name="Write", tool_input=arguments)
    denied = product.fork_hook(write, size_limit(0)).wait()
    assert json.loads(denied.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    lost = product.fork_hook(event(product, "UserPromptSubmit", prompt="Hello"), size_limit(0)).wait()
    assert lost.returncode == 0
    assert "could not be written" in lost.stderr
    assert list(product.home.glob("spool/*")) == []


def test_a_hook_that_cannot_spool_still_reminds(product):
    product.remember("Check the ferry twice.", "--user")
    (product.home / "spool").rmdir()
    product.write("store/spool", "")
    answer = product.hook({"hook_event_name": "UserPromptSubmit", "prompt": "Is the ferry in the harbour?"})
    assert "Check the ferry twice." in answer["additionalContext"]
    assert "could not be written" in product.hook_errors()
