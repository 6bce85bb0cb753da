"""A long session goes on from a checkpoint, which must never show in the result."""

from dataclasses import replace

import pytest

from consolidator.extract import resuming
from consolidator.extract.extractor import Extraction, extract_session
from consolidator.model import Session
from consolidator.observations import Observation, ToolCall
from tests.builders import CWD, DECIDED_QUEUE, FIXED_TEST, bash, claude, edit, prompt, reply, spool, tool
from tests.product import in_process

SESSION = Session("s1", "codex", CWD, CWD, CWD)
RULE = "From now on, never deploy the harbour service on a Friday."
MENU = [{"question": "Which cache?", "header": "Cache", "options": [{"label": "Redis"}, {"label": "Memcached"}]}]
EVENTFUL = [
    prompt(RULE),
    reply("You're right, I will remember that."),
    *FIXED_TEST[:4],
    prompt("go on"),
    *FIXED_TEST[4:],
    prompt("The export crashes with TypeError: cannot add Decimal and float"),
    edit("export.py", "total + 0.5", "total + Decimal('0.5')"),
    bash("pytest -q tests/test_export.py", "E   KeyError: 'berth'\n1 failed in 0.1s", 1),
    prompt("That fixed it, thanks."),
    tool("AskUserQuestion", '"Which cache?"="Redis"', questions=MENU),
    tool("TodoWrite", todos=[{"content": "Warm the cache", "status": "pending"}]),
    *DECIDED_QUEUE,
]
LONG = [*EVENTFUL, *[bash("ls")] * resuming.LEAST_EVENTS, reply("That is all of them."), prompt("Now sort the fares.")]
ONE_MORE = [reply("The fares are sorted."), prompt("Use SQLite instead of Redis, because it needs no server.")]


def observations():
    return [
        Observation(
            "s1", e["kind"], e["time"], CWD, e.get("text", ""), tool=ToolCall(**e["tool"]) if "tool" in e else None
        )
        for e in spool(EVENTFUL)
    ]


def checkpoints(product):
    return product.sql("SELECT through, state FROM checkpoints")


def test_going_on_from_any_event_gives_the_facts_of_one_pass(monkeypatch):
    monkeypatch.setattr(resuming, "LEAST_EVENTS", 1)
    whole = extract_session(SESSION, observations())
    assert len(whole.fixes) == 2 and len(whole.decisions) == 2 and whole.corrections and whole.todos
    for place in range(1, len(EVENTFUL)):
        _, checkpoint = resuming.extract_from(Extraction.of(SESSION), observations(), observations()[place].time)
        facts, _ = resuming.extract_from(resuming.restore(checkpoint, SESSION), observations()[place:], "")
        assert facts == whole


def test_a_checkpoint_is_not_used_after_an_upgrade_a_move_or_damage(monkeypatch):
    monkeypatch.setattr(resuming, "LEAST_EVENTS", 1)
    _, checkpoint = resuming.extract_from(Extraction.of(SESSION), observations(), observations()[-1].time)
    assert resuming.restore(checkpoint, SESSION)
    assert not resuming.restore(checkpoint, replace(SESSION, root="/home/dev"))
    assert not resuming.restore(checkpoint._replace(state=checkpoint.state[:-9]), SESSION)
    assert not resuming.restore(checkpoint._replace(state=checkpoint.state.replace(b"cart.py", b"curt.py")), SESSION)
    monkeypatch.setattr(resuming, "_program", lambda: "another release")
    assert not resuming.restore(checkpoint, SESSION)


def test_the_next_turn_goes_on_from_the_checkpoint(product):
    product.run(product.write("long.jsonl", claude(LONG)))
    ((through, _),) = checkpoints(product)
    with in_process(product) as store:
        marked = resuming.restore(store.checkpoints.of("c1"), store.sessions.get("c1"))
        marked.context["title"] = "Known only to the checkpoint"
        store.checkpoints.save("c1", resuming.checkpoint_of(marked, through))
    product.run(product.write("long.jsonl", claude(LONG + ONE_MORE)))
    assert product.notes("session")[0]["title"] == "Known only to the checkpoint"
    assert checkpoints(product)[0][0] > through


def with_a_rewind(lines):
    """The last prompt takes the place of the first."""
    for number, line in enumerate(lines):
        line["parentUuid"] = f"before-{number}"
    return [*lines, lines[-1] | {"uuid": "again", "parentUuid": "before-0"}]


def with_a_late_arrival(lines):
    late = claude([edit("late.py")], session="subagent")
    return [*lines, *(line | {"sessionId": "c1", "isSidechain": True} for line in late)]


@pytest.mark.slow
@pytest.mark.parametrize("change", [list, with_a_rewind, with_a_late_arrival])
def test_a_long_session_read_in_pieces_gives_the_pages_of_one_read_whole(product, other, change):
    lines = change(claude(LONG + ONE_MORE))
    product.run(product.write("long.jsonl", lines[: len(claude(LONG))]))
    assert checkpoints(product)
    product.run(product.write("long.jsonl", lines))
    other.run(other.write("long.jsonl", lines))
    assert product.sql("SELECT * FROM facts ORDER BY 3, 4") == other.sql("SELECT * FROM facts ORDER BY 3, 4")
    if change is not with_a_rewind:  # which leaves an empty index behind
        assert product.files() == other.files()


def test_a_value_that_only_the_branch_holds_leaves_the_checkpoint(product):
    value = "quince-7-marmalade"
    product.run([line | {"gitBranch": f"try/{value}"} for line in claude(LONG)])
    assert value.encode() in checkpoints(product)[0][1]
    product.ok("forget", "--text", "--history", "--yes", keys=value)
    assert product.holders_of(value) == []


def test_forgetting_reaches_the_checkpoint(product):
    value = "quince-7-marmalade"
    product.run(claude([prompt(f"The gate opens with {value}."), *LONG], session="long-session"))
    assert value.encode() in checkpoints(product)[0][1]
    product.ok("forget", "--text", "--history", "--yes", keys=value)
    assert checkpoints(product) and product.holders_of(value) == []
    product.ok("forget", "--session", "long-session")
    assert checkpoints(product) == []
