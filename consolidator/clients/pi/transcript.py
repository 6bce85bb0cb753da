"""Reads Pi's session files, and what OMP's have in common with them."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from consolidator.clients.lines import Record
from consolidator.clients.pi import CLIENT, Pi, payloads
from consolidator.clients.pi.folders import cwd_of_parent
from consolidator.clients.pi.templates import Templates, skill_command
from consolidator.clients.pi.tree import Tree
from consolidator.clients.reader import Reader, call_status, items, mapping, string
from consolidator.clients.typed_text import typed_text
from consolidator.errors import BadRecordError
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.clip import PROMPT_LIMIT, clean, redact_field
from consolidator.privacy.ignore import DROPPED
from consolidator.privacy.policy import Privacy
from consolidator.privacy.tool_calls import text_of

_BOOKKEEPING = {
    "model_change", "thinking_level_change", "usage", "compaction", "context_edit", "label", "title", "model_usage",
    "service_tier_change", "ttsr_injection", "credential_pin", "mode_change", "reset_boundary",
}  # fmt: skip
# Besides the client's and the extensions' messages, these are what the user ran with `!` or `$`, or attached with `@`.
_OTHER_ROLES = {
    "system", "developer", "custom", "hookMessage", "branchSummary", "compactionSummary", "bashExecution",
    "pythonExecution", "fileMention",
}  # fmt: skip
_NOT_RUN = (
    "consolidator denied this call", "consolidator refused this memory write", "Tool execution was blocked",
    "Tool call denied by user", "Tool was not executed", "Skipped due to ",
)  # fmt: skip
_IMPORTED = ("claude-", "codex-")
"""Begins the id of an entry that OMP copied from another client's session."""
_MAX_OPEN_CALLS = 200


class PiReader(Reader):
    """Reads the file of one session or subagent."""

    name = "pi"
    noun = "session"
    client: Pi = CLIENT

    def __init__(self, privacy: Privacy, state: dict[str, Any]) -> None:
        super().__init__(privacy, state)
        self._tree = Tree(state)
        self._turn = 0
        """The turn to which the entry that is being read belongs."""
        self._calls: dict[str, dict[str, Any]] = state.setdefault("calls", {})

    @staticmethod
    def recognizes(record: Record) -> bool:
        if record.get("type") == "message":
            return "parentId" in record and "role" in mapping(record.get("message"))
        return record.get("type") == "session" and "id" in record and "cwd" in record

    def read(self, record: Record) -> Iterator[Observation]:
        kind, state = string(record.get("type")), self.state
        if kind == "title":  # OMP rewrites this line in place, and `title_change` says the same
            return
        self.note_time(record.get("timestamp"))
        if "began" not in state:
            self._begin(record if kind == "session" else {})
        self.upsert_session(state["session"], self._agent, state.get("parent_cwd") or state["cwd"])
        if kind == "session":
            yield from self._text_event("context", "title", string(record.get("title")), "title")
            return
        self._turn = self._tree.turn_of(record)
        try:
            for observation in self._entry(kind, record):
                observation.copied = observation.time < state["began"]
                yield observation
        finally:
            self._tree.add(self._turn, redact_field(string(record.get("id"))))

    def _begin(self, header: Record) -> None:
        """A fork begins with copies of older entries, which keep their times."""
        state = self.state
        began, parent = payloads.parent_of(str(self.path))
        own = string(header.get("id")) or self.path.stem.partition("Z_")[2]
        state["session"] = redact_field(parent or own) or state["session"]
        state["cwd"], state["delegated"] = redact_field(string(header.get("cwd"))), bool(parent)
        if parent:  # a subagent may work in a temporary copy of the project
            state["parent_cwd"] = redact_field(cwd_of_parent(self.path, parent))
        state["began"] = began or (state["time"] if header.get("parentSession") else "")

    @cached_property
    def _agent(self) -> str:
        """The files of an older OMP look just like Pi's."""
        return "omp" if ".omp" in self.path.parts else self.name

    def _entry(self, kind: str, entry: Record) -> Iterator[Observation]:
        state = self.state
        if kind == "message":
            yield from self._message(entry)
        elif kind == "custom":
            if entry.get("customType") == "consolidator":
                self._keep_note(mapping(entry.get("data")))
        elif kind == "custom_message":
            if entry.get("customType") == "skill-prompt" and entry.get("attribution") == "user":
                skill = mapping(entry.get("details"))
                typed = string(skill.get("prompt")) or f"/skill:{string(skill.get('name'))} {string(skill.get('args'))}"
                yield from self._prompt(entry, state["time"], typed, is_headless=False)
        elif kind == "branch_summary":
            details = mapping(entry.get("details"))
            if "startedAt" in details or "discardedEntryId" in details:
                self._turn = self._tree.current  # OMP shortened its own context; the user took nothing back
            yield from self._go_on_from_here()
        elif kind == "session_init":
            state["delegated"] = True
        elif kind in ("session_info", "title_change"):
            origin = "title" if entry.get("source") == "auto" else "name"
            yield from self._text_event("context", origin, string(entry.get("name") or entry.get("title")), origin)
        elif kind not in _BOOKKEEPING:
            self.note_unknown_type(kind)

    def _keep_note(self, note: Record) -> None:
        """The extension says, just before a message, what the file would not: see `plugin.js`."""
        typed = note.get("typed")
        self.state["note"] = {
            "message": note["message"] if isinstance(note.get("message"), int) else None,
            "typed": clean(payloads.without_attachments(typed), PROMPT_LIMIT) if isinstance(typed, str) else None,
            "headless": note.get("headless") is True,
        }

    def _message(self, entry: Record) -> Iterator[Observation]:
        message = mapping(entry.get("message"))
        role = string(message.get("role"))
        if role in _OTHER_ROLES:
            return
        if role not in ("user", "assistant", "toolResult"):
            self.note_unknown_type(f"message of role {role}")
            return
        if not isinstance(message.get("content"), str | list):
            raise BadRecordError("`message.content` is missing, or neither text nor a list")
        # Not the entry's id, which the upgrade of an old file makes up.
        identity = (self.state["time"], message.get("timestamp"))
        if role == "assistant":
            yield from self._reply(message, identity)
        elif role == "toolResult":
            yield from self._close_call(message, identity)
        elif message.get("attribution") != "agent" and not message.get("synthetic"):
            note = self.state.pop("note", {})
            note = note if note.get("message") == message.get("timestamp") else {}
            typed = note.get("typed")
            text = self._as_typed(_text_in(message)) if typed is None else typed
            yield from self._prompt(entry, identity, text, bool(note.get("headless")))

    def _as_typed(self, text: str) -> str:
        return skill_command(text) or self._templates.command(text) or text

    @cached_property
    def _templates(self) -> Templates:
        """Those of the user, beside the folder of all sessions, and those of the project."""
        homes = [folder.parent for folder in self.path.parents if folder.name == "sessions"][:1]
        if cwd := self.state["cwd"]:
            homes += [Path(cwd, name) for name in (".pi", ".omp", ".claude")]
        return Templates(home / name for home in homes for name in ("prompts", "commands"))

    def _prompt(self, entry: Record, identity: object, text: str, is_headless: bool) -> Iterator[Observation]:
        if self.state["delegated"]:
            return
        origin = "queued" if self.state.get("is_working") and self._turn == self._tree.current else "typed"
        if is_headless:
            origin = "headless"
        elif string(entry.get("id")).startswith(_IMPORTED):
            origin = "imported"
        yield from self._go_on_from_here()
        prompt = self.event("prompt", identity, typed_text(payloads.without_attachments(text)), origin)
        # A template may have changed by the time that a fork is read, so the text stays out of the key.
        prompt.key = self.event("prompt", identity).key
        if prompt.text:
            self._turn = self._tree.begin_turn(prompt.key, origin)
            yield prompt

    def _go_on_from_here(self) -> Iterator[Observation]:
        """Moving in the tree writes nothing, so it shows only in the parent of the next prompt or summary."""
        left, regained = self._tree.move_to(self._turn)
        if left or regained:
            observation = self.event("context", (self.state["time"], left, regained), origin="rewind")
            observation.rewinds, observation.restores = left, regained
            yield observation

    def _reply(self, message: Record, identity: object) -> Iterator[Observation]:
        state = self.state
        state["is_working"] = message.get("stopReason") == "toolUse"
        yield from self._text_event("reply", identity, _text_in(message))
        if message.get("stopReason") == "aborted" and not state["delegated"]:
            yield self.event("interrupt", identity)
        for block in items(message["content"]):
            if block.get("type") == "toolCall":
                call = self._call(block, identity)
                self._calls[call["id"]] = call
        while len(self._calls) > _MAX_OPEN_CALLS:
            yield self._unanswered(self._calls.pop(next(iter(self._calls))))

    def _text_event(self, kind: str, identity: object, text: str, origin: str = "") -> Iterator[Observation]:
        identity = (self.state["session"], identity) if kind == "context" else identity
        if text and not self.state["delegated"] and (observation := self.event(kind, identity, text, origin)).text:
            yield observation

    def _call(self, block: Record, identity: object) -> dict[str, Any]:
        name, arguments = self.client.call_of(string(block.get("name")), block.get("arguments"))
        call_id = redact_field(string(block.get("id")))
        key = self.event("tool", (identity, call_id)).key
        return {"id": call_id, "key": key, "name": redact_field(name), "input": arguments, "time": self.state["time"]}

    def _close_call(self, result: Record, identity: object) -> Iterator[Observation]:
        # Pi keeps the calls that a script made, but their output only if they failed.
        for nested in items(mapping(result.get("nestedCalls")).get("calls")):
            call = self._call(nested, identity)
            if nested.get("status") == "unfinished":
                yield self._unanswered(call)
            else:
                yield self._finished(call, nested.get("error"), nested.get("status") == "error")
        call_id = redact_field(string(result.get("toolCallId")))
        if call_id in self._calls:
            call = self._calls.pop(call_id)
            if call["name"] == "Bash" and payloads.is_still_running(result):
                call["input"]["run_in_background"] = True
            yield self._finished(call, result["content"], bool(result.get("isError")))
        else:  # there is no telling which file the output is from
            call = self._call({"id": call_id, "name": result.get("toolName")}, identity)
            yield self._finished(call, "", bool(result.get("isError")))

    def _finished(self, call: dict[str, Any], content: object, failed: bool) -> Observation:
        rejected = failed and text_of(content).startswith(_NOT_RUN)
        output, exit_code = ("", None) if rejected else payloads.result_of(call["name"], content, failed)
        observation, tool = self._tool(call, output)
        tool.exit_code, tool.status = exit_code, call_status(rejected, failed)
        return observation

    def _tool(self, call: dict[str, Any], output: str) -> tuple[Observation, ToolCall]:
        observation = self.event("tool", None, origin="subagent" if self.state["delegated"] else "")
        arguments, output = self.privacy.call(call["name"], call["input"], output, observation.cwd)
        tool = ToolCall(call["name"], arguments, DROPPED if call.get("withheld") else output, id=call["id"])
        observation.key, observation.tool = call["key"], tool
        return observation, tool

    def _unanswered(self, call: dict[str, Any]) -> Observation:
        observation, tool = self._tool(call, "")
        observation.time, tool.status = call["time"], "unfinished"
        observation.copied = observation.time < self.state["began"]
        # The call waits in the stored state, so it is redacted now; `withheld` remembers what that hid.
        call["input"], call["withheld"] = tool.input, tool.output == DROPPED
        return observation

    def unfinished(self) -> Iterator[Observation]:
        return map(self._unanswered, self._calls.values())


def _text_in(message: Record) -> str:
    """Without thinking, calls and images."""
    content = message["content"]
    if isinstance(content, str):
        return content
    return text_of([block for block in items(content) if block.get("type") == "text"])
