import json

import pytest

from tests.builders import FIXED_TEST, bash, claude, codex, jsonl, prompt, rejected, reply, tool
from tests.product import FIXTURES, REAL, needs_real_sessions

CLIENTS = FIXTURES / "clients"
HEADLESS_PROMPTS = [
    "The cart total is wrong. Fix it and commit.",
    "No, don't use npm here, always use pnpm",
    "違います。コミットメッセージは必ず日本語で書いてください。",
    "let's go with NATS instead of Redis because we need at-least-once delivery",
    "In this fork, what about Kafka?",
]


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, **({"content": content} if content else {})}


def attached(text):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}}


@pytest.mark.parametrize("recording", ["claude-headless", "codex-headless", "codex-direct-tools"])
def test_recordings_count_forks_resumes_and_subagents_once(product, recording):
    report = product.run(CLIENTS / recording)
    assert product.prompts() == HEADLESS_PROMPTS
    assert product.sql("SELECT DISTINCT origin FROM observations WHERE kind = 'prompt'") == [("headless",)]
    assert (report["bad_lines"], report["unknown_types"], report["refused"]) == ([], {}, [])
    titles = sorted(note["title"] for note in product.notes("session"))
    assert titles == ["In this fork, what about Kafka?", "The cart total is wrong"]
    assert "cart.py" in product.only("fix").read_text()
    assert product.sql("SELECT count(*) FROM observations WHERE tool LIKE '%pytest -q%'") == [(2,)]
    assert product.holders_of("FAKE-not-a-real-secret") == []


def test_a_claude_fork_that_is_read_first_hands_its_history_back(product, other):
    fork, parent = sorted((CLIENTS / "claude-headless").glob("*.jsonl"))
    for home, order in ((product, (fork, parent)), (other, (parent, fork))):
        for path in order:
            home.run(path)
    assert product.files() == other.files()


def test_interactive_claude_prompts(product):
    product.run(CLIENTS / "claude-interactive")
    assert product.sql("SELECT text, origin FROM observations WHERE kind = 'prompt' AND origin != 'typed'") == [
        ("No, don't use npm here, always use pnpm", "rejection"),
        ("Write a long essay", "rewound"),  # Esc before any reply
        ("Also, never cache prices", "queued"),
    ]
    assert len(product.prompts()) == 10


def test_interactive_codex_prompts(product):
    product.run(CLIENTS / "codex-interactive")
    assert product.prompts().count("Also, never cache prices") == 1
    assert not [text for text in product.prompts() if "<" in text or "AGENTS" in text]


@pytest.mark.parametrize(
    "events",
    [
        [attached("stop")],
        [queue("enqueue", "stop"), queue("remove")],
        [queue("enqueue", "stop"), queue("dequeue"), prompt("stop")],
        [queue("enqueue", "stop"), queue("remove"), reply("Working."), attached("stop")],
        [queue("enqueue", "stop"), attached("stop"), queue("remove")],
        [
            queue("enqueue", "<task-notification>x</task-notification>"),
            queue("enqueue", "stop"),
            *[queue("remove")] * 2,
        ],
        [queue("enqueue", "withdrawn"), queue("popAll"), prompt("stop")],
        [rejected("rm -r build", "stop")],
    ],
)
def test_a_message_typed_during_a_turn_counts_once(product, events):
    product.run(claude([prompt("go"), *events, prompt("then")]))
    assert product.prompts() == ["go", "stop", "then"]


def test_machine_text_is_no_prompt(product):
    machine = [
        "<task-notification>deploy failed</task-notification>\nRead the output file to retrieve the result: /tmp/x",
        "Implement the following plan:\n\n# Plan: Round fares down\n\nAlways do it.",
        "This session is being continued from a previous conversation that ran out of context.",
        "<memory-surface>Check the tide table first.</memory-surface>",
        '<teammate-message teammate_id="a">never mind</teammate-message>',
        "<command-name>/model</command-name><command-args>opus</command-args>",
        "<bash-input>ls</bash-input>",
    ]
    typed = "<ide_opened_file>a.py</ide_opened_file>\nwhy is <div> here?<system-reminder>x</system-reminder>"
    hook = {"type": "attachment", "attachment": {"type": "hook_additional_context", "prompt": "injected"}}
    product.run(claude([*map(prompt, machine), hook, prompt(typed)]))
    assert product.prompts() == ["why is <div> here?"]
    assert product.notes("session")[0]["title"] == "Round fares down"


@pytest.mark.parametrize("fork_first", [False, True])
def test_a_codex_fork_that_replays_history_adds_only_what_is_new(product, fork_first):
    history = [prompt("never round fares"), bash("make"), reply("Understood.")]
    parent = codex(history, "A")
    fork = codex([*history, prompt("never round fares")], "B", "2026-03-05", forked_from_id="A")
    for lines in (fork, parent) if fork_first else (parent, fork):
        product.run(lines)
    assert product.json("status")["observations"] == {"prompt": 2, "tool": 1, "reply": 1}


def test_the_oldest_codex_format_has_only_calls_and_outputs(product):
    call = {
        "type": "function_call",
        "name": "shell",
        "call_id": "c",
        "arguments": '{"command": ["bash", "-lc", "go vet"]}',
    }
    output = json.dumps({"output": "main.go:3:1: unreachable code", "metadata": {"exit_code": 1}})
    result = {"type": "function_call_output", "call_id": "c", "output": output}
    product.run(codex([prompt("Vet it")]) + [{"type": "response_item", "payload": item} for item in (call, result)])
    assert "Still failing: `go vet` with `main.go:3:1: unreachable code`" in product.only("session").read_text()


def test_lone_surrogates_are_replaced(product):
    product.run(claude([prompt("caf\udce9"), bash("./a", "caf\udce9"), bash("./b\ud83d", "cut \ud83d")]))
    assert product.prompts() == ["caf\ufffd"]
    assert product.sql("SELECT tool ->> 'output' FROM observations WHERE tool NOT NULL") == [
        ("caf\ufffd",),
        ("cut \ufffd",),
    ]


def test_an_image_becomes_a_placeholder(product):
    image = {"type": "image", "source": {"type": "base64", "data": "QUJD" * 100_000}}
    product.run(
        claude([tool("Screenshot", [{"type": "text", "text": "pier map"}, image]), bash("./dump", "QUJD" * 900)])
    )
    assert product.holders_of("pier map\\n[image]")
    assert product.holders_of("QUJDQUJD") == []


def test_unknown_types_are_counted_and_do_not_hide_the_format(product):
    report = product.run(
        [{"type": "tide-marker"}, *claude([prompt("Moor the boat")])], claude([{"type": "mode"}], "c2")
    )
    assert product.prompts() == ["Moor the boat"]
    assert report["unknown_types"] == {"tide-marker": 1}
    assert "no turns were found" in report["warnings"][0]


def test_an_oversize_line_is_counted_and_the_turns_around_it_are_kept(product):
    first, huge, second = claude([prompt("before"), prompt("x" * 20_000_000), prompt("after")])
    report = product.run(product.write("t.jsonl", jsonl([first, huge, second]) + '{"type": "mode"}\n' * 200_000))
    assert product.prompts() == ["before", "after"]
    assert [(bad["line"], "over the limit" in bad["cause"]) for bad in report["bad_lines"]] == [(2, True)]


def test_an_unfinished_last_line_waits(product):
    text = jsonl(claude([prompt("Count the boats"), reply("There are three boats.")]))
    path = product.write("t.jsonl", text[:-30])
    assert product.run(path)["bad_lines"] == []
    path.write_text(text)
    assert product.run(path)["observations"] == {"reply": 1}
    assert product.run(path)["files_read"] == 0


def test_a_grown_file_is_read_from_where_it_was_left(product):
    lines = claude([prompt("one"), prompt("two")])
    path = product.write("t.jsonl", jsonl(lines[:1]) + "{bad\n")
    assert product.run(path)["bad_line_count"] == 1
    path.write_text(path.read_text() + jsonl(lines[1:]) + "{worse\n")
    assert [bad["line"] for bad in product.run(path)["bad_lines"]] == [4]


@pytest.mark.parametrize("build", [claude, codex])
def test_a_rewritten_file_is_noticed(product, build):
    path = product.write("t.jsonl", build([prompt("one"), prompt("two"), prompt("end")]))
    product.run(path)
    path.write_text(jsonl(build([prompt("one"), prompt("six"), prompt("end"), prompt("new")])))
    product.run(path)
    assert product.prompts() == ["one", "two", "six", "end", "new"]


def test_with_no_path_the_clients_folders_are_read(product):
    product.write(".claude/projects/-home-dev-shop/a.jsonl", claude([prompt("from claude")]))
    product.write(".codex/sessions/2026/03/02/rollout.jsonl", codex([prompt("from codex")], day="2026-03-02"))
    product.ok("run")
    assert product.prompts() == ["from claude", "from codex"]


def test_a_named_path_that_is_missing_or_foreign_is_an_error_and_the_rest_lands(product):
    foreign, good = product.write("in/notes.txt", "hello\n"), product.write("in/good.jsonl", claude(FIXED_TEST))
    for _ in range(2):
        done = product.call("run", "absent.jsonl", foreign, good)
        assert done.returncode == 1
        assert "absent.jsonl: no such file or folder" in done.stderr
        assert "notes.txt: not a spool file, nor a Claude Code or Codex transcript" in done.stderr
    assert product.json("status")["sessions"] == 1
    assert product.run(foreign.parent)["foreign_files"] == [str(foreign)]


@pytest.mark.slow
def test_workers_give_the_result_of_one_core(product, other):
    launcher = product.write(
        "many_cores.py",
        "from consolidator import workers\n"
        "from consolidator.app import run\n"
        "run.BYTES_WORTH_WORKERS, workers.available_cores = 0, lambda: 2\n"
        "if __name__ == '__main__':\n"
        "    import consolidator.cli.main as cli; cli.main()\n",
    )
    product.ok("run", CLIENTS, launcher=[launcher])
    other.run(CLIENTS)
    assert product.files() == other.files()


@needs_real_sessions
def test_real_sessions(product):
    report = product.run(REAL / "transcripts")
    assert (report["bad_lines"], report["refused"], report["warnings"]) == ([], [], [])
    assert abs(report["observations"]["prompt"] - 474) <= 474 * 0.05
    pages = [text for name, text in product.files().items() if "/sessions/" in name]
    assert len(pages) == 40
    assert max(text.count("\n") for text in pages) <= 75
    product.ok("check")


@pytest.mark.parametrize("parent_goes_on", [False, True])
def test_an_unmarked_fork_that_is_read_first(product, parent_goes_on):
    parent = claude([prompt("Plan the zanzibar merger"), reply("Planned."), prompt("Go on")], "parent")
    fork = [{**line, "sessionId": "fork"} for line in parent[:2]] + claude([prompt("Try again")], "fork", "2026-03-02")
    product.run(fork, parent if parent_goes_on else parent[:2])
    assert product.prompts().count("Plan the zanzibar merger") == 1
    assert len(product.notes("session")) == 2
    product.ok("forget", "--session", "parent")
    assert product.holders_of("zanzibar", history=False) == []
