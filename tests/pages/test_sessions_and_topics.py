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
