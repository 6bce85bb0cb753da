"""Reads Cursor's agent transcripts, and the chats that come out of its databases."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from consolidator.clients.cursor import payloads
from consolidator.clients.cursor.cli_database import chat_items, is_cli_database
from consolidator.clients.cursor.editor_database import EditorChats, is_editor_database
from consolidator.clients.cursor.folder import folder_of_project
from consolidator.clients.cursor.messages import user_turn, words_in
from consolidator.clients.cursor.records import Call, Chat, Item, Message, Unknown
from consolidator.clients.databases import opened
from consolidator.clients.lines import Record
from consolidator.clients.reader import Reader, call_status, items, mapping, string
from consolidator.clients.typed_text import typed_text
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.clip import redact_field
from consolidator.text.prose import digest
from consolidator.text.times import format_time, parse_time

_EDITING_TOOLS = ("Write", "Edit", "apply_patch")
_HIDDEN_REASONING = "[REDACTED]"
_TOO_LATE = "9999"
"""The last year that Python has, so a message may not fit after it."""


class CursorReader(Reader):
    """Reads one transcript, or the chats of a database."""

    name = "cursor"
    noun = "session"

    @staticmethod
    def recognizes(record: Record) -> bool:
        """Other clients give such records a `type`."""
        if record.get("type") == "turn_ended":
            return "status" in record and set(record) <= {"type", "status", "error"}
        has_parts = isinstance(mapping(record.get("message")).get("content"), list)
        return has_parts and "role" in record and "type" not in record

    @staticmethod
    def recognizes_database(path: Path) -> bool:
        with opened(path) as db:
            return is_editor_database(db) or is_cli_database(db, path)

    @staticmethod
    def database_records(path: Path, seen: dict[str, str]) -> Iterable[bytes | Record]:
        return _database_records(path, seen, with_messages=True)

    @classmethod
    def database_outline(cls, path: Path) -> Iterable[bytes | Record]:
        return _database_records(path, {}, with_messages=False)

    def read(self, record: Record) -> Iterator[Observation]:
        if isinstance(stored := record.get("item"), Item):
            yield from self._observe(stored)
            return
        if "chat" not in self.state:
            yield from self._begin(_chat_at(self.path, self.privacy.excluded_folders))
        for item in _transcript_items(record):
            for observation in self._observe(item):
                observation.copied = True  # it gives way to a database's record
                self.upsert_session(self.state["session"], self.name, self.state["cwd"])
                yield observation
        self.state["has_turns"] = True  # the editor may write nothing here but the ends of turns

    def _observe(self, item: Item) -> Iterator[Observation]:
        if isinstance(item, Unknown):
            self.note_unknown_type(item.what)
        elif isinstance(item, Chat):
            yield from self._begin(item)
            self.upsert_session(self.state["session"], self.name, self.state["cwd"])
        elif isinstance(item, Call):
            self._advance_time(item.time)
            yield self._tool(item)
        else:
            self._advance_time(item.time)
            text = typed_text(payloads.prompt_of(item.text)) if item.kind == "prompt" else item.text
            observation = self.event(item.kind, None, text, "typed" if item.kind == "prompt" else "")
            if (observation.text or item.kind == "interrupt") and not self.state["delegated"]:
                observation.key = self._key(item.kind, observation.text.split())
                yield observation

    def _begin(self, chat: Chat) -> Iterator[Observation]:
        state = self.state
        state["chat"], state["session"] = redact_field(chat.id), redact_field(chat.parent or chat.id)
        state["cwd"], state["delegated"] = redact_field(chat.folder), bool(chat.parent)
        state["repeats"], state["has_time"] = {}, False
        self._advance_time(chat.time)
        if chat.title and not chat.parent:
            yield self.event("context", (state["session"], "title"), chat.title, "title")

    def _advance_time(self, stated: object) -> None:
        """Many messages have no time, or only the minute. Each is put after the one before, which keeps their order."""
        state, time = self.state, parse_time(stated)
        following = format_time(datetime.fromisoformat(state["time"]) + timedelta(milliseconds=1))
        if not time or time >= _TOO_LATE:
            state["time"] = following
            return
        state["time"] = max(time, following) if state["has_time"] else time
        state["has_time"] = True

    def _key(self, kind: str, content: object) -> str:
        """The histories share no ids, so an event is known by its content and by how often the chat has had that."""
        repeats, same = self.state["repeats"], digest(self.state["chat"], kind, content)
        repeats[same] = repeats.get(same, 0) + 1
        return digest(same, repeats[same])

    def _tool(self, call: Call) -> Observation:
        observation = self.event("tool", None, origin="subagent" if self.state["delegated"] else "")
        name, given = payloads.call_of(redact_field(call.name), call.arguments)
        twin = payloads.twin_of(name, given)
        # Without its arguments there is no telling whether a result holds an ignored file.
        result = call.output if given and not call.is_rejected else ""
        arguments, output = self.privacy.call(name, given, result, observation.cwd)
        has_failed = call.has_failed or bool(call.exit_code)
        tool = observation.tool = ToolCall(name, arguments, output, call.exit_code)
        tool.status = "unfinished" if call.is_running else call_status(call.is_rejected, has_failed)
        observation.key = self._key("tool", twin)
        if not (call.is_running or call.is_rejected):  # or else a hook's record is the better one, or of another call
            observation.twin = twin
        return observation


def _database_records(path: Path, seen: dict[str, str], with_messages: bool) -> Iterator[bytes | Record]:
    with opened(path) as db:
        if is_editor_database(db):
            found = EditorChats(db, path).changed(seen, with_messages)
        else:
            found = chat_items(db, path, with_messages)
        yield from (item if isinstance(item, bytes) else {"item": item} for item in found)


def _chat_at(transcript: Path, excluded: list[str]) -> Chat:
    """Only its path tells: `PROJECT/agent-transcripts/CHAT/CHAT.jsonl`, or `CHAT/subagents/SUBAGENT.jsonl`."""
    project = next((folder.parent for folder in transcript.parents if folder.name == "agent-transcripts"), None)
    parent = transcript.parent.parent.name if transcript.parent.name == "subagents" else ""
    return Chat(transcript.stem, folder_of_project(project, excluded) if project else "", parent)


def _transcript_items(record: Record) -> Iterator[Item]:
    """A transcript has no results. A command would seem to have passed, so of the calls only edits are taken."""
    role, content = record.get("role"), mapping(record.get("message")).get("content")
    if record.get("type") == "turn_ended":
        if record.get("status") == "aborted":
            yield Message("interrupt")
    elif role == "user" and content is not None:
        yield Message("prompt", *user_turn(words_in(content)))
    elif role == "assistant" and content is not None:
        yield Message("reply", words_in(content).rstrip().removesuffix(_HIDDEN_REASONING))
        for part in items(content):
            name, given = string(part.get("name")), part.get("input")
            if part.get("type") == "tool_use" and payloads.call_of(name, given)[0] in _EDITING_TOOLS:
                yield Call(name, given)
    elif role not in ("system", "tool"):
        yield Unknown(string(record.get("type") or role))
