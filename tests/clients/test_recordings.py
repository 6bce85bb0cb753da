"""Gemini CLI's and OpenCode's recordings, through their hooks and their stored sessions."""

import itertools
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from consolidator.files.disk import stamp
from consolidator.text.prose import digest
from tests.clients.stand_ins import OpenCode
from tests.hooks.test_capture import replay
from tests.ingest.test_transcripts import CLIENTS, HEADLESS_PROMPTS
from tests.product import FIXTURES

FORK, PARENT = sorted((CLIENTS / "opencode-headless").glob("*.json"))
CHATS = CLIENTS / "gemini-headless/shop/chats"
CHAT = CHATS / "session-2026-12-25T03-47-e599796b.jsonl"
DATABASE = ".local/share/opencode/opencode.db"


def opencode_database(product):
    """Open, with all of its content still in the log."""
    db = sqlite3.connect(product.write(DATABASE, ""))
    db.executescript("PRAGMA journal_mode = WAL;" + (FIXTURES / "opencode.sql").read_text("utf-8"))
    return db


def hooks_of(product, client):
    if client == "gemini-cli":
        replay(product, "gemini-headless")
        return
    for line in (FIXTURES / "plugins/opencode-headless.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        if record["hook"] == "init":
            agent = OpenCode(product, stored={PARENT.stem: json.loads(PARENT.read_bytes())["info"]})
        given = {"event": record["input"]} if record["hook"] == "event" else record["input"]
        assert "thrown" not in agent.call(record["hook"], given, record.get("output", {"system": []}))
        if record["hook"] == "dispose":
            agent.close()
    assert product.hook_errors() == ""


def history_of(product, client):
    if client == "gemini-cli":
        shutil.copytree(CLIENTS / "gemini-headless", product.root / ".gemini/tmp")
    else:
        opencode_database(product).close()


def events(product):
    kinds = "('prompt', 'reply', 'tool')"
    sql = f"SELECT session, kind, text, tool FROM observations WHERE kind IN {kinds} AND NOT hidden ORDER BY time, id"
    return product.sql(sql)


def lessons(product):
    notes = [note for note in product.notes() if note["kind"] in ("feedback", "decision", "fix")]
    return sorted((n["kind"], n["state"], n["reminder"] or n["title"], len(n["evidence"])) for n in notes)


@pytest.mark.parametrize("client", ["gemini-cli", pytest.param("opencode", marks=pytest.mark.slow)])
@pytest.mark.parametrize("order", [(hooks_of, history_of), (history_of, hooks_of)], ids=["hooks-first", "hooks-last"])
def test_hooks_and_history_each_give_what_claude_code_does_and_merge_in_any_order(product, other, client, order):
    other.run(CLIENTS / "claude-headless")
    expected = lessons(other)
    for source in order:
        source(product, client)
        report = product.json("run")
        assert (report["bad_lines"], report["unknown_types"], report["refused"]) == ([], {}, [])
        assert product.prompts()[:4] == HEADLESS_PROMPTS[:4]
        assert len(product.prompts()) == len(set(product.prompts()))
        assert lessons(product) == expected
        assert len(product.notes("session")) == 2
    assert product.holders_of("FAKE-not-a-real-secret") == []
    history_of(other, client)
    other.ok("run")
    sessions = {row[0] for row in events(product)}
    assert events(product) == [row for row in events(other) if row[0] in sessions]


def chat(*messages, session="g1"):
    header = {"sessionId": session, "projectHash": "0" * 64, "startTime": "2026-03-01T09:00:00Z", "kind": "main"}
    stamped = [{"id": f"m{n}", "timestamp": f"2026-03-01T09:00:{n:02}Z", **m} for n, m in enumerate(messages)]
    return [header, *stamped]


def user(text, **fields):
    return {"type": "user", "content": [{"text": text}], **fields}


def test_gemini_keeps_what_its_log_takes_back(product):
    product.run(CLIENTS / "gemini-interactive")
    assert product.prompts()[1:] == [HEADLESS_PROMPTS[1], "Write a long essay", *["Hello again"] * 3]
    assert product.sql("SELECT tool ->> 'status' FROM observations WHERE kind = 'tool'") == [("rejected",)]
    assert product.states() == ["active"]
    assert product.holders_of("INJECT") == []


def test_a_gemini_log_read_in_pieces_gives_what_reading_it_whole_does(product, other):
    lines = CHAT.read_bytes().splitlines(keepends=True)
    for home, ends in ((product, (3, 5, 6, 11, len(lines) - 4, None)), (other, (None,))):
        home.write("tmp/shop/.project_root", "/home/dev/shop")
        for end in ends:
            home.run(home.write("tmp/shop/chats/session.jsonl", b"".join(lines[:end])))
    assert events(product) == events(other)


def test_an_old_gemini_document_and_the_log_that_it_became_count_once(product):
    header, *messages = chat(user("Check the ferry"), {"type": "gemini"}, {"type": "gemini", "content": "On time."})
    document = json.dumps({**header, "messages": messages}, indent=2).replace("\n", "\r\n")
    product.write(".gemini/tmp/shop/chats/session.json", "\ufeff" + document)
    product.write(".gemini/projects.json", json.dumps({"projects": {"/srv/ferry": "shop"}}))
    product.write(".gemini/tmp/shop/logs.json", "[]")
    report = product.json("run")
    assert (len(report["bad_lines"]), report["foreign_files"]) == (1, [])
    product.run([header, *messages])
    assert [row[2] for row in events(product)] == ["Check the ferry", "On time."]
    assert product.notes("session")[0]["project"] == "/srv/ferry"


def test_an_excluded_gemini_project_is_known_by_the_hash_of_its_path(product):
    product.configure('exclude_projects = ["/home/dev/shop"]')
    assert product.run(CHATS)["excluded"] > 0
    assert events(product) == []


def test_gemini_repeats_survive_a_lagging_log_and_attached_files_are_not_prompts(product):
    attached = "Look at @fares.md\n--- Content from referenced files ---\nNever round fares."
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}, "tool_response": {"llmContent": "x"}}
    for second in (1, 2, 2):  # the last is a second delivery
        when = {"session_id": "g1", "timestamp": f"2026-03-01T09:00:0{second}Z"}
        product.hook({"hook_event_name": "BeforeAgent", "prompt": attached, **when}, "gemini")
        product.hook({"hook_event_name": "AfterTool", **call, **when}, "gemini")
    logged = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": "success"}
    product.run(chat(user(attached), {"type": "gemini", "content": "", "toolCalls": [logged]}), product.home / "spool")
    assert product.prompts() == ["Look at @fares.md"] * 2
    assert product.json("status")["observations"]["tool"] == 2


def test_a_gemini_prompt_that_the_hook_knew_for_headless_stays_so(product):
    script = product.write("gemini", '#!/bin/sh\n"$HOOK" gemini-cli < "$HOME/payload"\ntrue\n')
    payload = {"hook_event_name": "BeforeAgent", "session_id": "g1", "cwd": "/srv", "prompt": HEADLESS_PROMPTS[1]}
    product.write("payload", json.dumps(payload))
    hook = str(Path(sys.executable).with_name("consolidator-hook"))
    subprocess.run(
        ["/bin/sh", script, "-p", "text"], env={**product.env, "HOOK": hook}, check=True, capture_output=True
    )
    product.run(product.home / "spool", chat(user(HEADLESS_PROMPTS[1])))
    assert (len(product.prompts()), product.states()) == (1, ["proposed"])


def test_an_opencode_fork_is_no_repeat_whichever_is_read_first(product, other):
    for home, order in ((product, (FORK, PARENT)), (other, (PARENT, FORK))):
        for path in order:
            home.run(path)
    assert product.prompts() == HEADLESS_PROMPTS
    assert (events(product), lessons(product)) == (events(other), lessons(other))
    opencode_database(product).close()
    assert product.json("run")["observations"] == {"tool": 1}  # the subagent's, which no export of its parent holds


def test_the_quotes_that_opencode_run_adds_are_dropped_and_make_no_double_in_a_fork(product):
    first = json.dumps(HEADLESS_PROMPTS[0])
    for path in (PARENT, FORK):
        product.run(product.write(path.name, path.read_text("utf-8").replace(first, json.dumps(first))))
    assert product.prompts() == HEADLESS_PROMPTS


@pytest.mark.parametrize("state", ["open", "closed", "copied-with-its-log"])
def test_the_opencode_database_is_read_without_a_change(product, state):
    folder = (product.root / DATABASE).parent
    with closing(opencode_database(product)) as db:
        if state == "closed":
            db.close()
        elif state != "open":
            folder = shutil.copytree(folder, product.root / "a copy?#", ignore=shutil.ignore_patterns("*-shm"))

        def snapshot():
            """Not by opening the files: closing one would drop this process's locks on it."""
            return {path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.iterdir()}

        before = snapshot()
        assert product.run(folder)["foreign_files"] == []
        assert snapshot() == before
    assert product.prompts() == HEADLESS_PROMPTS


def test_what_opencode_adds_while_it_runs_is_read_and_a_bad_row_costs_only_itself(product):
    def add(number, message, *parts):
        created = 1798170190000 + number
        message = json.dumps({**message, "time": {"created": created}})
        db.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", (f"m{number}", FORK.stem, created, created, message))
        for index, part in enumerate(parts):
            row = (f"p{number}{index}", f"m{number}", FORK.stem, created, next(clock))
            db.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", (*row, json.dumps(part) if part else "{bad"))
        db.commit()

    def call(**state):
        return {"type": "tool", "tool": "bash", "callID": "c", "state": {"input": {"command": "npm i"}, **state}}

    clock = itertools.count(1798170200000)
    with closing(opencode_database(product)) as db:
        product.ok("run")
        assert product.json("run")["files_read"] == 0
        add(1, {"role": "user"}, None, {"type": "text", "text": HEADLESS_PROMPTS[4] + " \ud83d"})
        add(2, {"role": "assistant"}, {"type": "text", "text": "Half a", "time": {"start": 1}}, call(status="running"))
        assert len(product.json("run")["bad_lines"]) == 1
        said = "The user rejected permission to use this specific tool call with the following feedback: use pnpm"
        add(2, {"role": "assistant"}, {"type": "text", "text": "Half a word."}, call(status="error", error=said))
        product.ok("run")
    assert [row[2] for row in events(product)[-4:]] == [HEADLESS_PROMPTS[4] + " \ufffd", "Half a word.", "", "use pnpm"]
    assert '"rejected"' in events(product)[-2][3]


def test_a_database_of_another_kind_or_a_damaged_one_is_named(product):
    with closing(sqlite3.connect(product.root / "other.db")) as db:
        db.execute("CREATE TABLE fares (price)")
    assert "other.db: not a spool file" in product.call("run", product.root / "other.db").stderr
    damaged = product.write(DATABASE, b"SQLite format 3\0" + b"x" * 5000)
    done = product.call("run", damaged, PARENT)
    assert (done.returncode, "the database is damaged" in done.stderr, len(product.prompts())) == (1, True, 4)
    assert "damaged" in json.dumps(product.json("run")["warnings"])


def test_a_file_that_an_earlier_release_did_not_know_is_looked_at_again(product):
    product.ok("run")
    path = product.write("export.json", PARENT.read_bytes())
    product.sql("INSERT INTO cursors VALUES (?, ?, '', '{}')", digest(path), stamp(path.stat()))
    product.run(path)
    assert product.prompts() == HEADLESS_PROMPTS[:4]
