"""Reads OpenCode's sessions as `opencode export` prints them. Its database is given the same shape first."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from consolidator.clients.lines import Record
from consolidator.clients.opencode import payloads
from consolidator.clients.opencode.database import changed_sessions, is_opencode_database
from consolidator.clients.reader import Reader, items, mapping, string
from consolidator.clients.typed_text import typed_text
from consolidator.errors import BadRecordError
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.clip import redact_field

_BOOKKEEPING = {
    "step-start", "step-finish", "reasoning", "patch", "snapshot", "file", "agent", "subtask", "retry", "compaction",
}  # fmt: skip
_UNNAMED = ("New session - ", "Child session - ")


class OpenCodeReader(Reader):
    """Reads one exported session, or the sessions of a database."""

    name = "opencode"
    noun = "session"

    @staticmethod
    def recognizes(record: Record) -> bool:
        return isinstance(record.get("messages"), list) and "id" in mapping(record.get("info"))

    @staticmethod
    def recognizes_database(path: Path) -> bool:
        return is_opencode_database(path)

    @staticmethod
    def database_records(path: Path, seen: dict[str, str]) -> Iterable[bytes | Record]:
        return changed_sessions(path, seen)

    def split(self, record: Record) -> Iterable[Record]:
        return [record, *items(record.get("messages"))]

    def read(self, record: Record) -> Iterator[Observation]:
        if "messages" in record:
            yield from self._begin(mapping(record.get("info")))
            return
        message, state = mapping(record.get("info")), self.state
        created = mapping(message.get("time")).get("created")
        if not isinstance(record.get("parts"), list) or not isinstance(created, int | float):
            raise BadRecordError(
                f"message {redact_field(string(message.get('id')))} has no `parts` or no `time.created`"
            )
        self.note_time(created)
        # A fork copies history under new ids and keeps its times, so a message is known by its time.
        for observation in self._message(message, items(record["parts"]), created):
            observation.copied = created < state["created"]
            yield observation

    def _begin(self, session: Record) -> Iterator[Observation]:
        state, parent, title = self.state, string(session.get("parentID")), string(session.get("title"))
        state["session"] = redact_field(parent or string(session.get("id"))) or state["session"]
        state["cwd"], state["delegated"] = redact_field(string(session.get("directory"))), bool(parent)
        state["headless"], state["fork"] = payloads.is_headless(session), "(fork #" in title
        created = mapping(session.get("time")).get("created")
        state["created"] = created if isinstance(created, int | float) else 0
        self.note_time(created)
        self.upsert_session(state["session"], self.name, state["cwd"])
        if title and not parent and not title.startswith(_UNNAMED) and not state["fork"]:
            yield self.event("context", (state["session"], "title"), title, "title")

    def _message(self, message: Record, parts: list[Record], created: float) -> Iterator[Observation]:
        state = self.state
        if message.get("role") == "user":
            if not state["delegated"]:
                yield from self._prompt(message, payloads.prompt_of(parts), created)
            return
        is_over = "completed" in mapping(message.get("time"))
        for index, part in enumerate(parts):
            kind, times = string(part.get("type")), mapping(part.get("time"))
            if kind == "tool":
                yield from self._tool(part, (created, part.get("callID") or index))
            elif kind == "text":
                is_for_user = not (state["delegated"] or message.get("summary") is True or part.get("synthetic"))
                is_complete = is_over or "end" in times or not times
                if is_for_user and is_complete:
                    self.note_time(times.get("end"))
                    yield from self._text_event("reply", created, string(part.get("text")), "", string(part.get("id")))
            elif kind not in _BOOKKEEPING:
                self.note_unknown_type(kind)
        if mapping(message.get("error")).get("name") == "MessageAbortedError" and not state["delegated"]:
            yield self.event("interrupt", created)

    def _prompt(self, message: Record, stored: str, created: float) -> Iterator[Observation]:
        # A fork does not inherit the mark of a headless session, so there the quotes are the only sign.
        bare = payloads.unquoted(stored)
        is_headless = self.state["headless"] or (self.state["fork"] and bare != stored)
        text, origin = (bare, "headless") if is_headless else (stored, "typed")
        for prompt in self._text_event("prompt", created, typed_text(text), origin, string(message.get("id"))):
            prompt.key = self.event("prompt", created, stored).key  # the same in a session and in its fork
            yield prompt

    def _text_event(self, kind: str, identity: object, text: str, origin: str, twin: str = "") -> Iterator[Observation]:
        observation = self.event(kind, identity, text, origin)
        if observation.text:
            observation.twin = redact_field(twin)
            yield observation

    def _tool(self, part: Record, identity: object) -> Iterator[Observation]:
        result, is_delegated = mapping(part.get("state")), self.state["delegated"]
        self.note_time(mapping(result.get("time")).get("end"))
        observation = self.event("tool", identity, origin="subagent" if is_delegated else "")
        name, given = payloads.call_of(redact_field(string(part.get("tool"))), result.get("input"))
        output, exit_code = payloads.result_of(name, result)
        error = string(result.get("error"))
        is_rejected = error.startswith((payloads.REJECTED, "Tool execution aborted"))
        arguments, output = self.privacy.call(name, given, "" if is_rejected else error or output, observation.cwd)
        tool = observation.tool = ToolCall(
            name, arguments, output, exit_code, id=redact_field(string(part.get("callID")))
        )
        if result.get("status") not in ("completed", "error"):
            tool.status = "unfinished"
        elif error or exit_code:
            tool.status = "rejected" if is_rejected else "error"
        yield observation
        yield from self._text_event("prompt", identity, typed_text(payloads.feedback_in(error)), "rejection")
