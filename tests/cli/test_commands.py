import fcntl
import json
import os
import pty
import subprocess
import sys

import pytest

from consolidator.cli.commands import COMMANDS, cli
from consolidator.gate.batch import RULES
from consolidator.home.config import SETTINGS
from consolidator.mcp.server import TOOLS
from tests.builders import DECIDED_QUEUE, FIXED_TEST, claude, prompt, spool
from tests.product import ROOT

DOCS = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))


def test_the_demo_shows_what_was_learned_and_touches_nothing_of_the_users(product):
    product.write(".claude/projects/x/a.jsonl", claude([prompt("My private plans")]))
    shown = product.ok("demo").stdout
    assert all(part in shown for part in ("Go with NATS", "TypeError", "送料", "/memory"))
    assert "private plans" not in shown
    assert os.listdir(product.home) == ["config.toml"]


def test_the_demo_gathers_a_rule_delivers_it_before_a_commit_and_enforces_it(product):
    demo = product.json("demo")
    rule = demo["rule"]
    (entry,) = (note for note in demo["notes"] if note["path"] == rule["path"])
    assert (entry["state"], len({cited["quote"] for cited in entry["evidence"]})) == ("active", 2)
    assert [entry["reminder"] in call["answer"] for call in rule["reminded"]] == [False, True]
    assert [call["denied"] for call in rule["reminded"] + rule["enforced"]] == [False, False, False, True, False, False]


def test_a_dry_run_reports_the_real_run_and_changes_nothing(product):
    product.session(FIXED_TEST)
    product.write("store/spool/1.jsonl", spool(DECIDED_QUEUE, "s2"))
    before = product.files(), product.json("status")
    planned = product.json("run", "--dry-run")
    assert (product.files(), product.json("status")) == before
    assert {**planned, "dry_run": False} == product.json("run")
    assert planned["created"]


@pytest.mark.parametrize("command", [["list"], ["status"], ["search", "x"], ["check"], ["run", "--dry-run"]])
def test_looking_at_an_unused_home_creates_nothing(product, command):
    product.json(*command)
    assert os.listdir(product.home) == ["config.toml"]


def test_the_json_of_a_note(product):
    product.session(FIXED_TEST)
    (note,) = product.notes("session")
    fields = {
        "path",
        "kind",
        "state",
        "project",
        "title",
        "description",
        "entities",
        "reminder",
        "keywords",
        "evidence",
    }
    assert fields | {"session"} <= note.keys()
    assert product.search("cart")[0].keys() >= fields | {"score", "snippet"}
    assert product.json("status")["observations"] == {"prompt": 1, "reply": 2, "tool": 4}
    assert product.json("list", "--state", "retired") == []


def test_show_takes_a_path_its_end_or_a_session_and_nothing_outside(product):
    product.session(FIXED_TEST)
    page = product.only("session")
    for name in (page, page.name, page.stem, "s1"):
        assert product.ok("show", name).stdout == page.read_text()
    done = product.call("show", product.home / "config.toml", "--json")
    assert done.returncode == 1
    assert "No note is called" in json.loads(done.stdout)["error"]


def test_reading_does_not_wait_for_a_writer(product):
    product.session(FIXED_TEST)
    with (product.home / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert product.search("cart")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("ignore_path = []", "unknown setting `ignore_path`; did you mean `ignore_paths`?"),
        ("[colours]", "unknown setting `colours`"),
        ('ignore_paths = ".env"', "`ignore_paths` must be a list of strings"),
        ("ignore_paths = [", "is not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(product, settings, message):
    product.configure(settings)
    done = product.call("run")
    assert done.returncode == 1
    assert message in done.stderr


def test_wrong_usage_exits_2(product):
    assert [product.call(*words).returncode for words in (["nope"], ["search"], ["list", "--state", "x"])] == [2, 2, 2]


def test_output_and_file_names_are_utf_8_whatever_the_locale(product):
    product.env |= {"PYTHONIOENCODING": "cp932", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    product.session([prompt("「あ」を直す")])
    assert "「あ」を直す" in product.ok("list").stdout


def test_a_terminal_gets_a_progress_bar(product):
    path = product.write("in.jsonl", spool(FIXED_TEST))
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "consolidator", "run", path]
    subprocess.run(
        command, env={**product.env, "TERM": "xterm"}, stdout=subprocess.DEVNULL, stderr=terminal, check=True
    )
    os.set_blocking(screen, False)
    assert b"Consolidating" in os.read(screen, 1 << 16)


def test_every_command_option_setting_and_rule_is_documented():
    options = {
        option for name in COMMANDS for p in cli.get_command(None, name).params for option in p.opts if "--" in option
    }
    names = [*COMMANDS, *(setting.rpartition(".")[2] for setting in SETTINGS), "path", *RULES, *TOOLS]
    assert [name for name in names if f"`{name}" not in DOCS] + [o for o in options if o not in DOCS] == []


def test_a_dry_run_knows_of_a_page_that_was_just_deleted(product):
    product.session(FIXED_TEST)
    product.only("overview").unlink()
    product.write("store/spool/1.jsonl", spool(DECIDED_QUEUE, "s2"))
    assert product.json("run", "--dry-run")["created"] == product.json("run")["created"]


def test_notes_behind_a_link_to_a_missing_disk_are_not_taken_for_deleted(product):
    product.session(FIXED_TEST)
    before, project, disk = product.notes(), product.only("overview").parent, product.root / "disk"
    project.rename(product.root / "unmounted")
    project.symlink_to(disk)
    assert product.notes() == []
    (product.root / "unmounted").rename(disk)
    assert (product.notes(), (product.memory / ".consolidator" / "forgotten.jsonl").exists()) == (before, False)


def test_an_entry_can_be_named_without_its_prefix(product):
    path = product.remember("Check the ferry twice.")
    assert product.json("show", path.stem.removeprefix("feedback_"))["path"] == str(path)
