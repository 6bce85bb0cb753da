"""A brief is kept ready between sessions, and is never served once anything that went into it has changed."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.builders import edit, prompt, reply, spool
from tests.checkouts import checkout

RULE = "Use pnpm, never npm."
MARK = "Served from the file."


def work(subject):
    return [prompt(f"Repair the {subject} of the harbour office"), edit("office.py"), reply("It is repaired now.")]


@pytest.fixture
def folder(product):
    folder = checkout(product, "ferry")
    product.session(work("zeppelin"), cwd=str(folder))
    product.remember(RULE, keywords="pnpm, npm", cwd=folder)
    return folder


def start(product, folder, session="new", source="startup"):
    return product.context("SessionStart", cwd=str(folder), session_id=session, source=source)


def mark_prepared(product):
    """So that a test can tell a prepared brief from a fresh one, which otherwise read the same."""
    (file,) = product.home.glob("hooks/briefs/*")
    saved = json.loads(file.read_text())
    file.write_text(json.dumps(saved | {"lines": [*saved["lines"], MARK]}))


def test_a_run_prepares_what_the_whole_store_would_say(product, folder):
    start(product, folder)
    product.session(work("gangway"), session="s2", day="2026-03-02", cwd=str(folder))
    product.ok("status")
    mark_prepared(product)
    product.context("UserPromptSubmit", cwd=str(product.root), session_id="elsewhere", prompt="Paint the pier")
    prepared = start(product, folder, "next")
    shutil.rmtree(product.home / "hooks/briefs")
    assert MARK in prepared and "gangway" in prepared and RULE in prepared
    assert prepared.replace(f"- {MARK}\n", "") == start(product, folder, "third")


@pytest.mark.slow
def test_every_change_that_the_brief_rests_on_ends_it(product, folder):
    def edit_rule(new):
        rule = product.only("feedback")
        rule.write_text(rule.read_text().replace("never npm", new))

    def write(name, text):
        return lambda: product.write(f"work/ferry/{name}", text)

    changes = {
        "a landing": lambda: product.ok("retire", product.remember("Moor twice.", cwd=folder)),
        "a branch": lambda: product.git("switch", "-c", "tides", cwd=folder),
        "instructions": write("CLAUDE.md", "@docs/tools.md\n"),
        "a file that they import": write("docs/tools.md", "- Be kind.\n"),
        "a folder of rules": write(".claude/rules/web/a.md", "- Be brief.\n"),
        "another rule in it": write(".claude/rules/web/b.md", "- Be clear.\n"),
        "a team rule": write(".consolidator/rules/tabs.md", "Use tabs.\n"),
        "the settings": lambda: product.write("store/config.toml", (product.home / "config.toml").read_text() + "\n"),
        "a rule that is deleted": lambda: next(product.memory.rglob("feedback_moor*")).unlink(),
        "a hand edit": lambda: edit_rule("not npm"),
        "a lost database": product.lose_database,
    }
    for name, change in changes.items():
        start(product, folder)
        mark_prepared(product)
        assert MARK in start(product, folder), name
        change()
        if name == "a lost database":
            product.ok("list")
        brief = start(product, folder)
        assert MARK not in brief, name
        assert name != "a hand edit" or "Use pnpm, not npm." in brief


def test_a_known_session_and_news_in_the_spool_get_a_fresh_one(product, folder):
    start(product, folder)
    mark_prepared(product)
    assert "This session so far" in start(product, folder, "s1", "compact")
    product.context("UserPromptSubmit", cwd=str(folder), session_id="other", prompt="Now dredge the outer harbour")
    assert "the outer harbour" in start(product, folder)
    for file in product.home.glob("spool/*"):
        file.unlink()
    assert MARK in start(product, folder)
    product.write("store/spool/1.jsonl", spool(work("gangway"), "s3", "2026-03-03", cwd=str(folder)))
    assert "gangway" in start(product, folder)


def test_forgetting_reaches_it(product, folder):
    assert "zeppelin" in start(product, folder)
    product.ok("forget", "--session", "s1")
    assert product.holders_of("zeppelin", history=False) == []
    assert "zeppelin" not in start(product, folder)


def test_none_is_kept_for_an_excluded_project_and_a_damaged_one_is_made_again(product, folder):
    first = start(product, folder)
    (file,) = product.home.glob("hooks/briefs/*")
    file.write_text(file.read_text()[:50])
    assert start(product, folder) == first
    product.ok("capture", "off", cwd=folder)
    assert "zeppelin" not in start(product, folder)
    assert not file.exists()


def test_serving_it_imports_nothing_slow(product, folder):
    start(product, folder)
    event = {"hook_event_name": "SessionStart", "session_id": "next", "cwd": str(folder)}
    command = [sys.executable, "-X", "importtime", "-m", "consolidator.hooks", "claude-code"]
    done = subprocess.run(command, input=json.dumps(event), env=product.env, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert RULE in done.stdout
    assert "consolidator.hooks.briefs" in imported
    assert imported.isdisjoint({"json", "dataclasses", "msgspec", "consolidator.store.store"})
