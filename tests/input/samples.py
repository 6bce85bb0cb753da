"""Recorded and built input of every format, ways to change one field of it, and readers that stay in this process."""

import copy
import json
import shutil

from consolidator.clients import find_client
from consolidator.clients.registry import private_patterns
from consolidator.home.config import Home, load_config
from consolidator.hooks.capture import Recorder
from consolidator.hooks.state import HookState
from consolidator.ingest.reading import read
from consolidator.ingest.sources import Source
from consolidator.privacy.clip import redact_field
from consolidator.privacy.policy import Privacy
from tests.builders import CWD, FIXED_TEST, claude, codex, interrupt, jsonl, rejected, spool, tool
from tests.product import FIXTURES, ROOT


def _records(path):
    text = path.read_text("utf-8")
    return [json.loads(text)] if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


def _recorded(pattern):
    return [_records(path) for path in sorted((FIXTURES / "clients").glob(pattern))]


_OTHER_TOOL = tool("mcp__db__query", "3 rows", options={"hosts": ["a"]}, file_path=f"{CWD}/a.sql")
FILES = {
    "spool": [spool([*FIXED_TEST, _OTHER_TOOL], twin="t"), _records(ROOT / "spool_schema/examples/session.jsonl")],
    "claude-code": [
        claude([*FIXED_TEST, _OTHER_TOOL, interrupt(), rejected("npm i", "use pnpm")]),
        *_recorded("claude-*/*.jsonl"),
    ],
    "codex": [codex(FIXED_TEST, url="https://example.com/acme/shop"), *_recorded("codex-*/*.jsonl")],
    "gemini-cli": _recorded("gemini-*/shop/chats/*.jsonl"),
    "opencode": _recorded("opencode-*/*.json"),
    "pi": _recorded("pi-*/*.jsonl"),
    "omp": _recorded("omp-*/*.jsonl"),
}


def _payloads(name):
    return [payload for path in sorted((FIXTURES / "hooks").glob(f"{name}-*")) for payload in _records(path)]


def _events(key, common, **events):
    return [{key: name.replace("__", "."), **common, **fields} for name, fields in events.items()]


_COMMAND, _TEXT = {"command": "make"}, [{"type": "text", "text": "Tidy the cart"}]
_PI = _events(
    "hook_event_name",
    {"session_id": "s", "cwd": CWD},
    before_agent_start={"prompt": "Tidy the cart"},
    tool_result={"toolCallId": "c", "toolName": "bash", "input": _COMMAND, "content": _TEXT},
    message_end={"content": _TEXT, "stopReason": "stop"},
)
PAYLOADS = {
    "claude-code": _payloads("claude"),
    "codex": _payloads("codex"),
    "gemini-cli": _payloads("gemini"),
    "cursor": _events(
        "hook_event_name",
        {"conversation_id": "s", "generation_id": "g", "workspace_roots": [CWD]},
        beforeSubmitPrompt={"prompt": "Tidy the cart"},
        postToolUse={"tool_name": "Shell", "tool_use_id": "c", "tool_input": _COMMAND, "tool_output": "done"},
        postToolUseFailure={"tool_name": "Shell", "tool_input": _COMMAND, "error_message": "no rule"},
        afterAgentResponse={"text": "Done."},
    ),
    "opencode": _events(
        "hook",
        {"session": {"directory": CWD, "parentID": ""}, "input": {"sessionID": "s", "callID": "c", "tool": "bash"}},
        chat__message={"output": {"message": {"id": "m"}, "parts": _TEXT}},
        tool__execute__after={"output": {"args": _COMMAND, "output": "done", "metadata": {"exit": 0}}},
        tool__error={"output": {"args": _COMMAND, "error": "no rule"}},
    ),
    "antigravity": _events(
        "hook_event_name",
        {"conversationId": "s", "workspacePaths": [CWD], "stepIdx": 2},
        PostToolUse={"toolCall": {"name": "run_command", "args": {"CommandLine": "make"}}, "error": "no rule"},
    ),
    "pi": _PI,
    "omp": _PI,
}


def places(value, path=(), kind=()):
    """The path to each value, with what it has in common with the same field of other records of its type."""
    if isinstance(value, dict):
        tags = (value.get(name) for name in ("type", "kind", "hook_event_name", "hook"))
        tag = next((tag for tag in tags if isinstance(tag, str)), "")
        for key, item in value.items():
            yield from places(item, (*path, key), (*kind, tag, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from places(item, (*path, index), kind)
    if path:
        yield path, kind, value


def fields_of(files):
    """Each field once: the records of the first file that has it, the path to it, and its value."""
    found = {}
    for records in files:
        for path, kind, value in places(records):
            found.setdefault((kind, type(value)), (records, path, value))
    return list(found.values())


def changed(value, path, new):
    if not path:
        return new
    twin = copy.copy(value)
    twin[path[0]] = changed(value[path[0]], path[1:], new)
    return twin


class Readers:
    """Reads as `run` and the hook do, in a product's home."""

    def __init__(self, product):
        self.product, home = product, Home.from_environment(product.env)
        self.privacy = Privacy(home, load_config(home), private_patterns())

    def file(self, content):
        path = self.product.write("in.jsonl", jsonl(content) if isinstance(content, list) else content)
        reading = read(Source(path, path.stat().st_size, "", 0), "{}", self.privacy)
        reading.observations = list(reading.observations)
        return reading

    def payload(self, client_name, payload):
        """What the hook spools."""
        place, client = HookState(self.product.env, 1.8e9), find_client(client_name)
        shutil.rmtree(place.spool, ignore_errors=True)
        for event in client.parse(payload, place):
            if event.kind and redact_field(event.session):  # else the hook logs that it has none
                Recorder(place, client, event).capture()
        return b"".join(path.read_bytes() for path in sorted(self.product.home.glob("spool/*")))
