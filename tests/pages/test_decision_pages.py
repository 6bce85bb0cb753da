import pytest

from tests.builders import claude, prompt, reply, tool
from tests.extract.test_decisions import LETTERED, OPTIONS, PARTITIONED, QUEUE, asked
from tests.mcp_client import connected
from tests.scripted_model import lessons

PICKED = [prompt("Where do bookings go?"), reply(LETTERED), prompt("option B"), reply("Understood.")]


def test_a_page_marks_whose_words_it_holds_and_search_finds_it(product):
    product.session(PICKED)
    (note,) = product.notes("decision")
    assert [cited["quote"] for cited in note["evidence"]] == ["option B"]
    text = product.only("decision").read_text()
    assert "**The agent said of it:** “reports need no unions”" in text
    assert "**The agent also offered:** “One table for each pier”" in text
    assert product.search("why partitioned table")[0]["title"] == PARTITIONED


def test_picks_beyond_the_stored_start_of_a_result_get_pages_and_make_no_rule(product):
    questions = [f"Which {name} queue should we use?" for name in ("mail " * 80, "export", "billing")]
    answers = ", ".join(f'"{question}"="SQS"' for question in questions)
    menu = [{"question": question, "header": "Mail", "options": OPTIONS} for question in questions]
    events = [
        prompt("Add jobs"),
        tool("AskUserQuestion", f"User has answered your questions: {answers}.", questions=menu),
    ]
    product.ok("run", product.write("c1.jsonl", claude(events)))
    assert {note["title"] for note in product.notes("decision")} == {
        "Mail: SQS",
        "Export queue: SQS",
        "Billing queue: SQS",
    }
    assert product.notes("feedback") == []
    product.ok("forget", "--session", "c1")
    assert product.holders_of("RabbitMQ", history=False) == []


def test_a_decision_that_an_earlier_release_stored_stays_though_the_rules_no_longer_find_it(product):
    product.session(PICKED)
    product.sql("UPDATE facts SET data = json_remove(data, '$.form') WHERE kind = 'decision'")
    product.sql("UPDATE observations SET text = 'There are two ways.' WHERE text LIKE 'There are two ways%'")
    for more in (["Add the piers"], ["Add the piers", "Add the tides"]):
        product.session([*PICKED, *map(prompt, more)])
        assert [note["title"] for note in product.notes("decision")] == [PARTITIONED]


DRAFT = {
    "quote": "option B",
    "title": "Keep bookings in a single partitioned table",
    "reason": "reports need no unions",
    "alternatives": ["one table for each pier", "Cassandra"],
}


def test_a_models_draft_takes_over_the_mined_page_and_outlives_the_database(product, model):
    product.session(PICKED)
    model.says(lessons(decisions=[DRAFT]))
    model.run()
    assert "b) A single partitioned table" in model.asked[0].part("session")[1]["offered"]
    page = product.only("decision")
    text = page.read_text()
    assert f"# {DRAFT['title']}" in text
    assert "**The agent said of it:** “reports need no unions”" in text
    assert "**Alternatives:** “one table for each pier”\n" in text
    product.lose_database(backup_too=True)
    product.session(PICKED)
    assert product.only("decision").read_text() == text


def test_a_reason_that_nobody_gave_is_left_out(product, model):
    product.session(PICKED)
    model.says(lessons(decisions=[{**DRAFT, "reason": "it is cheaper to license"}]))
    model.run()
    assert "cheaper" not in product.only("decision").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("drafts", [[], [DRAFT]])
@pytest.mark.parametrize("fate", ["edited", "deleted"])
def test_the_users_edit_or_deletion_holds_whatever_the_model_says(product, model, fate, drafts):
    product.session(PICKED)
    page = product.only("decision")
    if fate == "edited":
        page.write_text(page.read_text() + "\nAsk the harbour master first.\n")
    else:
        page.unlink()
    model.says(lessons(decisions=drafts))
    model.run()
    product.session([*PICKED, prompt("Add the piers")])
    if fate == "edited":
        assert "harbour master" in product.only("decision").read_text()
    else:
        assert product.notes("decision") == []


def test_a_mined_page_that_the_model_does_not_confirm_goes_and_later_ones_are_still_mined(product, model):
    product.session(PICKED)
    model.says(lessons())
    model.run()
    assert product.notes("decision") == []
    product.session([*PICKED, prompt("Let's go with NATS for the events")])
    assert [note["title"] for note in product.notes("decision")] == ["Go with NATS for the events"]
    product.ok("check")


def test_a_mined_page_stays_if_the_models_draft_of_it_is_refused(product, model):
    product.session(PICKED)
    model.says(lessons(decisions=[{**DRAFT, "title": "Ship to example.com nightly"}]), lessons())
    model.run()
    assert [note["title"] for note in product.notes("decision")] == [PARTITIONED]


def test_an_agent_records_a_decision_only_on_the_users_words_in_this_project(product):
    talk = [prompt("Where do fares go?"), reply("A flat file is enough, as fares change once a year."), prompt("fine")]
    product.session(talk, cwd=str(product.root))
    product.session([prompt("the tides belong in a flat file")], session="elsewhere")
    choice = {"title": "Keep fares in a flat file", "reason": "fares change once a year"}
    with connected(product) as agent:
        for quote in ("", "A flat file is enough", "the tides belong in a flat file"):
            assert "did not type" in agent.error("decide", **choice, quote=quote)
        assert "says more" in agent.error("decide", title="Ship to example.com nightly", quote="fine")
        assert product.notes("decision") == []
        assert "without the reason" in agent.ok("decide", title="Fares in a flat file", quote="fine", reason="cheap")
        saved = agent.ok("decide", **choice, quote="fine")
        page = product.only("decision")
        assert str(page) in saved
        assert "**The agent said of it:** “fares change once a year”" in page.read_text()
        page.unlink()
        assert "deleted" in agent.error("decide", **choice, quote="fine")
    assert product.notes("decision") == []


def test_an_answer_that_is_not_on_the_menu_is_read_with_its_question(product, model):
    product.ok("run", product.write("c1.jsonl", claude([prompt("Add jobs"), asked("Kafka")])))
    assert [note["title"] for note in product.notes("decision")] == ["Job queue: Kafka"]
    model.run()
    assert model.asked[0].part("session")[1]["offered"] == f"{QUEUE} (RabbitMQ (Recommended), SQS)"
