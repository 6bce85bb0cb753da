import signal
import stat
from pathlib import Path

import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, claude, edit, jsonl, prompt, spool
from tests.faults.shards import sharded
from tests.product import Product
from tests.store.kill_at import PAUSED, killed_at, kills_when_it_wants_the_lock, paused_at

FIRST = spool([prompt("hi"), *FIXED_TEST])


def prepare(product):
    """The next run creates pages, updates one, renames one, and empties the spool."""
    product.write("store/spool/1.jsonl", FIRST[:1])
    product.ok("run")
    product.write("store/spool/2.jsonl", FIRST[1:])
    product.write("store/spool/3.jsonl", spool(DECIDED_QUEUE, "s2"))


def crash(product, step, *paths):
    """Whether `run` was killed. If it has fewer steps than that, it must succeed."""
    done = product.call("run", *paths, fault=killed_at(step))
    assert done.returncode in (0, -signal.SIGKILL), done
    return done.returncode == -signal.SIGKILL


@pytest.mark.slow
@sharded(10)
def test_a_kill_at_any_step_leaves_all_or_nothing(product, other, tmp_path, steps):
    prepare(product)
    prepare(other)
    before = other.files()
    other.ok("run")
    after, outcomes = other.files(), set()
    for step in steps:
        trial = product.copy_to(tmp_path / f"step{step}")
        if not crash(trial, step):
            break
        trial.ok("check")
        assert trial.files() in (before, after), step
        outcomes.add(trial.files() == after)
        trial.ok("run")
        assert trial.files() == after, step
        assert list((trial.home / "spool").iterdir()) == []
        assert trial.git("status", "--porcelain") == "", step
    assert outcomes == {False, True}


@pytest.mark.slow
@sharded(10)
def test_a_kill_while_the_store_is_first_made(other, tmp_path, steps):
    path = other.write("in.jsonl", spool([prompt("Moor the boat")]))
    other.run(path)
    for step in steps:
        trial = Product(tmp_path / f"step{step}")
        if not crash(trial, step, path):
            break
        trial.run(path)
        assert trial.files() == other.files(), step
        assert trial.git("status", "--porcelain") == "", step
    assert step > 10


def test_two_runs_at_once(product, other):
    prepare(product)
    prepare(other)
    other.ok("run")
    racers = [product.fork("run"), product.fork("run")]
    assert [racer.wait().returncode for racer in racers] == [0, 0]
    product.ok("check")
    assert product.files() == other.files()


@pytest.mark.slow
@pytest.mark.parametrize("step", [3, 12, "commit", 24, 36])
def test_two_runs_at_once_while_one_is_killed(product, other, step):
    prepare(product)
    prepare(other)
    other.ok("run")
    victim = product.fork("run", fault=paused_at(step))
    assert victim.stderr.readline() == PAUSED
    product.ok("run", fault=kills_when_it_wants_the_lock(victim.pid))
    assert victim.wait().returncode == -signal.SIGKILL
    product.ok("check")
    assert product.files() == other.files()


def test_edits_between_crash_and_recovery_win_and_the_write_lands_on_top(product):
    prepare(product)
    page, readme = product.only("session"), product.only("overview")
    assert crash(product, "commit")
    page.write_text(page.read_text() + "\nMy own remark.\n")
    readme.unlink()
    product.ok("check")
    product.ok("run")
    (moved,) = [note for note in product.notes("session") if note["session"] == "s1"]
    assert "My own remark." in Path(moved["path"]).read_text()
    assert "Round the total once" in Path(moved["path"]).read_text()
    assert not readme.exists()


def test_a_file_made_by_hand_where_a_page_was_about_to_land_is_kept(product):
    prepare(product)
    assert crash(product, "commit")
    mine = product.write("store/memory/projects/shop/topics/postgresql.md", "My notes on Postgres.\n")
    product.ok("check")
    assert "My notes on Postgres." in mine.read_text()


def test_symlinks_modes_and_line_ends_are_kept(product):
    product.session(FIXED_TEST)
    page, readme = product.only("session"), product.only("overview")
    target = product.write("elsewhere/readme.md", readme.read_text())
    readme.unlink()
    readme.symlink_to(target)
    page.write_bytes(b"\xef\xbb\xbf" + page.read_bytes().replace(b"\n", b"\r\n"))
    page.chmod(0o640)
    product.session([*FIXED_TEST, edit("tax.py")])
    assert readme.is_symlink()
    assert "tax.py" in target.read_text()
    assert b"tax.py" in page.read_bytes()
    assert page.read_bytes().count(b"\n") == page.read_bytes().count(b"\r\n")
    assert stat.S_IMODE(page.stat().st_mode) == 0o640
    assert stat.S_IMODE(product.home.stat().st_mode) == 0o700


@pytest.mark.slow
def test_git_ignores_the_users_set_up_and_stale_locks(product):
    hook = product.write("hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    product.write(".gitconfig", f"[core]\nhooksPath = {hook.parent}\n[commit]\ngpgsign = true\n")
    product.env |= {"GIT_DIR": str(product.root / "wrong.git"), "GIT_INDEX_FILE": str(product.root / "wrong")}
    product.session(FIXED_TEST)
    for lock in ("index.lock", "refs/heads/main.lock"):
        product.write(f"store/memory/.git/{lock}", "")
    assert product.session(DECIDED_QUEUE, session="s2")["warnings"] == []
    del product.env["GIT_DIR"], product.env["GIT_INDEX_FILE"]
    assert product.git("log", "--format=%s").splitlines() == ["Consolidate 1 session"] * 2
    assert product.git("status", "--porcelain") == ""
    assert list(product.root.glob("wrong*")) == []


def test_without_git_the_files_land_and_the_history_catches_up(product):
    done = product.ok("run", product.write("in.jsonl", spool(FIXED_TEST)), PATH="")
    assert "git is not installed" in done.stderr
    assert product.files()
    product.ok("run")
    assert "README.md" in product.git("ls-files")


@pytest.mark.slow
def test_a_long_backlog_lands_in_batches(product):
    lines = [line for n in range(510) for line in claude([prompt(f"Check berth {n}")], f"c{n}")]
    product.run(product.write("in.jsonl", jsonl(lines)))
    assert product.git("log", "--format=%s").splitlines() == ["Consolidate 10 sessions", "Consolidate 500 sessions"]
    assert len(product.notes("session")) == 510


def test_input_that_is_read_in_several_batches_is_drawn_once_and_gives_the_same_pages(product, other):
    for number in range(3):
        product.write(f"in/{number}.jsonl", claude([prompt(f"Check berth {number} in Postgres")], f"c{number}"))
    one_file_at_once = "import consolidator.app.run as run; run.BATCH_FILES = 1; import consolidator.__main__"
    product.ok("run", "in", launcher=("-c", one_file_at_once))
    other.run(product.root / "in")
    assert (product.git("log", "--format=%s"), product.files()) == ("Consolidate 3 sessions\n", other.files())
