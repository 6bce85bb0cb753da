"""Reads chats out of the editor's `state.vscdb`. Its `ItemTable` holds the sign-in, and is never queried.

In `cursorDiskKV`, `composerData:CHAT` describes a chat and `bubbleId:CHAT:MESSAGE` is one message. Their order is in
the chat's row, or in the rows `composerConvHeaders:CHAT:NUMBER`. The oldest chats hold their messages themselves.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from consolidator.clients.cursor.folder import field_of, path_of_uri
from consolidator.clients.cursor.payloads import decoded
from consolidator.clients.cursor.records import Call, Chat, Item, Message, Unknown
from consolidator.clients.databases import Connection, column, json_value, opened, rows, tables
from consolidator.clients.lines import Record
from consolidator.clients.reader import items, mapping, string
from consolidator.privacy.tool_calls import text_of, whole_number
from consolidator.text.prose import digest
from consolidator.text.times import parse_time

_CHAT = "composerData:"
_WITH_PREFIX = "FROM cursorDiskKV WHERE key > ?1 AND key < ?1 || char(1114111)"
"""A range up to the last Unicode character, since `LIKE` would not use the index."""
_CHATS_OF_WORKSPACE = "SELECT CAST(value AS BLOB) FROM ItemTable WHERE key = 'composer.composerData'"
_USER, _AGENT = 1, 2
_CLOCK_SLACK_MS = 60_000


def is_editor_database(db: Connection) -> bool:
    return "cursorDiskKV" in tables(db)


def chat_ids(path: Path) -> list[str]:
    with opened(path) as db:
        if not is_editor_database(db):
            return []
        return [key.removeprefix(_CHAT) for key in column(db, f"SELECT key {_WITH_PREFIX} AND value NOT NULL", _CHAT)]


class EditorChats:
    """The chats of one open database."""

    def __init__(self, db: Connection, path: Path) -> None:
        self._db = db
        self._path = path

    def changed(self, seen: dict[str, str], with_messages: bool = True) -> Iterator[bytes | Item]:
        """Each chat that differs from its stamp in `seen`. The file may have gigabytes, so a stamp reads no value."""
        chats = f"SELECT key, rowid, octet_length(value) {_WITH_PREFIX} AND value NOT NULL ORDER BY rowid"
        for key, row_number, size in rows(self._db, chats, _CHAT):
            chat_id = key.removeprefix(_CHAT)
            (messages,) = rows(self._db, f"SELECT count(*), max(rowid) {_WITH_PREFIX}", f"bubbleId:{chat_id}:")
            name, stamp = digest(chat_id), digest([row_number, size], messages)
            if seen.get(name) != stamp:
                try:
                    yield from self._chat(chat_id, messages[0], with_messages)
                except UnicodeError:  # SQLite cannot look up an id that is not valid text
                    yield Unknown("chat with a damaged id")
                seen[name] = stamp

    def _value(self, key: str) -> bytes | Record | None:
        """Nothing for a row that Cursor has cleared. One that is no JSON object is given as it is, to be reported."""
        found = column(self._db, "SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ? AND value NOT NULL", key)
        if not found:
            return None
        value = json_value(found[0])
        return value if isinstance(value, dict) else bytes(found[0])

    def _chat(self, chat_id: str, message_rows: int, with_messages: bool) -> Iterator[bytes | Item]:
        chat = self._value(_CHAT + chat_id)
        if not isinstance(chat, dict):
            if chat:
                yield chat
            return
        listed = self._listed(chat_id, chat)
        if not listed:
            if message_rows:
                yield Unknown("chat with no list of messages")
            return
        parent = self._root_of(chat_id, chat)
        folder = self._folder(chat_id, chat, listed)
        if parent and not folder:
            parent_chat = mapping(self._value(_CHAT + parent))
            folder = self._folder(parent, parent_chat, self._listed(parent, parent_chat))
        yield Chat(chat_id, folder, parent, string(chat.get("name")), chat.get("createdAt"))
        for place, entry in enumerate(listed if with_messages else (), 1):
            message = self._message(chat_id, entry)
            if isinstance(message, bytes):
                yield message
            elif message and not _is_copied(message, chat):
                yield from _items(message, is_unfinished=place == len(listed) and chat.get("status") == "generating")

    def _listed(self, chat_id: str, chat: Record) -> list[Record]:
        in_order = f"SELECT CAST(value AS BLOB) {_WITH_PREFIX} ORDER BY key"
        pages = column(self._db, in_order, f"composerConvHeaders:{chat_id}:")
        paged = [entry for page in pages for entry in items(json_value(page))]
        return paged or items(chat.get("fullConversationHeadersOnly")) or items(chat.get("conversation"))

    def _message(self, chat_id: str, entry: Record) -> bytes | Record | None:
        if "text" in entry:
            return entry
        message = self._value(f"bubbleId:{chat_id}:{string(entry.get('bubbleId'))}")
        return {**entry, **message} if isinstance(message, dict) else message

    def _root_of(self, chat_id: str, chat: Record) -> str:
        """A subagent's most distant ancestor, or nothing for a chat that has no parent."""
        ancestry = [chat_id]
        while (parent := string(mapping(chat.get("subagentInfo")).get("parentComposerId"))) and parent not in ancestry:
            ancestry.append(parent)
            chat = mapping(self._value(_CHAT + parent))
        return ancestry[-1] if len(ancestry) > 1 else ""

    def _folder(self, chat_id: str, chat: Record, listed: list[Record]) -> str:
        workspace = mapping(mapping(chat.get("workspaceIdentifier")).get("uri"))
        uris = mapping(self._message(chat_id, listed[0])).get("workspaceUris") if listed else None
        return (
            string(workspace.get("fsPath") or workspace.get("path"))
            or (path_of_uri(string(uris[0])) if isinstance(uris, list) and uris else "")
            or next((string(repository.get("repoPath")) for repository in items(chat.get("trackedGitRepos"))), "")
            or self._folders_by_chat.get(chat_id, "")
        )

    @cached_property
    def _folders_by_chat(self) -> dict[str, str]:
        """Older versions name a chat's folder only by listing the chat in that workspace's own database."""
        folders: dict[str, str] = {}
        for file in sorted(self._path.parent.parent.glob("workspaceStorage/*/state.vscdb")):
            if folder := path_of_uri(field_of(file.with_name("workspace.json"), "folder")):
                with suppress(OSError), opened(file) as db:
                    for listing in column(db, _CHATS_OF_WORKSPACE):
                        for chat in items(mapping(json_value(listing)).get("allComposers")):
                            folders.setdefault(string(chat.get("composerId")), folder)
        return folders


def _is_copied(message: Record, chat: Record) -> bool:
    """A message that is older than its chat came with a fork, and was not said again."""
    created, said = chat.get("createdAt"), parse_time(message.get("createdAt"))
    started = parse_time(created - _CLOCK_SLACK_MS) if isinstance(created, int | float) else None
    return bool(said and started and said < started)


def _items(message: Record, is_unfinished: bool) -> Iterator[Item]:
    kind, text, time = message.get("type"), string(message.get("text")), message.get("createdAt")
    if kind == _USER:
        if not (message.get("isSimulatedMsg") or mapping(message.get("grouping")).get("isSimulatedMsg")):
            yield Message("prompt", text, time)
    elif kind == _AGENT:
        if not (is_unfinished or message.get("isThought")):
            yield Message("reply", text, time)
        call = mapping(message.get("toolFormerData"))
        if call.get("name"):
            yield _call(call, time)
    else:
        yield Unknown(f"message of type {kind}")


def _call(call: Record, time: object) -> Call:
    name, status, result = string(call.get("name")), call.get("status"), decoded(call.get("result"))
    arguments = decoded(call.get("rawArgs")) or call.get("params")
    details, error = mapping(result), decoded(call.get("error"))
    return Call(
        name,
        arguments,
        string(mapping(error).get("modelVisibleErrorMessage")) or text_of(result) or text_of(error),
        whole_number(details.get("exitCodeV2", details.get("exitCode"))),
        is_rejected=status == "cancelled" or details.get("rejected") is True or call.get("userDecision") == "rejected",
        has_failed=status == "error",
        is_running=status == "loading",
        time=time,
    )
