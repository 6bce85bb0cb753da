"""Fake credentials in every field and path of the input. `PLANT_ALL=1` tries every shape in every field."""

import json
import os
import zlib

import msgspec
import pytest

from consolidator.redact import redact
from tests.builders import FIXED_TEST, claude, codex, prompt, spool, tool
from tests.fake_secrets import fake_secrets, noise
from tests.input.samples import FILES, PAYLOADS, Readers, changed, fields_of
from tests.mcp_client import connected
from tests.scripted_model import ScriptedModel

PAIRS = fake_secrets()
MARKER = noise(24, seed=99)
# Few enough for a short field to keep them all.
GROUPS = ["\n".join(text for text, _ in PAIRS[at : at + 9]) for at in range(0, len(PAIRS), 9)]
EVERY_SHAPE = "\n".join(GROUPS)
IN_NAMES = [text.split()[1] for text, _ in PAIRS if text.startswith("use ")] + [PAIRS[-1][0]]


def found_in(data):
    """In any letter case, as names and URLs are lowered."""
    data = data.lower()
    return [text for text, secret in PAIRS if secret[:16].lower().encode() in data]


def plantings(files):
    for number, (records, path, value) in enumerate(fields_of(files)):
        if len(path) == 1:  # a whole record
            continue
        groups = GROUPS if os.environ.get("PLANT_ALL") else [GROUPS[number % len(GROUPS)]]
        for group in groups:
            yield path, changed(records, path, with_secrets(value, group))


def with_secrets(value, secrets):
    if isinstance(value, str):
        return f"{value}\n{secrets}"
    if isinstance(value, dict):
        return {**value, secrets: secrets}
    return secrets


def leaks(product):
    """In names and contents. Git's objects are compressed."""
    found = {}
    for path in product.home.rglob("*"):
        data = path.read_bytes() if path.is_file() else b""
        if path.parent.parent.name == "objects" and len(path.parent.name) == 2:
            data = zlib.decompress(data)
        found[path.name] = found.get(path.name) or found_in(data + bytes(path))
    if (product.memory / ".git").exists():
        found["git"] = found_in(product.git("cat-file", "--batch-all-objects", "--batch").encode())
    return {name: texts[0] for name, texts in found.items() if texts}


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_no_field_of_a_file_carries_a_secret_through(product, name):
    readers, carriers, redactions = Readers(product), {}, 0
    for path, records in plantings(FILES[name]):
        # The records before it matter little, but for the header; the next ones may answer it.
        kept = msgspec.json.encode(readers.file(records[:1] + records[max(1, path[0] - 4) : path[0] + 3]))
        if b"REDACTED" in kept:
            redactions += 1
        if texts := found_in(kept):
            carriers[path] = texts[0]
    assert carriers == {}
    assert redactions > 5


@pytest.mark.parametrize("client", PAYLOADS)
def test_no_field_of_a_hook_payload_carries_a_secret_through(product, client):
    readers = Readers(product)
    spooled = [(path, readers.payload(client, one[0])) for path, one in plantings([[p] for p in PAYLOADS[client]])]
    assert [path for path, data in spooled if found_in(data)] == []
    assert any(b"REDACTED" in data for _, data in spooled)
    assert leaks(product) == {}


@pytest.mark.parametrize(
    "arguments",
    [
        {"password": {"value": MARKER}},
        {"password": 734_019_552},
        {"env": [{"name": "DB_PASSWORD", "value": MARKER}]},
        {"args": ["deploy", "--password", MARKER]},
        {"headers": [["Authorization", MARKER]]},
    ],
    ids=["nested", "number", "name-and-value", "option", "pair"],
)
def test_a_name_marks_a_secret_that_stands_apart_from_it(product, arguments):
    (call,) = Readers(product).file(spool([tool("mcp__db__connect", **arguments)])).observations
    assert "REDACTED" in str(call.tool)
    assert MARKER not in str(call.tool)
    assert "734019552" not in str(call.tool)


def test_a_no_break_space_hides_no_secret():
    assert [text for text, secret in PAIRS if secret in redact(text.replace(" ", "\xa0"))] == []


@pytest.mark.slow
def test_names_folders_and_bad_lines_leave_none_in_the_home_the_report_or_a_request(product):
    model = ScriptedModel(product)
    model.configure(jobs=["draft", "summary"])
    for number, token in enumerate(IN_NAMES):
        events, cwd = [prompt(f"No, never deploy with {token}"), *FIXED_TEST], f"/home/dev/{number}/{token}"
        url = f"https://example.com/{number}/{token}"
        records = [
            spool(events, f"{number}-{token}", cwd=cwd, project=url, agent=token),
            [{**line, "gitBranch": token} for line in claude(events, f"{number}-{token}", cwd=cwd)],
            codex(events, f"{number}-{token}", cwd=cwd, url=url),
        ]
        product.write(f"input/{token}/{token}.jsonl", records[number % 3])
        product.write(f"store/spool/{token}.json", f'{{"v": 1, "{token}": ')
    product.write("store/spool/good.json", spool([prompt(group) for group in GROUPS]))
    bad = [{**spool([prompt(text)])[0], "time": "noon"} for text, _ in PAIRS]
    product.write("store/spool/escaped.json", bad)
    product.write(
        "store/spool/wide.json", "\n".join(json.dumps(line, ensure_ascii=False) for line in bad).encode("utf-16")
    )
    product.write("store/spool/prose.json", EVERY_SHAPE + "\n")

    product.ok("run")
    assert model.run(product.root / "input")["requests"] > 0
    product.ok("report")
    model.shutdown()

    assert len(product.notes("session")) == len(IN_NAMES) + 1
    assert (product.home / "report.html").exists() and any(product.home.glob("backup/*"))
    assert model.asked and found_in(json.dumps([asked.body for asked in model.asked]).encode()) == []
    assert leaks(product) == {}


def test_a_hook_leaves_none_in_its_own_files(product):
    product.remember("Check the tide table first.", "--user")
    token = IN_NAMES[4]
    assert "tide" in product.context("UserPromptSubmit", session_id=token, prompt=f"ferry harbour {EVERY_SHAPE}")
    write = {"file_path": str(product.memory / f"user/{token}.md"), "content": EVERY_SHAPE}
    denied = product.hook({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": write})
    assert denied["permissionDecision"] == "deny"
    product.hook(EVERY_SHAPE.encode(), arguments=IN_NAMES)
    product.hook({"hook_event_name": "Stop", "session_id": "", "cwd": token}, arguments=["--event", token])
    assert product.hook_errors()
    assert leaks(product) == {}


def test_an_adopted_folder_gives_none_to_the_store(product):
    token, folder = IN_NAMES[4], product.root / "notes"
    product.write(
        "notes/feedback_deploy.md", f"---\nname: {token}\ndescription: Deploy with {token}\n---\n{EVERY_SHAPE}"
    )
    product.write(f"notes/feedback_{token}.md", "reminder: Check the tide table first.\n")
    product.write("notes/MEMORY.md", f"- [{token}](feedback_deploy.md) — {token}\n- [Tide](feedback_{token}.md)\n")
    product.write(f"{token}/a.md", "A note.\n")

    assert "name holds what looks like a credential" in product.ok("adopt", folder, "--user").stderr
    assert product.call("adopt", product.root / token, "--user").returncode == 1
    for command in ("run", "report"):
        product.ok(command)
    assert [note["path"] for note in product.notes("feedback")] == [str(folder / "feedback_deploy.md")]
    assert leaks(product) == {}


def test_arguments_of_commands_and_tools_leave_none(product):
    path, rule, token = product.remember("Check the tide table first."), "Sound the horn in fog.", IN_NAMES[4]
    folder = product.root / token
    folder.mkdir()
    for arguments in (
        ["remember", rule, "--keywords", EVERY_SHAPE, "--triggers", EVERY_SHAPE, "--why", EVERY_SHAPE],
        ["remember", f"Use {token}", "--decision", "--why", EVERY_SHAPE],
        ["retire", path, "--reason", EVERY_SHAPE],
        ["forget", "--session", token],
    ):
        assert product.call(*arguments).returncode == 1
    assert product.call("remember", rule, "--keywords", "horn, fog", cwd=folder).returncode == 1
    with connected(product) as agent:
        agent.ok("search", query=EVERY_SHAPE)
        agent.error("read", path=token)
        for field in ("reminder", "keywords", "why", "triggers"):
            for text in (EVERY_SHAPE, f"Use {token}"):
                agent.error("remember", **{"reminder": "Stow the lines.", "keywords": "mooring", field: text})
        agent.ok("remember", reminder="Stow the lines.", keywords="mooring", quote=EVERY_SHAPE)
    product.ok("report")
    assert leaks(product) == {}
