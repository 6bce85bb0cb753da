from pathlib import Path

import pytest

from tests.builders import bash, edit, prompt, reply, spool
from tests.extract.test_facts import facts
from tests.pages.test_pages import broken_links

SMALL_START = [prompt("Fix the typo in the harbour guide"), edit("guide.md"), reply("The typo is fixed.")]
MAIN_WORK = [prompt("Rewrite the berth allocator for longer ferries"), *(edit(f"berth{n}.py") for n in range(8))]


@pytest.mark.parametrize(
    ("events", "title"),
    [
        ([*SMALL_START, *MAIN_WORK], "Rewrite the berth allocator for longer ferries"),
        ([*MAIN_WORK, *SMALL_START], "Rewrite the berth allocator for longer ferries"),
        ([*SMALL_START, prompt("can you make it faster too"), *MAIN_WORK[1:]], "Fix the typo in the harbour guide"),
        ([prompt("do the next one"), edit("a.py"), bash("git commit -m 'Cache tide tables'")], "Cache tide tables"),
        ([prompt("investigate [https://example.com/a/issues/7](https://example.com/a/issues/7)")], "Investigate #7"),
        ([prompt("フェリーの運賃計算を修正してください"), edit("a.py")], "フェリーの運賃計算を修正してください"),
    ],
)
def test_a_session_is_titled_by_its_main_work(events, title):
    assert facts(*events).title == title


def test_a_page_shows_the_first_the_main_and_the_last_requests_with_their_answers(product):
    questions = [event for n in range(9) for event in (prompt(f"How deep is berth {n}?"), reply(f"It has {n} metres."))]
    product.session([*SMALL_START, *questions[:6], *MAIN_WORK, *questions[6:], prompt("thanks")])
    text = product.only("session").read_text()
    for part in ("> Fix the typo", "> Rewrite the berth", "> How deep is berth 8?\n- Agent: “It has 8 metres.”"):
        assert part in text
    assert "thanks" not in text


def test_a_topic_has_a_page_only_if_something_was_said_about_it(product):
    said = ["Redis keeps the seat holds for ten minutes only.", "Redis must never evict the ticket counters."]
    chores = [prompt("Update README.md and run the Docker build for the ferry site."), edit("README.md")]
    product.run(*(spool([*chores, prompt("What of Redis?"), reply(text)], f"s{n}") for n, text in enumerate(said)))
    page = product.only("topic")
    assert page.name == "redis.md"
    assert all(f"Agent: “{text}”" in page.read_text() for text in said)


def test_a_page_that_the_user_links_to_keeps_its_name(product):
    product.run(*(spool(SMALL_START, f"s{n}", f"2026-03-0{n}") for n in (1, 2, 3)))
    first, second, third = sorted(Path(note["path"]) for note in product.notes("session"))
    (first.parents[1] / "mine.md").write_text(f"See [this](sessions/{first.name}) and [[{second.stem}]].\n")
    product.run(*(spool([*SMALL_START, *MAIN_WORK], f"s{n}", f"2026-03-0{n}") for n in (1, 2, 3)))
    assert [page.exists() for page in (first, second, third)] == [True, True, False]
    assert [note["title"][:7] for note in product.notes("session")] == ["Rewrite"] * 3
    assert broken_links(product) == []


CHATTY = prompt("I wonder why our berth allocator is so slow with longer ferries, any idea?")


@pytest.mark.parametrize(
    ("events", "title"),
    [
        ([CHATTY, edit("a.py"), bash("git commit -m 'Index berths by length'")], "Index berths by length"),
        ([prompt("Why is the tide table empty?"), edit("feed.py")], "Why is the tide table empty? (feed.py)"),
        ([prompt("Triage the harbour tickets"), reply("Done."), *MAIN_WORK[:2]], MAIN_WORK[0]["text"]),
        ([prompt("次に請求テーブルを分割して"), edit("a.py")], "請求テーブルを分割して"),
        ([prompt("why is https://example.com/a/b/actions/runs/12 failing on arm64")], "Why is CI failing on arm64"),
    ],
)
def test_a_title_names_the_work_and_not_the_talk(events, title):
    assert facts(*events).title == title


@pytest.mark.parametrize(
    ("branch", "is_used"), [("dev/ab-12-slow-berth-allocator", True), ("add-ticket-printer", False)]
)
def test_a_branch_names_a_chatty_session_only_if_it_is_about_the_same_work(branch, is_used):
    switch = bash(f"git switch {branch}", f"Switched to branch '{branch}'")
    assert (facts(CHATTY, switch, edit("a.py")).title == "Slow berth allocator") == is_used


@pytest.mark.parametrize("said", ["ok, works. great", "sorry, continue", "thanks, that is all for today", "直りました"])
def test_thanks_are_not_the_last_request(said):
    assert facts(*SMALL_START, prompt(said), reply("Bye.")).requests[-1].text == "Fix the typo in the harbour guide"


@pytest.mark.parametrize(
    ("last", "ending"),
    [([], ""), ([bash("git status")], ""), ([edit("b.py")], "unfinished"), ([bash("pytest")], "unfinished")],
)
def test_work_that_ends_in_a_commit_is_finished(last, ending):
    assert facts(*SMALL_START, prompt("commit"), bash("git commit -m 'Fix a typo'"), *last).ending == ending


def test_an_answer_that_is_set_as_a_quotation_is_kept():
    found = facts(prompt("Describe the repo in a line"), reply("> Books ferry berths offline.\n\n27 characters."))
    assert found.requests[0].report.startswith("Books ferry berths offline.")


def test_the_pieces_around_a_cut_are_not_quoted():
    answer = reply("The berths are sorted by length.\nThe longest of th\n[truncated]\nerries go to the north pier.")
    assert facts(prompt("How are berths sorted?"), answer).requests[0].report == "The berths are sorted by length."
