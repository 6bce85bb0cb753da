"""Copilot CLI's recordings, through its hooks and its transcripts."""

import json
import os
import time

import pytest

from tests.clients.stand_ins import CopilotCli
from tests.ingest.test_format_changes import alarms
from tests.product import FIXTURES

RECORDED = FIXTURES / "copilot-cli"
TERMINAL, HEADLESS, FORK = sorted(RECORDED.glob("*/events.jsonl"))
AUTOPILOT = "You have not yet marked the task as complete using the task_complete tool. Keep working."
RULE = "From now on, always indent with tabs"


def place(product, transcript, lines=None):
    text = "".join(transcript.read_text().splitlines(keepends=True)[:lines])
    return product.write(f".copilot/session-state/{transcript.parent.name}/events.jsonl", text)


def events(product):
    return product.sql(
        "SELECT session, kind, time, origin, text, tool FROM observations WHERE NOT hidden ORDER BY time, kind, text"
    )


def prompts(product):
    return [(text, origin) for _, kind, _, origin, text, _ in events(product) if kind == "prompt"]


def calls(product):
    return [json.loads(tool) for *_, tool in events(product) if tool]


def session(product, *records, name="live"):
    start = ("session.start", {"sessionId": name, "context": {"cwd": str(product.root / "shop")}})
    lines = [
        {"type": kind, "data": data, "id": f"{name}{n}", "parentId": None, "timestamp": f"2026-03-01T09:00:{n:02}Z"}
        for n, (kind, data) in enumerate([start, *records])
    ]
    return product.write(f".copilot/session-state/{name}/events.jsonl", lines)


def test_a_headless_session_keeps_its_results_and_its_subagents_calls(product):
    place(product, HEADLESS)
    report = product.json("run")
    assert (report["unknown_types"], report["bad_lines"]) == ({}, [])
    assert prompts(product) == [("Do all", "headless")]
    assert [(call["name"], call["status"], call["exit_code"]) for call in calls(product)[:7]] == [
        ("Bash", "done", 0),
        ("Bash", "error", 3),
        ("Bash", "rejected", None),
        ("Write", "done", None),
        ("Edit", "done", None),
        ("Edit", "error", None),
        ("Read", "done", None),
    ]
    assert calls(product)[1]["output"] == "bad"
    assert calls(product)[8]["input"]["run_in_background"]
    assert product.sql("SELECT tool ->> '$.input.command' FROM observations WHERE origin = 'subagent'") == [
        ("echo sub",)
    ]
    assert product.holders_of("CTX-") + product.holders_of("Additional guidance") == []


def test_a_fork_repeats_nothing_and_a_slash_command_is_stored_as_it_was_typed(product):
    product.run(FORK, TERMINAL)
    said = ["Hello", "Install it", "Install it", "/sk2 with words", "Review: be strict", "a thing"]
    assert prompts(product)[:6] == [(text, "typed") for text in said]
    assert {row[0] for row in events(product)} == {TERMINAL.parent.name}
    assert [call["status"] for call in calls(product)] == ["error", "rejected"]


def test_reading_in_pieces_equals_reading_whole(product, tmp_path_factory):
    whole = product.copy_to(tmp_path_factory.mktemp("whole"))
    whole.run(HEADLESS)
    kinds = [json.loads(line)["type"] for line in HEADLESS.read_text().splitlines()]
    for lines in (kinds.index("user.message") + 1, kinds.index("tool.execution_start") + 1, None):
        place(product, HEADLESS, lines)
        product.ok("run")
    assert events(product) == events(whole)


def test_hooks_and_transcript_are_one_session_and_claude_codes_hooks_stay_silent(product):
    for line in (RECORDED / "hooks.jsonl").read_text().splitlines():
        record = json.loads(line)
        variables = {"CONSOLIDATOR_HOOK_EVENT": record["event"], "COPILOT_PROJECT_DIR": "/home/dev/shop"}
        product.whole_answer(json.dumps(record["payload"]).encode(), record["settings"], **variables)
    product.ok("run")
    assert product.sql("SELECT id, agent FROM sessions") == [(HEADLESS.parent.name, "copilot-cli")]
    assert (prompts(product), len(calls(product))) == ([("Do all", "headless")], 11)

    place(product, HEADLESS)
    product.ok("run")
    assert prompts(product) == [("Do all", "headless")]
    assert product.sql("SELECT DISTINCT kind FROM observations WHERE spooled AND NOT hidden ORDER BY 1") == [
        ("end",),
        ("start",),
    ]
    assert product.hook_errors() == ""


def test_what_the_hook_took_for_typed_is_corrected_by_the_transcript(product):
    agent, scheduled, expanded, reason = CopilotCli(product), f"{RULE}.", f"{RULE}, says the plugin", f"{RULE}!"
    for text in (scheduled, expanded, reason, AUTOPILOT):
        agent.say(text)

    def seen(prompt):
        return "hook.start", {"hookType": "userPromptSubmitted", "input": {"prompt": prompt}}

    session(
        product,
        seen(scheduled),
        ("user.message", {"content": "", "source": "schedule-1"}),
        seen(expanded),
        ("user.message", {"content": "/tidy"}),
        ("hook.end", {"hookType": "agentStop", "output": {"decision": "block", "reason": reason}}),
        seen(reason),
        ("user.message", {"content": reason}),
        seen(AUTOPILOT),
        ("user.message", {"content": RULE, "isAutopilotContinuation": True}),
    )
    product.ok("run")
    assert prompts(product) == [(scheduled, "headless"), ("/tidy", "typed"), (reason, "headless")]
    assert "active" not in product.states()


def test_words_typed_on_a_rejection_count_and_its_credentials_are_not_stored(product):
    denial = {"kind": "denied-interactively-by-user", "feedback": "No, use pnpm"}
    token_file = {"path": str(product.root / ".copilot/config.json")}
    session(
        product,
        ("tool.execution_start", {"toolCallId": "a", "toolName": "bash", "arguments": {"command": "npm i"}}),
        ("permission.completed", {"toolCallId": "a", "result": denial}),
        ("tool.execution_complete", {"toolCallId": "a", "success": False, "error": {"message": "No, use pnpm"}}),
        ("tool.execution_start", {"toolCallId": "b", "toolName": "view", "arguments": token_file}),
        ("tool.execution_complete", {"toolCallId": "b", "success": True, "result": {"content": "quayside"}}),
    )
    product.ok("run")
    assert prompts(product) == [("No, use pnpm", "rejection")]
    assert [call["status"] for call in calls(product)] == ["rejected", "done"]
    assert product.holders_of("quayside") == []


def test_a_patch_is_checked_before_it_is_applied(product, start):
    product.ok("enforce", product.remember("Moor twice.", "--user"), "--forbid-text", "as any", "--yes")
    patch = "*** Begin Patch\n*** Add File: cart.ts\n+total as any\n*** End Patch\n"
    assert "`as any`" in start("copilot-cli").before("apply_patch", patch, "call")


def test_a_new_format_is_reported_and_the_files_beside_a_transcript_are_not(product):
    two_days_ago = time.time() - 2 * 24 * 3600
    os.utime(place(product, HEADLESS), (two_days_ago, two_days_ago))
    for name in "abc":
        product.write(f".copilot/session-state/{name}/workspace.yaml", "id: a\n")
        product.write(f".copilot/session-state/{name}/files/chart.svg", "<svg/>")
    assert alarms(product) == []
    for name in "abc":
        session(product, ("turn.user", {"words": "Hello"}), name=name)
    (message,) = alarms(product)
    assert "sessions of Copilot CLI cannot be read" in message


def test_what_is_read_from_or_typed_into_a_running_command_is_not_stored(product):
    session(
        product,
        ("tool.execution_start", {"toolCallId": "a", "toolName": "write_bash", "arguments": {"input": "quayside"}}),
        ("tool.execution_start", {"toolCallId": "b", "toolName": "read_bash", "arguments": {"shellId": "1"}}),
        ("tool.execution_complete", {"toolCallId": "b", "success": True, "result": {"content": "HARBOUR=quayside"}}),
    )
    product.ok("run")
    assert len(calls(product)) == 2 and product.holders_of("quayside") == []


@pytest.mark.parametrize("spelled", [str, json.dumps])
def test_a_session_that_lost_its_first_line_stays_excluded(product, spelled):
    product.configure('exclude_projects = ["~/shop"]')
    transcript = session(product, ("user.message", {"content": "Moor at the quayside"}))
    transcript.write_bytes(transcript.read_bytes()[30:])
    transcript.with_name("workspace.yaml").write_text(f"id: live\ncwd: {spelled(str(product.root / 'shop'))}\n")
    product.ok("run")
    assert product.holders_of("quayside") == []
