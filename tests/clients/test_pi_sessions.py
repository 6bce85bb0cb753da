"""The session files of Pi and OMP: those that the real programs wrote in `e2e/pi_sessions.py`, and made-up ones."""

import json
import os
import shutil

import pytest

from tests.clients.test_recordings import events
from tests.ingest.test_format_changes import START, alarms
from tests.ingest.test_transcripts import CLIENTS

both = pytest.mark.parametrize("client", ["pi", "omp"])
RUFF = "From now on, format Python with ruff, never black"
TABS = "From now on, indent Makefiles with tabs, never spaces"
PROMPTS = [
    ("typed", "Fix the total"),
    ("typed", "/tidy the cart"),
    ("typed", "/skill:mooring the ferry"),
    ("typed", "Wait for the tide"),
    ("queued", RUFF),
    ("rewound", TABS),
    ("typed", "From now on, update branches with rebase, never merge"),
    ("typed", "let's go with Vite instead of Webpack because it starts faster"),
]


def recorded(client):
    """The session, and its fork."""
    return sorted((CLIENTS / f"{client}-interactive").glob("*.jsonl"))


def prompts(product):
    return product.sql("SELECT origin, text FROM observations WHERE kind = 'prompt' AND NOT hidden ORDER BY time")


def calls(product):
    return [json.loads(tool) for *_, tool in events(product) if tool]


def session(*entries, name="s1"):
    """Each entry follows the one before it, unless it names its parent. Their ids are 1, 2 and so on."""
    records = [{"type": "session", "version": 3, "id": name, "timestamp": "2026-03-01T09:00:00Z", "cwd": "/srv/shop"}]
    for number, entry in enumerate(entries, 1):
        place = {"id": str(number), "parentId": str(number - 1) if number > 1 else None}
        records.append({"type": "message", "timestamp": f"2026-03-01T09:00:{number:02}Z", **place, **entry})
    return records


def user(text, **fields):
    return {"message": {"role": "user", "content": text}, **fields}


def reply(text="Done.", **fields):
    return {"message": {"role": "assistant", "content": [{"type": "text", "text": text}], **fields}}


def call(tool, output, is_error=False, details=None, **arguments):
    block = {"type": "toolCall", "id": "c", "name": tool, "arguments": arguments}
    content = [{"type": "text", "text": text} for text in ([output] if isinstance(output, str) else output)]
    result = {"role": "toolResult", "toolCallId": "c", "content": content, "isError": is_error, "details": details}
    return {"message": {"role": "assistant", "content": [block], "stopReason": "toolUse"}}, {"message": result}


@both
def test_setup_finds_a_recorded_history_and_learns_only_what_the_user_typed_and_kept(product, client):
    shutil.copytree(CLIENTS / f"{client}-interactive", product.root / f".{client}/agent/sessions/shop")
    result = product.json("setup", "--yes")
    assert result["clients"] == [{"client": client, "sessions": 2}]
    assert (result["run"]["bad_lines"], result["run"]["unknown_types"]) == ([], {})
    assert prompts(product) == PROMPTS
    active = [note["reminder"] for note in product.notes("feedback") if note["state"] == "active"]
    assert sorted(active) == ["Format Python with ruff, never black.", "Update branches with rebase, never merge."]
    commands = [(tool["input"]["command"], tool["exit_code"]) for tool in calls(product) if tool["name"] == "Bash"]
    assert commands == [("sh test.sh", 3), ("sh test.sh", 0), ("ls", 0), ("sleep 8", 0)]
    assert calls(product)[0]["output"] == "ValueError: the total in cart.py is wrong"
    assert "`cart.py`" in product.only("fix").read_text()
    for text in ("quayside", "marmalade", "isort", "hemp", "loguru", "semicolons", "Count the files.", "chose NATS"):
        assert product.holders_of(text) == []


@pytest.mark.slow
@both
def test_pieces_with_the_fork_first_give_what_reading_whole_does(product, other, client):
    parent, fork = recorded(client)
    other.run(parent, fork)
    product.run(fork)
    lines = parent.read_bytes().splitlines(keepends=True)
    for end in (*range(4, len(lines), 7), None):
        product.run(product.write(parent.name, b"".join(lines[:end])))
        assert product.holders_of("quayside") == []
    assert (events(product), prompts(product)) == (events(other), PROMPTS)
    assert product.states() == other.states()


@both
def test_hooks_and_the_file_give_one_session(product, client):
    parent = recorded(client)[0]
    ids = {"session_id": parent.stem.partition("_")[2], "cwd": "/home/dev/shop"}
    for _, text in PROMPTS[:-1]:
        product.hook({"hook_event_name": "before_agent_start", "prompt": text, **ids}, client)
    product.hook({"hook_event_name": "tool_result", "toolName": "bash", "toolCallId": "toolu_0001", **ids}, client)
    product.ok("run")
    product.run(parent)
    assert (prompts(product), len(product.notes("session"))) == (PROMPTS[:-1], 1)
    assert product.sql("SELECT kind FROM observations WHERE spooled AND NOT hidden") == []


def test_without_the_extensions_notes_a_template_is_known_by_its_file(product):
    template = "---\ndescription: Tidy up\n---\nTidy up $1 and ${2:-all}.\n\nFrom now on, sort with isort.\n"
    product.write(".pi/agent/prompts/tidy.md", template)
    product.write(".pi/agent/prompts/short.md", "Tidy $@")
    expanded, typed = "Tidy up carts and orders.\n\nFrom now on, sort with isort.", "Tidy up carts and orders."
    attached = '<file name="/srv/shop/.env">\nHARBOUR=quayside\n</file>\n</file>\nSum it up'
    product.write(".pi/agent/sessions/shop/a.jsonl", session(user(expanded), user(typed), user(attached)))
    product.ok("run")
    assert product.prompts() == ["/tidy carts orders", typed, "Sum it up"]
    assert product.states() == []


def test_going_back_to_a_branch_brings_its_rule_back(product):
    entries = [user("Hello"), reply(), user(TABS), reply(), user("Try again", parentId="2"), reply()]
    product.run(product.write("a.jsonl", session(*entries)))
    assert prompts(product)[1] == ("rewound", TABS) and "active" not in product.states()
    product.run(product.write("a.jsonl", session(*entries, user("Go on", parentId="4"))))
    assert [origin for origin, _ in prompts(product)] == ["typed", "typed", "rewound", "typed"]
    assert product.states() == ["active"]


@pytest.mark.parametrize(
    ("entry", "origin"),
    [
        ({"type": "branch_summary", "parentId": None, "summary": "Always use tabs."}, "rewound"),
        ({"type": "branch_summary", "parentId": "2", "details": {"startedAt": "2026-03-01"}}, "typed"),
        ({"type": "model_usage", "parentId": "1"}, "typed"),
        (user("Go on", parentId="lost"), "typed"),
    ],
    ids=["by-the-user", "by-the-agent", "bookkeeping", "unknown-parent"],
)
def test_only_the_users_own_move_takes_a_prompt_back(product, entry, origin):
    product.run(session(user("Hello"), reply(), user(TABS), reply(), entry))
    assert prompts(product)[1] == (origin, TABS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read", {"path": "~/.pi/agent/auth.json"}),
        ("read", {"path": "~/.pi/agent/mcp-auth.json"}),
        ("read", {"path": "~/.omp/agent/agent.db:auth_credentials"}),
        ("read", {"path": "~/.omp/profiles/work/agent/models.yml:raw"}),
        ("read", {"path": "backup.zip:.env"}),
        ("ssh", {"host": "box", "command": "cat /srv/shop/.env"}),
        ("hub", {"op": "wait"}),
        ("python", {"code": "print(settings())"}),
        ("search", {"pattern": "HARBOUR"}),
        ("write", {"path": "proc://server", "content": "quayside"}),
        ("edit", {"input": "[a.py#1A2B]\nPUT 1.=1:\n+a\n[.env#1A2B]\nPUT 1.=1:\n+HARBOUR=quayside"}),
        ("edit", {"path": ".env", "edits": [{"op": "update", "diff": "@@\n+HARBOUR=quayside"}]}),
        ("write", {"path": "xd://mcp__consolidator_memory_search", "content": '{"query": "quayside"}'}),
    ],
)
def test_credentials_ignored_files_and_recalled_text_are_not_stored(product, tool, arguments):
    result = {"toolName": tool, "toolCallId": "h", "input": arguments, "content": "HARBOUR=quayside"}
    product.hook({"hook_event_name": "tool_result", **result}, "omp")
    product.run(product.home / "spool", session(user("Look"), *call(tool, "HARBOUR=quayside", **arguments)))
    assert len(calls(product)) == 2 and product.holders_of("quayside") == []


def test_the_outcome_of_each_call(product):
    hint = "If the user has just stated a rule that should hold in later sessions, save it."
    product.run(
        session(
            user("Build it"),
            *call("bash", ["no\n\nCommand exited with code 2", hint], is_error=True, command="make"),
            *call("bash", "consolidator denied this call, by a rule", is_error=True, command="npm i"),
            *call("bash", "Backgrounded", details={"async": {"state": "running"}}, command="pytest"),
            *call("read", "ENOENT", is_error=True, path="a.py"),
            call("bash", "", command="sleep 9")[0],
            reply("", stopReason="aborted"),
        )
    )
    assert [(tool["status"], tool["exit_code"], tool["output"]) for tool in calls(product)] == [
        ("error", 2, "no"),
        ("rejected", None, ""),
        ("done", 0, "Backgrounded"),
        ("error", None, "ENOENT"),
        ("unfinished", None, ""),
    ]
    assert calls(product)[2]["input"]["run_in_background"]
    assert product.json("status")["observations"]["interrupt"] == 1


@pytest.mark.parametrize(
    ("folder", "variables"),
    [
        (".omp/profiles/work/agent/sessions", {}),
        ("data/omp/sessions", {"XDG_DATA_HOME": "~/data"}),
        ("agent/sessions", {"PI_CODING_AGENT_DIR": "~/agent"}),
        ("moved", {"PI_CODING_AGENT_SESSION_DIR": "~/moved"}),
        ("from-settings", {}),
    ],
)
def test_sessions_are_found_where_they_were_moved_and_nothing_beside_them_is_read(product, folder, variables):
    product.write(".pi/agent/settings.json", json.dumps({"sessionDir": "~/from-settings"}))
    product.write(f"{folder}/a.jsonl", session(user("Hello")))
    for name in (".pi/agent/auth.json", ".omp/agent/agent.db", "agent/auth.json", "data/omp/agent.db"):
        product.write(name, "{}")
    report = product.json("run", **variables)
    assert (product.prompts(), report["files_read"], report["foreign_files"]) == (["Hello"], 1, [])


@pytest.mark.parametrize(("client", "change"), [("pi", {"type": "turn"}), ("omp", {"message": {"role": "human"}})])
def test_a_change_of_format_is_reported(product, client, change):
    for number in range(4):
        path = f".{client}/agent/sessions/shop/{number}.jsonl"
        file = product.write(path, session(user("Hello") | (change if number else {}), name=f"s{number}"))
        os.utime(file, (START + number * 86_400,) * 2)
    (alarm,) = alarms(product)
    assert f"sessions of {client} cannot be read" in alarm.lower()


def test_a_subagent_in_a_copy_of_an_excluded_project_is_left_out(product):
    product.configure('exclude_projects = ["/srv/shop"]')
    parent = ".omp/agent/sessions/-shop/2026-03-01T09-00-00-000Z_s1"
    product.write(f"{parent}.jsonl", session(user("Fix the total")))
    header, *entries = session(*call("bash", "", command="make quayside"), name="sub")
    product.write(f"{parent}/Task.jsonl", [{**header, "cwd": "/srv/copies/1"}, *entries])
    product.ok("run")
    assert product.holders_of("quayside") == []


def test_an_attached_file_is_not_kept_while_its_message_is_still_being_written(product):
    note = {"typed": '<file name=".env">\nHARBOUR=quayside\n</file>\nSum up'}
    product.run(session(user("Hello"), {"type": "custom", "customType": "consolidator", "data": note}))
    assert product.holders_of("quayside") == []
