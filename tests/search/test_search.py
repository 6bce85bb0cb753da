import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidator.search.ranking import search
from tests.builders import DECIDED_QUEUE, FIXED_TEST, edit, prompt, reply, spool
from tests.product import Product, in_process

JAPANESE = "本番へ配備する前にdry-runを実行する"


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("search").resolve())
    chatter = [event for n in range(30) for event in (prompt(f"Tidy module number {n}"), reply("Tidied."))]
    product.run(
        spool(FIXED_TEST, "fix"),
        spool(DECIDED_QUEUE, "queue"),
        spool([prompt(JAPANESE), reply("りんごの箱は母港に置きます")], "ja"),
        spool([*chatter[:30], reply("The lighthouse keeper wrote it in C++."), *chatter[30:]], "long"),
        spool([prompt("Paint the lighthouse")], "elsewhere", cwd="/home/dev/coast"),
    )
    return product


@pytest.mark.parametrize(
    "query",
    ["配備", "dry-run", "本番に配備していいですか", "港", "箱", "りんご", "ｄｒｙ－ｒｕｎ", "りんごはどこですか"],
)
def test_japanese(stocked, query):
    assert stocked.search(query)[0]["session"] == "ja"


@pytest.mark.parametrize("query", ["don't", "src/app.py", "tide: high", 'say "hi', "NOT", "", "*", "a AND (", "-x"])
def test_any_text_is_a_query(stocked, query):
    done = stocked.call("search", "--all-projects", "--json", "--", query)
    assert (done.returncode, done.stderr) == (0, "")


def test_any_text_at_all_is_a_query(stocked):
    with in_process(stocked) as store:

        @given(st.text(st.characters(exclude_categories=())) | st.text('"*^:(){}-+ ANDORT港の_\0'))
        def check(query):
            assert len(search(store, query, None, 3)) <= 3

        check()


def test_a_session_is_found_by_what_was_said_although_its_page_omits_it(stocked):
    best = stocked.search("who was the lighthouse keeper?")[0]
    assert (best["session"], best["snippet"]) == ("long", "The lighthouse keeper wrote it in C++.")
    assert "keeper" not in stocked.ok("show", best["path"]).stdout
    assert [note["session"] for note in stocked.search("C++")] == ["long"]


def test_the_lesson_ranks_above_its_session(stocked):
    results = stocked.search("why did we choose NATS over Redis")
    assert results[0]["kind"] == "decision"
    assert [r["score"] for r in results] == sorted((r["score"] for r in results), reverse=True)
    assert stocked.search("ArithmeticError cannot round")[0]["kind"] == "fix"


def test_any_spelling_of_an_entity_finds_all(stocked):
    assert {"fix", "queue"} <= {note.get("session") for note in stocked.search("psql")}


def test_scope_and_limit(stocked):
    assert stocked.json("search", "lighthouse") == []
    assert "--all-projects" in stocked.ok("search", "lighthouse").stdout
    for name in ("coast", "/home/dev/coast"):
        assert {note["project"] for note in stocked.json("search", "lighthouse", "--project", name)} == {
            "/home/dev/coast"
        }
    assert len(stocked.search("lighthouse", "--limit", "1")) == 1
    assert stocked.search("submarine") == []
    assert "No project is called" in stocked.call("search", "x", "--project", "moon").stderr


def test_parts_of_names_and_files_that_the_page_has_no_room_for(product):
    product.session([prompt("Fix the getUserProfile crash"), *(edit(f"src/mod{n}_thing.py") for n in range(30))])
    for query in ("user profile", "getUser", "mod29_thing.py"):
        assert "s1" in [note.get("session") for note in product.search(query)], query


def test_a_decision_is_shown_by_its_quote_and_not_by_the_line_above_it(product):
    choice = "let's go with NATS instead of Redis for the queue because we need at-least-once delivery"
    product.session([*DECIDED_QUEUE[:2], prompt(choice), *DECIDED_QUEUE[3:]])
    (found,) = product.json("search", "--all-projects", "--kind", "decision", "queue")
    assert found["snippet"] == choice
