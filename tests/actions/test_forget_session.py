"""`forget --session` leaves none of a session's words, and takes nothing of another's."""

import pytest

from tests.actions.test_forget_text import assert_whole, holders
from tests.builders import CWD, claude, prompt, spool

LONG_RULE = "From now on always run ruff before you commit, because zeppelin got angry."
SHORT_RULE = "From now on always run ruff before you commit."


def test_an_entry_that_another_session_gave_is_reworded_and_leaves_no_trace(product):
    product.session([prompt(LONG_RULE), prompt("From now on always use quokkapm, never npm.")])
    product.session([prompt(SHORT_RULE)], session="s2", day="2026-03-02")
    for session in ("read", "waiting"):
        shown = product.context("UserPromptSubmit", prompt="run ruff, then npm install", cwd=CWD, session_id=session)
        assert "quokkapm" in shown
        if session == "read":
            product.ok("run")
    product.ok("forget", "--session", "s1")
    assert holders(product, "zeppelin", "quokkapm") == []
    (entry,) = product.notes("feedback")
    assert (entry["state"], entry["reminder"]) == ("active", "Always run ruff before you commit.")
    assert entry["reminder"] in product.files()["projects/shop/MEMORY.md"]
    assert_whole(product)
    product.ok("run")
    assert product.prompts().count("run ruff, then npm install") == 2


@pytest.mark.slow
def test_retired_and_rejected_rules_lose_its_words_and_keep_their_state(product):
    other = "From now on never edit the timetable folder"
    product.session([prompt(LONG_RULE), prompt(f"{other}, because quokka said so.")])
    product.session([prompt(SHORT_RULE), prompt(f"{other}.")], session="s2", day="2026-03-02")
    for entry in product.notes("feedback"):
        product.ok("retire" if "ruff" in entry["reminder"] else "forget", entry["path"])
    product.ok("forget", "--session", "s1")
    assert holders(product, "zeppelin", "quokka") == []
    product.session([prompt(f"{other}.")], session="s3", day="2026-03-03")
    assert product.states() == ["retired"]
    product.ok("retire", "--revive", product.only("feedback"))
    assert_whole(product)


def test_words_that_no_person_typed_do_not_take_over_an_active_entry(product):
    product.session([prompt(LONG_RULE)])
    product.session([prompt(SHORT_RULE, origin="headless")], session="s2", day="2026-03-02")
    product.ok("forget", "--session", "s1")
    assert (holders(product, "zeppelin"), "active" in product.states()) == ([], False)


def test_a_rule_that_the_user_saved_keeps_their_words(product):
    saved = product.remember("Always run ruff before you commit.", "--user", keywords="ruff, zeppelin")
    product.session([prompt(LONG_RULE)])
    product.ok("forget", "--session", "s1")
    assert (product.only("feedback"), product.notes("feedback")[0]["keywords"]) == (saved, ["ruff", "zeppelin"])
    assert holders(product, "angry") == []


def test_a_session_that_is_only_in_the_spool_or_an_unread_transcript(product):
    mixed = [*spool([prompt("Wrong paste: zeppelin")], "spooled-1"), *spool([prompt('Ask "spooled-1" too')], "s2")]
    product.write("store/spool/mixed.jsonl", mixed)
    product.write(".claude/projects/shop/a.jsonl", claude([prompt("Wrong paste: quokka")], "unread-1"))
    assert product.json("forget", "--session", "spooled")["observations"] == 1
    assert holders(product, "zeppelin") == []
    assert product.json("forget", "--session", "unread")["session"] == "unread-1"
    product.ok("run")
    assert (holders(product, "zeppelin", "quokka"), product.prompts()) == ([], ['Ask "spooled-1" too'])


def test_its_pages_go_even_when_the_database_was_lost(product):
    product.session([prompt("Let's go with Zeppelin instead of Redis for the queue.")])
    product.session([prompt("Paint the funnel")], session="s2")
    product.lose_database(backup_too=True)
    product.ok("forget", "--session", "s1")
    assert (holders(product, "zeppelin"), bool(product.search("funnel"))) == ([], True)
