import json

import pytest

from tests.builders import prompt, reply, tool
from tests.extract.test_facts import facts

LETTERED = """There are two ways to keep the bookings.

**Option A: One table for each pier**
Queries stay small.

**Option B: A single partitioned table** — reports need no unions

I'd recommend option B. Which do you prefer?"""
NUMBERED = "1. **Memcached** shared between hosts\n2. **Local LRU** simple\n\nWhich one?"
PARTITIONED = "A single partitioned table"


def decisions(*events):
    return facts(prompt("Look at the bookings"), *events).decisions


@pytest.mark.parametrize(
    "said", ["B", "b)", "yes, Option B", "let's do B then", "I like option B.", "B案でお願いします", "yes"]
)
def test_an_answer_takes_its_title_and_alternatives_from_the_agents_list(said):
    (decision,) = decisions(reply(LETTERED), prompt(said))
    assert (decision.title, decision.quote, decision.reason) == (PARTITIONED, said, "")
    assert (decision.agent_reason, decision.alternatives) == ("reports need no unions", ["One table for each pier"])


@pytest.mark.parametrize(
    ("offered", "said", "title"),
    [
        (NUMBERED, "2", "Local LRU instead of Memcached"),
        (NUMBERED, "2, but capped at 500 rows", "Local LRU, but capped at 500 rows"),
        ("Shall I (a) poll the harbour feed or (b) subscribe to the webhooks?", "do b", "Subscribe to the webhooks"),
        ("- 案A: 画像はS3に置く\n- 案B: 画像はDBに置く\n\nどちらにしますか？", "Aで。", "画像はS3に置く"),
        (
            "I recommend Postgres instead of MySQL for the ledger. Shall I go on?",
            "yes",
            "Postgres instead of MySQL for the ledger",
        ),
    ],
)
def test_titles_name_the_choice(offered, said, title):
    assert [decision.title for decision in decisions(reply(offered), prompt(said))] == [title]


def test_an_option_can_be_taken_after_a_question_about_it():
    events = [reply(LETTERED), prompt("How big would it get?"), reply("About 2 GB."), prompt("ok, go with option B")]
    assert [decision.title for decision in decisions(*events)] == [PARTITIONED]


@pytest.mark.parametrize(
    ("offered", "said"),
    [
        (LETTERED, "What would option B cost?"),
        (LETTERED, "I don't like option B"),
        (LETTERED, "Option A is too slow"),
        (LETTERED, "maybe we should go with option B, I wonder"),
        (LETTERED, "yes, commit it"),
        (LETTERED, "```\nlet's go with option B\n```"),
        (NUMBERED, "yes"),
        (NUMBERED, "1 and 2"),
        (NUMBERED, "1. why is it shared\n2. how simple"),
        ("Done.", "Let's go with option B"),
        ("All green. Want me to commit and push?", "yes"),
        ("1. **Open a pull request**\n2. **Keep the branch**\n\nWhich one?", "1"),
        ("Done.", "A fare links to decision:rounding in the audit view"),
        ("Done.", 'Classify "we will go with weekly passes" as a purchase'),
    ],
)
def test_these_settle_nothing(offered, said):
    assert decisions(reply(offered), prompt(said)) == []


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("leftpad crashes on emoji, so we are not using it", "leftpad crashes on emoji"),
        ("axiosのバグを踏んだから使わない", "axiosのバグを踏んだから"),
    ],
)
def test_dropping_a_library_is_a_decision_with_its_reason(said, reason):
    assert [decision.reason for decision in decisions(prompt(said))] == [reason]


QUEUE = "Which job queue should we use?"
OPTIONS = [{"label": "RabbitMQ (Recommended)", "description": "Durable"}, {"label": "SQS", "description": "Managed"}]


def asked(answer, name="AskUserQuestion", question=QUEUE):
    output = answer if answer.startswith("{") else f'User has answered your questions: "{question}"="{answer}". Go on.'
    key = {"id": "queue"} if name == "request_user_input" else {}
    return tool(name, output, questions=[{**key, "question": question, "options": OPTIONS}])


@pytest.mark.parametrize(
    "event",
    [
        asked("RabbitMQ (Recommended)"),
        asked("RabbitMQ (Recommended)", "question"),
        asked(json.dumps({"answers": {"queue": {"answers": ["RabbitMQ (Recommended)"]}}}), "request_user_input"),
        asked(json.dumps({"answers": {"0": "RabbitMQ (Recommended)"}}), "ask_user"),
    ],
)
def test_a_pick_from_a_menu_in_each_client(event):
    (decision,) = decisions(event)
    assert (decision.title, decision.question) == ("Job queue: RabbitMQ", QUEUE)
    assert (decision.agent_reason, decision.alternatives) == ("Durable", ["SQS"])


@pytest.mark.parametrize(
    "event",
    [
        asked("anything but SQS"),
        asked("SQS, if it is cheap"),
        asked("SQS", "WebFetch"),
        asked("SQS", question="What should we work on next?"),
        asked('{"answers": ['),
        tool("AskUserQuestion", "ok", questions=[None, {"question": 3, "options": "many"}]),
    ],
)
def test_a_menu_without_a_pick_about_the_project(event):
    assert decisions(event) == []


QUEUES = "**Option A: Kafka** durable\n**Option B: Pulsar** many tenants\nWhich one?"


@pytest.mark.parametrize(
    ("offered", "said"),
    [
        *((QUEUES, said) for said in ("the second one", "I'd take the latter", "Pulsar please", "I like B")),
        *((QUEUES, said) for said in ("後者で", "Pulsarでお願いします", "Ｂでいきましょう", "2番目にします")),
        *(("1. **Kafka** durable\n2. **Pulsar** newer\nWhich one?", said) for said in ("#2", "number 2", "２番で")),
        ("| | Broker | Note |\n|---|---|---|\n| A | Kafka | durable |\n| B | Pulsar | newer |\n\nWhich one?", "B"),
        ("Option A: Kafka. Option B: Pulsar. Which one?", "Option B"),
        ("We could use (a) Kafka or (b) Pulsar. Which one?", "b"),
        ("Should we use Kafka or Pulsar?", "Pulsar"),
        ("KafkaとPulsarのどちらにしますか？", "Pulsarで"),
    ],
)
def test_an_option_is_taken_by_name_or_place_however_it_was_offered(offered, said):
    (decision,) = decisions(reply(offered), prompt(said))
    assert (decision.title, decision.quote) == ("Pulsar instead of Kafka", said)


@pytest.mark.parametrize(
    ("offered", "said"),
    [
        (QUEUES, "Pulsar?"),
        (QUEUES, "not Pulsar"),
        (QUEUES, "Pulsar is new to me"),
        (QUEUES, "the third one"),
        ("Should I continue or stop?", "stop"),
        ("Should I open a PR or push?", "push"),
        ("I changed:\n1. **Kafka** settings\n2. **Pulsar** settings", "Pulsar"),
    ],
)
def test_naming_an_option_is_not_always_taking_it(offered, said):
    assert decisions(reply(offered), prompt(said)) == []


@pytest.mark.parametrize(
    "said",
    [
        "axios leaked sockets on us, so we're dropping it",
        "axios keeps crashing, let's get rid of it",
        "We ran into a bug in axios, so we stopped using it",
        "axiosはメモリリークがあったのでやめる",
        "axiosはバグが多いから外そう",
    ],
)
def test_a_dropped_library_is_named_in_the_title(said):
    (decision,) = decisions(reply("Done."), prompt(said))
    assert "axios" in decision.title.lower()


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        ("Actually, scrap Kafka.", False),
        ("On second thought, let's go with NATS instead of Kafka", False),
        ("やっぱりKafkaはやめてNATSにしよう", False),
        ("Let's go with NATS instead of Kafka for the audit log", True),
        ("Actually, should we drop Kafka?", True),
        ("Actually, don't drop Kafka", True),
        ("Actually, drop Redis from the compose file", True),
    ],
)
def test_a_decision_that_is_taken_back_has_no_page(later, stands):
    first = "Let's go with Kafka instead of Redis because we need replay"
    assert (first in [one.quote for one in decisions(prompt(first), reply("Done."), prompt(later))]) == stands


def test_another_option_of_the_same_list_replaces_the_first():
    found = decisions(reply(QUEUES), prompt("A"), reply("Done."), prompt("Actually, go with option B"))
    assert [decision.title for decision in found] == ["Pulsar instead of Kafka"]
