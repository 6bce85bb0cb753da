"""The parts of the faults in README.md that no other test shows, and that table's own check."""

import re
import tracemalloc
from pathlib import Path

import apsw
import pytest

from consolidator.api import Memory
from tests.builders import claude, jsonl, prompt
from tests.product import ROOT


def test_every_test_in_the_table_exists():
    rows = re.findall(r"(?m)^\| (\d+) \|.*\|(.*)\|$", Path(__file__).with_name("README.md").read_text("utf-8"))
    assert [int(number) for number, _ in rows] == [number for number in range(1, 34) if number not in (15, 20)]
    for number, cell in rows:
        named = re.findall(r"`(\S+)::(\w+)`", cell)
        assert len(named) == cell.count("`") / 2 > 0, number
        for file, test in named:
            assert f"\ndef {test}(" in (ROOT / "tests" / file).read_text("utf-8"), (number, test)


@pytest.mark.slow
def test_memory_use_does_not_follow_a_transcripts_size(product):
    def peak(megabytes):
        first, last = claude([prompt(f"before {megabytes}"), prompt(f"after {megabytes}")], f"c{megabytes}")
        huge = '{"type": "user", "x": "' + "x" * (megabytes << 20) + '"}\n'
        path = product.write(f"{megabytes}.jsonl", jsonl([first]) + huge + jsonl([last]))
        tracemalloc.start()
        try:
            Memory(product.home).run([path])
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    smaller = peak(20)
    assert peak(80) < smaller + (5 << 20)
    assert len(product.prompts()) == 4


def test_a_locked_database_does_not_block_a_prompt(product):
    product.remember("Check the ferry twice.", "--user")
    db = apsw.Connection(str(product.home / "consolidator.sqlite3"))
    db.execute("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").fetchall()
    assert product.hook({"hook_event_name": "UserPromptSubmit", "prompt": "Is the ferry in the harbour?"}) == {}
    db.close()
    assert "BusyError" in product.hook_errors()


def test_an_entry_past_the_end_of_the_index_is_still_shown(product):
    product.write("store/memory/user/MEMORY.md", "- line\n" * 200)
    product.remember("Check the ferry twice.", "--user")
    assert "twice" in product.context("UserPromptSubmit", prompt="Is the ferry in the harbour?")


def test_repair_does_not_revive_a_retired_entry(product):
    product.ok("retire", product.remember("Moor twice.", "--user"))
    product.sql("UPDATE notes SET state = 'active', data = json_set(data, '$.state', 'active')")
    assert len(product.json("check", "--repair")["repaired"]) == 1
    assert product.states() == ["retired"]


def test_query_syntax_and_japanese_in_a_prompt(product):
    product.remember("本番へ配備する前にdry-runを実行する", "--user", keywords="配備, dry-run")
    for text in ["don't", "src/app.py", "C++", "tide: high", 'say "hi', "NOT", ""]:
        assert (product.context("UserPromptSubmit", prompt=text), product.search(text)) == ("", [])
    for number, text in enumerate(["配備", "dry-run", "本番に配備していいですか"]):
        assert "本番へ" in product.context("UserPromptSubmit", prompt=text, session_id=f"s{number}")
        assert product.search(text)[0]["kind"] == "feedback"
