"""The user merges, rebases, switches and resets in `memory/`."""

import json
import subprocess
from contextlib import suppress

import pytest

from tests.builders import CWD, FIXED_TEST, prompt, spool
from tests.faults.injected import kill_after_the_commit
from tests.mcp_client import connected

RULE = "Check the ferry twice."
PROJECTS = ".consolidator/projects.jsonl"
slow = pytest.mark.slow


@pytest.fixture
def entry(product):
    """A project's rule, in a history whose first commit has neither it nor its project."""
    product.remember("Moor at the quay.", "--user", keywords="quay")
    product.git("tag", "first")
    (product.root / "shop").mkdir()
    return product.remember(RULE, cwd=product.root / "shop")


def failing(product, *arguments):
    with suppress(subprocess.CalledProcessError):
        product.git(*arguments)


def diverge(product, entry):
    """The branch `side` has other versions of the entry and of the register of projects."""
    product.git("switch", "-c", "side", "first")
    product.write(entry, entry_text("Never check the ferry."))
    product.write(product.memory / PROJECTS, '{"slug":"kiosk","folders":["/kiosk"]}\n')
    product.git("add", ".")
    product.git("commit", "-m", "Elsewhere")
    product.git("switch", "main")


def entry_text(reminder):
    return f"---\ntype: feedback\n---\nreminder: {reminder}\nkeywords: ferry, harbour\n"


def start_am(product):
    failing(product, "am", "-3", product.write("side.patch", product.git("format-patch", "-1", "side", "--stdout")))


def start_revert(product):
    product.git("revert", "--no-commit", "HEAD")


def pop_a_stash(product):
    product.git("switch", "side")
    product.write(product.memory / PROJECTS, '{"slug":"tides","folders":["/tides"]}\n')
    product.git("stash")
    product.git("switch", "main")
    failing(product, "stash", "pop")


def git(*arguments):
    return lambda product: failing(product, *arguments)


def reminded(product, session):
    shop = str(product.root / "shop")
    return product.context("UserPromptSubmit", prompt="Is the ferry in the harbour?", cwd=shop, session_id=session)


def repository(product):
    index = (product.memory / ".git/index").read_bytes()
    return product.files(), index, product.git("rev-parse", "HEAD", "--all")


@pytest.mark.parametrize(
    ("start", "end", "word"),
    [
        pytest.param(git("merge", "side"), "merge --abort", "merge", id="merge"),
        pytest.param(git("checkout", "first"), "switch main", "detached", id="detached"),
        pytest.param(pop_a_stash, "reset --hard", "unmerged", id="stash"),
        pytest.param(git("rebase", "side"), "rebase --abort", "rebase", id="rebase", marks=slow),
        pytest.param(git("rebase", "--apply", "side"), "rebase --abort", "rebase", id="apply", marks=slow),
        pytest.param(git("cherry-pick", "side"), "cherry-pick --abort", "cherry-pick", id="pick", marks=slow),
        pytest.param(start_revert, "revert --abort", "revert", id="revert", marks=slow),
        pytest.param(start_am, "am --abort", "git am", id="am", marks=slow),
        pytest.param(git("bisect", "start"), "bisect reset", "bisect", id="bisect", marks=slow),
    ],
)
def test_while_git_is_at_work_nothing_changes_all_is_served_and_input_waits(product, entry, start, end, word):
    diverge(product, entry)
    start(product)
    before, shop = repository(product), product.root / "shop"
    waiting = product.write("store/spool/1.jsonl", spool([prompt("Paint the lighthouse")]))

    assert word in product.json("run")["paused"]
    assert product.refusals("remember", "Moor twice.", "--keywords", "rope") == ["git"]
    found = product.ok("search", "ferry", "--json", cwd=shop)
    assert [note["reminder"] for note in json.loads(found.stdout)] == [RULE]
    assert word in found.stderr
    shown = product.ok("show", entry).stdout
    assert RULE in shown and "<<<<<<<" not in shown
    assert RULE in reminded(product, "a")
    assert RULE in product.context("SessionStart", cwd=str(shop))
    product.ok("check")
    assert repository(product) == before
    assert waiting.exists()

    product.git(*end.split())
    assert product.json("run")["paused"] is None
    assert "Paint the lighthouse" in product.prompts()
    assert product.states() == ["active", "active"]
    assert product.git("status", "--porcelain") == ""


@slow
def test_a_list_that_was_empty_before_the_pause_stays_empty_for_hooks(product, entry):
    (product.memory / PROJECTS).write_text("")
    product.remember("Coil the rope.", "--user", keywords="rope")
    assert RULE not in reminded(product, "before")
    product.git("checkout", "HEAD~2")
    assert "shop" in (product.memory / PROJECTS).read_text()
    assert RULE not in reminded(product, "during")


def test_an_agent_can_read_but_not_write_while_an_old_commit_is_checked_out(product, entry):
    product.git("checkout", "first")
    with connected(product) as agent:
        assert RULE in agent.ok("search", query="ferry", all_projects=True)
        assert RULE in agent.ok("read", path=str(entry))
        assert "Moor at the quay." in agent.ok("handoff")
        assert "detached" in agent.ok("consolidate")
        assert "detached" in agent.error("remember", reminder="Coil the rope.", keywords="rope", quote="coil it")


def test_a_clean_pull_brings_the_other_machines_rules_and_deletions(product, other, entry):
    other.git("clone", product.memory, other.memory, cwd=other.root)
    other.ok("run")
    (other.memory / "user/feedback_moor-at-the-quay.md").unlink()
    other.remember("Coil the rope.", "--user", keywords="rope")
    product.git("pull", "--ff-only", other.memory, "main")
    product.ok("run")
    assert sorted(note["reminder"] for note in product.notes("feedback")) == [RULE, "Coil the rope."]


def test_a_pending_landing_waits_for_the_branch(product, entry):
    kill_after_the_commit(product, "remember", "Coil the rope.", "--keywords", "rope", "--user")
    product.git("checkout", "first")
    before = repository(product)
    product.ok("run")
    assert repository(product) == before
    product.git("switch", "main")
    assert product.states() == ["active"] * 3


def test_a_lost_database_is_made_from_the_files_in_the_middle_of_a_merge(product, entry):
    diverge(product, entry)
    failing(product, "merge", "side")
    product.lose_database()
    assert sorted(note["reminder"] for note in product.notes("feedback")) == [RULE, "Moor at the quay."]


@pytest.mark.parametrize("is_staged", [False, True])
def test_conflict_markers_that_git_has_forgotten_are_not_committed(product, entry, is_staged):
    diverge(product, entry)
    failing(product, "merge", "--squash", "side")
    product.git(*(["add", "."] if is_staged else ["reset"]))
    assert "conflict markers" in product.ok("remember", "Coil the rope.", "--keywords", "rope", "--user").stderr
    assert "<<<<<<<" not in product.git("log", "-p", "main")
    assert RULE in reminded(product, "a")
    product.git("checkout", "HEAD", "--", entry, PROJECTS)
    assert product.ok("run").stderr == ""
    assert "Coil the rope." in product.git("log", "-p", "main")


def test_a_note_that_only_shows_a_conflict_is_committed(product, entry):
    product.write("store/memory/user/merging.md", "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side\n```\n")
    assert product.ok("run").stderr == ""
    assert "user/merging.md" in product.git("ls-files")


@pytest.mark.parametrize(
    ("away", "back"), [("switch -c old first", "switch main"), ("reset --hard first", "merge @{1}")]
)
def test_a_look_at_another_commit_deletes_nothing(product, entry, away, back):
    before = product.files()
    product.git(*away.split())
    assert "Git took 1 note away" in product.ok("list").stderr
    assert product.git("status", "--porcelain") == ""
    product.git(*back.split())
    assert product.ok("run").stderr == ""
    assert product.files() == before


def test_what_was_learned_on_another_branch_is_put_back(product, entry):
    product.git("switch", "-c", "old", "first")
    product.session(FIXED_TEST, cwd=f"{CWD}front")
    assert RULE in reminded(product, "a")
    product.remember("Coil the rope.", "--user", keywords="rope")
    pages = product.files().keys()
    product.git("switch", "main")
    assert "Put back" in product.ok("run").stderr
    assert product.files().keys() >= pages
    assert "Coil the rope." in product.files()["user/MEMORY.md"]
    assert product.states() == ["active"] * 3
    product.ok("check")


def test_a_rule_that_a_reset_threw_away_waits_for_the_user(product, entry):
    product.git("reset", "--hard", "first")
    product.ok("run")
    assert {note["reminder"]: note["state"] for note in product.notes("feedback")}[RULE] == "proposed"
    assert ".consolidator/forgotten.jsonl" not in product.files()


def test_a_note_that_a_commit_removes_is_deleted(product, entry):
    product.git("branch", "older")
    product.git("rm", entry)
    product.git("commit", "-m", "Drop the rule")
    product.ok("run")
    assert product.states() == ["active"]
    assert RULE in product.files()[".consolidator/forgotten.jsonl"]


@pytest.mark.parametrize("file", [".gitignore", ".git/info/exclude"])
def test_what_git_is_told_to_ignore_is_not_committed(product, entry, file):
    product.write(product.memory / file, "sessions/\n")
    product.write(".config/git/ignore", "*.md\n")
    assert product.session(FIXED_TEST)["warnings"] == []
    committed = product.git("ls-files")
    assert "README.md" in committed and "sessions/" not in committed
    assert product.only("session").exists()
