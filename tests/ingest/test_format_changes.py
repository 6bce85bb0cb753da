"""`run` and `doctor` say when a client's sessions or prompts stop arriving, and are silent otherwise."""

import json
import os

import pytest

from tests.clients.test_opencode_2 import add, database

START = 1_772_355_600


def rollout(product, number, *kinds, suffix=".jsonl", line_type="event_msg", header="session_meta"):
    """A Codex session, a day after the one before, with an item of each kind."""
    lines = [{"type": header, "payload": {"id": f"t{number}", "cwd": "/work/ferry"}}]
    for kind in kinds:
        item = {"type": kind, "id": f"{kind}{number}", "content": [{"type": "text", "text": f"Pier {number}"}]}
        lines.append({"type": line_type, "payload": {"type": "item_completed", "turn_id": str(number), "item": item}})
    stamped = [{"timestamp": f"2026-03-{number + 1:02}T09:00:00Z", **line} for line in lines]
    path = product.write(f".codex/sessions/rollout-{number}{suffix}", stamped)
    os.utime(path, (START + number * 86_400,) * 2)


def alarms(product):
    """What `doctor` says, which must be what `run` says."""
    said = [warning for warning in product.json("run")["warnings"] if "changed its format" in warning]
    checks = json.loads(product.call("doctor", "--json").stdout)["checks"]
    assert [c["message"] for c in checks if c["check"].endswith(" format") and c["status"] == "problem"] == said
    return said


@pytest.mark.parametrize(
    "change", [{"suffix": ".jsonl.gz"}, {"line_type": "entry"}, {"line_type": "entry", "header": "opening"}]
)
def test_sessions_that_can_no_longer_be_read(product, change):
    rollout(product, 0, "UserMessage", "AgentMessage")
    for number in (1, 2):
        rollout(product, number, "UserMessage", "AgentMessage", **change)
    assert alarms(product) == []
    rollout(product, 3, "UserMessage", "AgentMessage", **change)
    (alarm,) = alarms(product)
    assert "sessions of Codex cannot be read" in alarm and alarm in product.ok("run").stderr
    rollout(product, 4, "UserMessage", "AgentMessage")
    assert alarms(product) == []


def test_prompts_that_no_longer_arrive(product):
    rollout(product, 0, "UserMessage", "AgentMessage")
    for number in range(1, 5):
        rollout(product, number, "HumanTurn", "AgentMessage")
    assert alarms(product) == []
    rollout(product, 5, "HumanTurn", "AgentMessage")
    (alarm,) = alarms(product)
    assert "sessions of Codex have replies and no prompts" in alarm
    rollout(product, 6, "UserMessage", "AgentMessage")
    assert alarms(product) == []


def test_sessions_in_which_nothing_was_said_and_a_clients_side_files_raise_no_alarm(product):
    for number in range(5):
        rollout(product, number)
        for name in (f"memory/{number}.md", f"s/tool-results/{number}.json", f"s/subagents/{number}.meta.json"):
            product.write(f".claude/projects/-work-ferry/{name}", "{}")
    assert alarms(product) == []


def test_a_database_with_unknown_tables_or_messages(product):
    with database(product) as db:
        db.execute("CREATE TABLE conversation(id)")
    assert "sessions of OpenCode cannot be read" in alarms(product)[0]
    add(product, ("user", {"text": "Add a timetable"}))
    assert alarms(product) == []
    add(product, ("human", {"text": "Print it"}), ("robot", {"text": "Done"}), session="later")
    assert len(alarms(product)) == 1
    with database(product) as db:
        db.execute("INSERT INTO conversation VALUES (1)")
    assert len(alarms(product)) == 1
