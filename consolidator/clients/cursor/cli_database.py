"""Reads the one chat in a `store.db` of Cursor's CLI.

`meta` has a row of JSON in hexadecimal, which names the root among the `blobs`. The root is a protocol buffer whose
field 1 lists the messages that the model is sent. Each of those is a blob of JSON.
"""

from collections.abc import Iterator
from pathlib import Path

from consolidator.clients.cursor.folder import field_of
from consolidator.clients.cursor.messages import user_turn, words_in
from consolidator.clients.cursor.records import Call, Chat, Item, Message, Unknown
from consolidator.clients.databases import Connection, column, json_value, rows, tables
from consolidator.clients.lines import Record
from consolidator.clients.reader import items, mapping, string
from consolidator.privacy.tool_calls import text_of
from consolidator.text.patterns import lazy

_WORKSPACE = lazy(r"(?m)^Workspace Path: (.+)$")
_COMMAND_RESULT = lazy(r"(?s)Exit code: (-?\d{1,10})\n\nCommand output:\n\n```\n(.*)\n```")
_UNNAMED = "New Agent"
_FIXED_SIZES = {1: 8, 5: 4}
"""By wire type. The others are a number, or a length and that many bytes."""


def is_cli_database(db: Connection, path: Path) -> bool:
    """It has no tables until the first prompt."""
    present = tables(db)
    return {"meta", "blobs"} <= present or (path.name == "store.db" and not present)


def chat_items(db: Connection, path: Path, with_messages: bool = True) -> Iterator[bytes | Item]:
    stored = column(db, "SELECT CAST(value AS BLOB) FROM meta WHERE key = '0'") if tables(db) else []
    if not stored:
        return
    try:
        meta = mapping(json_value(bytes.fromhex((stored[0] or b"").decode())))
        numbers = _message_rows(db, string(meta["latestRootBlobId"]))
    except (ValueError, LookupError):
        yield Unknown("chat with no list of messages")
        return
    if not numbers:
        return
    family, title = mapping(meta.get("subagentInfo")), string(meta.get("name"))
    yield Chat(
        string(meta.get("agentId")) or path.parent.name,
        field_of(path.with_name("meta.json"), "cwd") or _stated_folder(db, numbers),
        string(family.get("rootParentAgentId") or family.get("parentAgentId")),
        "" if title == _UNNAMED else title,
        meta.get("createdAt"),
    )
    arguments: dict[str, object] = {}
    for number in numbers if with_messages else ():
        if message := _message(db, number):
            yield from _items(message, arguments)
        else:
            yield Unknown("message that is no JSON object")


def _message(db: Connection, number: int) -> Record:
    """In a damaged file, the index may name a row that is not there."""
    found = column(db, "SELECT CAST(data AS BLOB) FROM blobs WHERE rowid = ?", number)
    return mapping(json_value(found[0])) if found else {}


def _message_rows(db: Connection, root_id: str) -> list[int]:
    """After a summary the root no longer lists the earlier messages. They are still there, in the order of writing."""
    if not root_id:
        return []
    (root,) = column(db, "SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?", root_id)
    row_of = dict(rows(db, "SELECT id, rowid FROM blobs"))
    listed = [row_of[name.hex()] for name in _first_field(root or b"") if name.hex() in row_of]
    if not listed:
        raise ValueError("the root lists no message")
    first_prompt = next((number for number in listed if _has_query(_message(db, number))), max(listed))
    earlier = "SELECT rowid FROM blobs WHERE rowid < ? AND substr(CAST(data AS BLOB), 1, 1) = ?"
    unlisted = sorted(set(column(db, earlier, first_prompt, b"{")).difference(listed))
    return [number for number in unlisted if "role" in _message(db, number)] + listed


def _first_field(buffer: bytes) -> Iterator[bytes]:
    position = 0
    while position < len(buffer):
        tag, position = _varint(buffer, position)
        field, wire_type = divmod(tag, 8)
        if wire_type in _FIXED_SIZES:
            position += _FIXED_SIZES[wire_type]
            continue
        size, position = _varint(buffer, position)
        if wire_type == 2:
            position += size
            if field == 1:
                yield buffer[position - size : position]


def _varint(buffer: bytes, position: int) -> tuple[int, int]:
    """The number, and the position after it."""
    number = 0
    for index, byte in enumerate(buffer[position : position + 10]):
        number |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return number, position + index + 1
    raise ValueError("a number does not end")


def _has_query(message: Record) -> bool:
    return message.get("role") == "user" and bool(user_turn(words_in(message.get("content"))).query)


def _stated_folder(db: Connection, numbers: list[int]) -> str:
    for number in numbers[:5]:
        text = text_of(_message(db, number).get("content")).lstrip()
        if text.startswith("<user_info>") and (found := _WORKSPACE.search(text)):
            return found[1].strip()
    return ""


def _items(message: Record, arguments: dict[str, object]) -> Iterator[Item]:
    """`arguments` has those of the calls that await their results."""
    role, content = message.get("role"), message.get("content")
    if role == "user":
        yield Message("prompt", *user_turn(words_in(content)))
    elif role == "assistant":
        yield Message("reply", words_in(content))
        calls = (part for part in items(content) if part.get("type") == "tool-call")
        arguments.update({string(call.get("toolCallId")): call.get("args") for call in calls})
    elif role == "tool":
        for part in items(content):
            given = arguments.pop(string(part.get("toolCallId")), None)
            yield _call(string(part.get("toolName")), given, text_of(part.get("result")))
    elif role != "system":
        yield Unknown(f"message of {role}")


def _call(name: str, arguments: object, result: str) -> Call:
    if name == "Shell" and (found := _COMMAND_RESULT.match(result)):
        return Call(name, arguments, found[2].rstrip("\n"), int(found[1]))
    # A command whose result states no exit status was refused, or is still running.
    return Call(name, arguments, result, has_failed=result.startswith("Error"), is_running=name == "Shell")
