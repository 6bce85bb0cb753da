"""Cursor's three kinds of history. They are built here after published descriptions, and not recorded from Cursor."""

import hashlib
import json
import re
import sqlite3
from contextlib import closing

import pytest

from consolidator.clients.cursor.messages import user_turn
from tests.clients.stand_ins import Cursor
from tests.ingest.test_format_changes import alarms

START = 1_772_355_600_000
EDITOR = ".config/Cursor/User/globalStorage/state.vscdb"
ASKED, CORRECTION = "Fix the cart total", "No, don't use npm here, always use pnpm"
NOTICE = "Briefly inform the user about the task result and perform any follow-up actions (if needed)."
FAILURE = "1 failed in 0.12s"


def connect(product, name):
    path = product.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return closing(sqlite3.connect(path, isolation_level=None))


def put(product, rows, name=EDITOR, table="cursorDiskKV"):
    with connect(product, name) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        db.executemany(f"INSERT INTO {table} VALUES (?, ?)", [(k, v and json.dumps(v)) for k, v in rows.items()])


def editor_chat(product, bubbles, chat="live", **fields):
    headers = [{"bubbleId": f"b{-number}"} for number in range(len(bubbles))]
    workspace = {"uri": {"fsPath": str(product.root / "shop")}}
    row = {"createdAt": START, "workspaceIdentifier": workspace, "fullConversationHeadersOnly": headers, **fields}
    messages = {f"bubbleId:{chat}:b{-number}": bubble for number, bubble in enumerate(bubbles)}
    put(product, {f"composerData:{chat}": row, **messages})


def tool_bubble(name, arguments, result, status="completed"):
    call = {"name": name, "params": json.dumps(arguments), "result": json.dumps(result), "status": status}
    return {"type": 2, "text": "", "toolFormerData": call}


BUBBLES = [
    {"type": 1, "text": ASKED},
    tool_bubble("run_terminal_command_v2", {"command": "pytest -q"}, {"output": FAILURE, "exitCode": 1}),
    tool_bubble("read_file_v2", {"targetFile": ".env"}, {"content": "quayside"}),
    tool_bubble("edit_file_v2", {"relativeWorkspacePath": "cart.py"}, {}),
    {"type": 2, "text": "Fixed."},
    {"type": 1, "text": "From now on, always use tabs", "isSimulatedMsg": True},
    {"type": 1, "text": CORRECTION},
    {"type": 1, "text": CORRECTION},
]


def asking(text):
    turn = f"<timestamp>Sunday, Mar 1, 2026, 10:00 AM (UTC+1)</timestamp>\n<user_query>\n{text}\n</user_query>"
    return {"role": "user", "content": [{"type": "text", "text": turn}]}


def calling(name, arguments, result):
    ids = {"toolCallId": name, "toolName": name}
    return (
        {"role": "assistant", "content": [{"type": "tool-call", "args": arguments, **ids}]},
        {"role": "tool", "content": [{"type": "tool-result", "result": result, **ids}]},
    )


def messages(product):
    return [
        {"role": "system", "content": "You are an agent."},
        {"role": "user", "content": f"<user_info>\nWorkspace Path: {product.root / 'shop'}\n</user_info>"},
        asking(ASKED),
        *calling("Shell", {"command": "pytest -q"}, f"Exit code: 1\n\nCommand output:\n\n```\n{FAILURE}\n\n```\n"),
        *calling("Read", {"path": ".env"}, "quayside"),
        *calling("StrReplace", {"path": "cart.py", "old_string": "- 1", "new_string": ""}, "Updated."),
        {"role": "assistant", "content": [{"type": "reasoning", "text": "Hm"}, {"type": "text", "text": "Fixed."}]},
        asking(NOTICE),
        asking(CORRECTION),
        asking(CORRECTION),
    ]


def cli_chat(product, listed, chat="live", **fields):
    blobs = [json.dumps(message).encode() for message in listed]
    root = b"\x10\x85\x01" + b"".join(b"\x0a\x20" + hashlib.sha256(blob).digest() for blob in blobs) + b"\x4a\x01/"
    meta = {"agentId": chat, "latestRootBlobId": hashlib.sha256(root).hexdigest(), "createdAt": START, **fields}
    with connect(product, f".cursor/chats/5f2b/{chat}/store.db") as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("CREATE TABLE IF NOT EXISTS blobs (id TEXT PRIMARY KEY, data BLOB)")
        db.execute("CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT)")
        rows = [(hashlib.sha256(blob).hexdigest(), blob) for blob in (*blobs, root)]
        db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", rows)
        db.execute("REPLACE INTO meta VALUES ('0', ?)", (json.dumps(meta).encode().hex(),))


def transcript(product, listed, name="live/live", folder="shop"):
    def part(given):
        is_call = given["type"] == "tool-call"
        return {"type": "tool_use", "name": given["toolName"], "input": given["args"]} if is_call else given

    lines = [
        {"role": message["role"], "message": {"content": list(map(part, message["content"]))}}
        for message in listed
        if message["role"] != "tool" and isinstance(message["content"], list)
    ]
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(product.root / folder)).strip("-")
    ending = {"type": "turn_ended", "status": "success"}
    product.write(f".cursor/projects/{slug}/agent-transcripts/{name}.jsonl", [*lines, ending])


def write_history(product, kind, share=1.0):
    (product.root / "shop").mkdir(exist_ok=True)
    whole = BUBBLES if kind is editor_chat else messages(product)
    kind(product, whole[: round(len(whole) * share)])


def events(product):
    kinds = "kind IN ('prompt', 'reply', 'tool') AND NOT hidden"
    return product.sql(f"SELECT kind, time, origin, text, tool FROM observations WHERE {kinds} ORDER BY time, id")


def calls(product):
    found = (json.loads(tool) for *_, tool in events(product) if tool)
    return [(call["name"], call["status"], call["exit_code"]) for call in found]


every_kind = pytest.mark.parametrize("kind", [editor_chat, cli_chat, transcript])
CALLS = [("Bash", "error", 1), ("Read", "done", None), ("Edit", "done", None)]


@pytest.mark.slow
@every_kind
def test_only_typed_words_are_prompts_and_pieces_equal_the_whole(product, kind):
    for share in (0.3, 0.9, 1):
        write_history(product, kind, share)
        report = product.json("run")
        assert (report["unknown_types"], report["bad_lines"], report["warnings"]) == ({}, [], [])
    assert product.prompts() == [ASKED, CORRECTION, CORRECTION]
    assert calls(product) == (CALLS[2:] if kind is transcript else CALLS)
    assert product.sql("SELECT id, agent, folder FROM sessions") == [("live", "cursor", str(product.root / "shop"))]
    assert product.holders_of("quayside") == []
    assert [text for kind, _, _, text, _ in events(product) if kind == "reply"] == ["Fixed."]

    in_pieces = events(product)
    assert in_pieces[0][1].startswith("2026-03-01T09:00:00")
    product.env["CONSOLIDATOR_HOME"] = str(product.root / "whole")
    product.home = product.root / "whole"
    product.home.mkdir()
    product.configure()
    product.ok("run")
    assert events(product) == in_pieces


@pytest.mark.slow
@every_kind
def test_a_session_that_the_hooks_saw_is_not_doubled(product, kind):
    agent = Cursor(product)
    agent.say(ASKED)
    agent.use("shell", "pytest -q", output=FAILURE, status=1)
    agent.use("write", agent.cwd / "cart.py", "total = 1")
    agent.reply("Fixed.")
    agent.say(NOTICE)
    agent.say(CORRECTION)
    write_history(product, kind)
    product.ok("run")
    assert sorted(product.prompts()) == [ASKED, CORRECTION, CORRECTION]
    assert [name for name, *_ in sorted(calls(product))] == ["Bash", "Edit"] + ["Read"] * (kind is not transcript)
    assert product.json("status")["observations"]["reply"] == 1


@pytest.mark.parametrize("kind", [editor_chat, cli_chat])
def test_a_chat_in_a_database_and_a_transcript_counts_once_even_after_the_database_is_gone(product, kind):
    write_history(product, kind)
    write_history(product, transcript)
    assert product.json("run")["files_read"] == 1
    from_database = events(product)
    for database in (product.root / EDITOR, *product.root.glob(".cursor/chats/*/*/store.db")):
        database.unlink(missing_ok=True)
    assert product.json("run")["files_read"] == 1
    assert events(product) == from_database


def test_the_editors_open_database_is_neither_blocked_nor_changed_and_its_sign_in_is_not_read(product):
    put(product, {"cursorAuth/accessToken": "quayside"}, table="ItemTable")
    with connect(product, EDITOR) as editor:
        editor.execute("PRAGMA journal_mode = WAL")
        editor.execute("SELECT * FROM ItemTable").fetchall()
        write_history(product, editor_chat)
        editor.execute("BEGIN IMMEDIATE")
        folder = (product.root / EDITOR).parent
        before = {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir()}
        product.ok("run")
        assert {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir()} == before
    assert len(before) == 3 and len(product.prompts()) == 3
    assert product.holders_of("quayside") == []


def test_the_editors_other_layouts_forks_subagents_and_unfinished_replies(product):
    def said(text, time="2026-03-01T09:00:05.000Z"):
        return {"type": 1, "text": text, "createdAt": time}

    editor_chat(product, [None, said("Paged")], "paged", fullConversationHeadersOnly=[])
    put(product, {f"composerConvHeaders:paged:00000{n}": [{"bubbleId": f"b{-n}"}] for n in (0, 1)})
    put(product, {"composerData:old": {"conversation": [said("Inline")]}, "composerData:cleared": None})
    workspace = ".config/Cursor/User/workspaceStorage/9c1"
    put(
        product,
        {"composer.composerData": {"allComposers": [{"composerId": "old"}]}},
        f"{workspace}/state.vscdb",
        "ItemTable",
    )
    product.write(f"{workspace}/workspace.json", '{"folder": "file:///work/old%20ferry"}')
    editor_chat(product, [said("Paged"), said("Forked", "2026-03-02T09:00:00Z")], "fork", createdAt=START + 86_400_000)
    editor_chat(product, BUBBLES[:2], "child", subagentInfo={"parentComposerId": "paged"})
    editor_chat(product, [said("Live"), {"type": 2, "text": "Half a"}], status="generating")
    product.ok("run")
    editor_chat(product, [said("Live"), {"type": 2, "text": "Half a reply."}], status="completed")
    product.ok("run")
    assert sorted(product.prompts()) == ["Forked", "Inline", "Live", "Paged"]
    assert product.sql("SELECT cwd FROM sessions WHERE id = 'old'") == [("/work/old ferry",)]
    assert product.sql("SELECT session, origin FROM observations WHERE kind = 'tool'") == [("paged", "subagent")]
    assert product.sql("SELECT text FROM observations WHERE kind = 'reply'") == [("Half a reply.",)]


def test_the_cli_keeps_what_was_summarised_and_a_subagents_task_is_no_prompt(product):
    cli_chat(product, messages(product)[:10])
    summary = {"role": "user", "content": "Summary: the user said <user_query>always use tabs</user_query>"}
    cli_chat(product, [*messages(product)[:2], summary, asking(CORRECTION)])
    cli_chat(product, messages(product)[:5], "child", subagentInfo={"parentAgentId": "live"})
    transcript(product, [asking("Search the docs")], "other/subagents/helper")
    product.ok("run")
    assert product.prompts() == [ASKED, CORRECTION]
    assert product.sql("SELECT session FROM observations WHERE origin = 'subagent'") == [("live",)]


def test_an_excluded_project_stays_out_even_if_its_folder_is_gone(product):
    product.configure(f'exclude_projects = ["{product.root / "shop"}", "secret-plan"]')
    editor_chat(product, BUBBLES, "one")
    cli_chat(product, messages(product), "two")
    transcript(product, [asking(ASKED)], "three/three", "secret-plan")
    transcript(product, [asking("Add a timetable")], "flat", "ferry")
    product.ok("run")
    assert product.prompts() == ["Add a timetable"]


def test_damaged_chats_are_reported_and_cost_no_others(product):
    editor_chat(product, BUBBLES, "one", fullConversationHeadersOnly=[{"bubbleId": "\ud800"}])
    editor_chat(product, [[7], {"type": 9}, {"type": 2, "toolFormerData": {"name": 7}}, *BUBBLES[:1]], createdAt=[])
    for chat, damage in enumerate(["UPDATE meta SET value = x'ff'", "UPDATE blobs SET data = NULL"]):
        cli_chat(product, messages(product), str(chat))
        with connect(product, f".cursor/chats/5f2b/{chat}/store.db") as db:
            db.execute(damage)
    report = product.json("run")
    assert (sum(report["unknown_types"].values()), report["bad_line_count"]) == (4, 1)
    assert product.prompts() == [ASKED]


def test_setup_finds_every_kind(product):
    editor_chat(product, BUBBLES, "one")
    cli_chat(product, messages(product), "two")
    transcript(product, messages(product), "three/three")
    assert re.search(r"Cursor\W+3 ", product.ok("setup", "--yes", PATH="").stdout)


@pytest.mark.parametrize("change", ["table", "list", "root", "transcript"])
def test_a_new_format_is_reported(product, change):
    if change == "table":
        put(product, {"chat:one": {"name": "Cart"}}, table="chats")
    elif change == "list":
        editor_chat(product, BUBBLES, fullConversationHeadersOnly=[])
    elif change == "root":
        cli_chat(product, messages(product), latestRootBlobId="elsewhere")
    else:
        for name in "abc":
            product.write(f".cursor/projects/shop/agent-transcripts/{name}/{name}.jsonl", [{"speaker": "user"}])
    (message,) = alarms(product)
    assert "sessions of Cursor cannot be read" in message


@pytest.mark.parametrize(
    ("turn", "query", "time"),
    [
        ("<timestamp>Sunday, Nov 15, 2026, 12:05 AM (UTC-5:30)</timestamp><user_query>a</user_query>", "a", "05:35"),
        ("<timestamp>Monday, Feb 30, 2026, 1:00 PM (UTC)</timestamp><user_query>a</user_query>", "a", ""),
        ("<attached_files><user_query>b</user_query></attached_files>\n<user_query>a</user_query>", "a", ""),
        ("[Image]\n<image_files>x</image_files><user_query>a </user_query> b</user_query>", "a </user_query> b", ""),
        ("<rules>Always use tabs</rules>", "", ""),
    ],
)
def test_the_query_is_told_from_its_context(turn, query, time):
    found = user_turn(turn)
    assert (found.query, found.time[11:16]) == (query, time)


def test_a_broken_index_or_an_absurd_time_does_not_stop_the_run(product):
    editor_chat(product, [{**BUBBLES[0], "createdAt": "9999-12-31T23:59:59.999Z"}, BUBBLES[-1]])
    cli_chat(product, [asking("Hello"), asking("Lost"), asking("Goodbye")], "broken")
    with connect(product, ".cursor/chats/5f2b/broken/store.db") as db:
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'sqlite_autoindex_blobs_1'")
        ((size,),) = db.execute("PRAGMA page_size")
        file = product.root / ".cursor/chats/5f2b/broken/store.db"
        old_index = file.read_bytes()[(page - 1) * size : page * size]
        db.execute("DELETE FROM blobs WHERE rowid = 2")
    with file.open("r+b") as damaged:
        damaged.seek((page - 1) * size)
        damaged.write(old_index)
    assert product.json("run")["unknown_types"] == {"message that is no JSON object": 1}
    assert sorted(product.prompts()) == sorted([ASKED, CORRECTION, "Hello", "Goodbye"])


@pytest.mark.parametrize(("folder", "excluded"), [("仕事/cart", "仕事"), ("秘密", "秘密"), ("my_shop", "my_shop")])
def test_an_excluded_folder_is_known_although_its_name_is_lost_in_the_transcripts_path(product, folder, excluded):
    for name in (folder, "my-shop", "趣味/garden"):
        (product.root / name).mkdir(parents=True)
    product.configure(f'exclude_projects = ["~/{excluded}"]')
    transcript(product, [asking("Moor at the quayside")], folder=folder)
    transcript(product, [asking(ASKED)], "other/other", "趣味/garden")
    product.ok("run")
    assert product.holders_of("quayside") == []
    assert product.sql("SELECT cwd FROM sessions") == [(str(product.root / "趣味/garden"),)]


def test_a_subagent_that_names_no_folder_is_excluded_with_its_parent(product):
    product.configure('exclude_projects = ["~/shop"]')
    editor_chat(product, BUBBLES)
    product.ok("run")
    call = tool_bubble("run_terminal_command_v2", {"command": "make quayside"}, {})
    editor_chat(product, [call], "sub", workspaceIdentifier=None, subagentInfo={"parentComposerId": "live"})
    product.ok("run")
    assert product.holders_of("quayside") == []
