import json
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
import yaml

from tests.builders import DECIDED_QUEUE, FIXED_TEST, prompt
from tests.fake_secrets import noise

RULE = "Use pnpm, never npm, to install packages."


def test_remember_writes_the_documented_entry(product):
    path = product.remember(RULE, "--why", "npm rewrote the lock file", keywords="pnpm, npm install, パッケージ管理")
    head, body = path.read_text().split("---\n")[1:]
    assert yaml.safe_load(head)["metadata"]["type"] == "feedback"
    assert f"\nreminder: {RULE}\nkeywords: pnpm, npm install, パッケージ管理\n" in body
    assert re.search(r"\*\*Why:\*\* On \d{4}-\d\d-\d\d .*npm rewrote the lock file", body)
    assert re.fullmatch(rf"- \[.+\]\({path.name}\) — {RULE}\n", path.with_name("MEMORY.md").read_text())
    assert product.json("search", "パッケージ")[0]["path"] == str(path)


@pytest.mark.parametrize(
    ("reminder", "options", "rule"),
    [
        ("", [], "reminder"),
        ("Moor twice. Then rest.", [], "reminder"),
        ("Moor " + "very " * 40 + "slowly.", [], "reminder"),
        ("On 2026-02-03 the ferry left early.", [], "reminder"),
        ("Moor twice.", ["--keywords", ""], "keywords"),
        ("Moor twice.", ["--keywords", "file, errors, ファイル, する"], "keywords"),
        ("Moor twice.", ["--why", "it drifted recently"], "date"),
        ("Moor twice.", ["--why", "it drifted on 2026-02-30"], "date"),
        ("Moor twice.", ["--why", f"API_TOKEN={noise(20)}"], "secret"),
        ("Moor twice.", ["--why", "long " * 11_000], "format"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_refusal_names_the_rule_and_nothing_lands(product, reminder, options, rule):
    assert product.refusals("remember", reminder, "--keywords", "ferry", *options) == [rule]
    assert product.files() == {}


@pytest.mark.parametrize("text", ["Fixed in PR #12: cache it.", "yes", "1.10", "Wrap <T> in [[a]](b), c\\*.", "港"])
def test_every_value_stays_the_text_that_was_written(product, text):
    path = product.remember(text, keywords="no 1.10, 007, null")
    (note,) = product.notes("feedback")
    assert (note["reminder"], note["description"], note["keywords"]) == (text, text, ["no 1.10", "007", "null"])
    assert yaml.safe_load(path.read_text().split("---\n")[1])["description"] == text


def test_a_repeat_is_merged_and_an_opposite_needs_replace(product):
    path = product.remember(RULE)
    assert product.remember("Always use pnpm instead of npm.", keywords="lockfile") == path
    assert "**Again:**" in path.read_text()
    assert product.notes("feedback")[0]["keywords"] == ["ferry", "harbour", "lockfile"]
    opposite = ["remember", "Use npm, never pnpm, to install packages.", "--keywords", "npm"]
    assert product.refusals(*opposite) == product.refusals(*opposite, "--user") == ["contradiction"]
    product.ok(*opposite, "--replace", path.name)
    assert product.states() == ["active", "retired"]
    assert product.remember(RULE, "--replace", "feedback_use-npm-never-pnpm-to-install-packages") == path
    assert product.states() == ["active", "retired"]


def test_remembering_in_a_second_project_promotes(product):
    product.remember(RULE)
    path = product.remember(RULE, cwd=product.write("blog/a", "").parent)
    assert path.parent == product.memory / "user"
    assert product.states() == ["active"]


def test_a_decision_that_was_settled_in_talk(product):
    product.session(FIXED_TEST, cwd=str(product.root))
    page = Path(product.json("remember", "--decision", "NATS instead of Redis", "--why", "we need acks")["path"])
    assert (product.search("acks")[0]["kind"], product.notes("decision")[0]["entities"]) == (
        "decision",
        ["NATS", "Redis"],
    )
    product.session([prompt("Add a footer")], session="s2", cwd=str(product.root))
    assert page.name in product.only("overview").read_text()
    product.ok("forget", page)
    assert page.name not in product.only("overview").read_text()


def test_retire_and_revive(product):
    path = product.remember(RULE)
    before = product.files()
    product.ok("retire", path, "--reason", "we left Node")
    assert path.with_name("MEMORY.md").read_text() == ""
    assert re.fullmatch(
        rf"- \[.+\]\({path.name}\) [\d-]{{10}} retired \(user: we left Node\)\n",
        path.with_name("OLD-MEMORY.md").read_text(),
    )
    product.session([prompt("From now on use pnpm, never npm")], cwd=str(product.root))
    product.lose_database(backup_too=True)
    assert product.states() == ["retired"]
    assert "feedback" not in [note["kind"] for note in product.search("pnpm")]
    product.ok("retire", "--revive", path)
    assert product.states() == ["active"]
    assert path.with_name("MEMORY.md").read_text() in before.values()


def test_undo_goes_back_one_landing_at_a_time_and_keeps_hand_edits(product):
    first = product.remember(RULE)
    states = [product.files()]
    for command in (["promote", first, "--user"], ["retire", first.name], ["forget", first.name]):
        product.ok(*command)
        states.append(product.files())
    for expected in states[-2::-1]:
        product.ok("undo")
        assert product.files() == expected
    product.remember("Moor twice.")
    index = first.with_name("MEMORY.md")
    index.write_text(index.read_text() + "My own line\n")
    product.ok("undo")
    assert index.read_text().endswith(f"{RULE}\nMy own line\n")
    product.ok("undo")
    assert (product.notes(), index.read_text()) == ([], "My own line\n")
    assert "nothing to undo" in product.call("undo").stderr


def test_undoing_a_run_removes_its_pages_for_good(product):
    product.session(FIXED_TEST)
    before = product.notes()
    product.session(DECIDED_QUEUE, session="s2")
    product.ok("undo")
    assert product.notes() == before
    product.session([*DECIDED_QUEUE, prompt("More")], session="s2")
    assert product.notes("decision") == []


@pytest.mark.parametrize("lines", [["- line"] * 200, ["港" * 300] * 90], ids=["lines", "characters"])
def test_an_index_that_outgrows_the_client_is_reported_and_never_trimmed(product, lines):
    index = product.write("store/memory/user/MEMORY.md", "\n".join(lines) + "\n")
    done = product.ok("remember", "Moor twice.", "--keywords", "ferry", "--user")
    assert "Past the limit: feedback_moor-twice.md" in done.stderr
    assert index.read_text().split("\n")[:-2] == lines
    assert product.search("moor")


def test_two_writers_of_the_index_both_keep_their_line(product):
    index = product.remember(RULE, "--user").with_name("MEMORY.md")
    killer = [Path(__file__).parent.parent / "store" / "kill_at.py"]
    product.call("remember", "Moor twice.", "--keywords", "ferry", "--user", launcher=killer, KILL_AT="commit")
    assert "Moor" not in index.read_text()
    index.write_text(index.read_text() + "- [The client's](x.md)\n")
    racers = [product.start("remember", f"Inspect {boat}.", "--keywords", boat, "--user") for boat in ("hull", "mast")]
    assert [racer.communicate()[1] for racer in racers] == ["", ""]
    assert all(word in index.read_text() for word in ("pnpm", "Moor", "client's", "hull", "mast"))


def test_the_queue_is_ranked_and_stale_or_skipped_items_sink(product):
    today = date.today().isoformat()
    product.session([prompt("I told you not to squash commits")], day="2020-01-01")
    product.session(
        [prompt("I told you not to stash my changes"), prompt("please don't mock the database")],
        session="s2",
        day=today,
    )

    def order():
        return [item["reminder"].split()[-1] for item in product.json("review")]

    assert order() == ["changes.", "database.", "commits."]
    for _ in range(2):
        product.ok("review", "--skip", "feedback_do-not-stash-my-changes")
    assert order() == ["database.", "changes.", "commits."]
    assert f"“please don't mock the database” ({today})" in product.ok("review", "--limit", "1").stdout


def test_promote_advises_and_the_hook_that_it_prints_works(product):
    advised = product.json("promote", product.remember('Use pnpm, never npm, for "$HOME".'))
    hook = product.write("hook.py", advised["text"])

    def answer(command):
        payload = json.dumps({"tool_input": {"command": command}})
        return subprocess.run([sys.executable, hook], input=payload, capture_output=True, text=True, check=True).stdout

    assert json.loads(answer("cd web && npm install"))["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert (advised["place"], answer("pnpm install")) == ("hook", "")
    skill = product.json("promote", product.remember("Never push to main."))
    assert "Never push to main." in yaml.safe_load(skill["text"].split("---\n")[1])["description"]
    assert product.json("promote", product.remember("Round child fares down."))["place"] == "memory"


def test_promote_writes_to_an_instruction_file_only_on_a_yes(product):
    path, file = product.remember(RULE), product.write("AGENTS.md", "# Ours\r\nBe kind.")
    assert RULE in product.ok("promote", path, "--to", "agents-md", keys="y\n").stdout
    assert file.read_bytes() == b"# Ours\r\nBe kind."
    for _ in range(2):
        product.ok("promote", path, "--to", "agents-md", "--yes")
    assert file.read_bytes() == f"# Ours\r\nBe kind.\r\n- {RULE}\r\n".encode()
