"""Reads Copilot CLI's `events.jsonl`, which `schemas/session-events.schema.json` in its package describes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from consolidator.clients.base import call_twin
from consolidator.clients.copilot_cli import payloads
from consolidator.clients.lines import Record
from consolidator.clients.reader import Reader, call_status, mapping, string
from consolidator.clients.typed_text import typed_text
from consolidator.errors import BadRecordError
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.clip import PROMPT_LIMIT, clean, redact_field
from consolidator.privacy.ignore import DROPPED
from consolidator.privacy.tool_calls import whole_number
from consolidator.text.prose import digest
from consolidator.text.times import parse_time

# Each version adds events to these families.
_BOOKKEEPING = (
    "session.", "assistant.", "model.", "hook.", "permission.", "skill.", "subagent.", "system.", "tool.",
    "tool_search.", "external_tool.", "human_response.", "mcp.",
)  # fmt: skip
_HEADLESS = "You are running in non-interactive mode"
_HOOK_GUIDANCE = "Additional guidance from postToolUse"


class CopilotReader(Reader):
    """Reads one session, with its subagents' calls."""

    name = "copilot-cli"
    noun = "session"

    @staticmethod
    def recognizes(record: Record) -> bool:
        is_event = "parentId" in record and isinstance(record.get("data"), dict)
        return is_event and record.get("type") in ("session.start", "user.message", "assistant.message")

    def read(self, record: Record) -> Iterator[Observation]:
        state, kind, data = self.state, string(record.get("type")), mapping(record.get("data"))
        self.note_time(record.get("timestamp"))
        if kind == "session.start":
            state["session"] = redact_field(string(data.get("sessionId"))) or state["session"]
            state["started"] = parse_time(data.get("startTime")) or ""
        elif state["session"] == "events":  # the file has lost its first line
            state["session"] = redact_field(self.path.parent.name)
        self._note_place(kind, data)
        is_delegated = bool(record.get("agentId") or data.get("parentToolCallId"))
        if kind == "tool.execution_start":
            self._start_call(record.get("id"), data, is_delegated)
        elif kind == "tool.execution_complete":
            yield from self._finish_call(data)
        elif kind == "permission.completed":
            yield from self._permission(record.get("id"), data)
        elif kind not in ("user.message", "abort") and not kind.startswith(_BOOKKEEPING):
            self.note_unknown_type(kind)
        elif not is_delegated:
            yield from self._conversation(kind, record.get("id"), data)

    def _note_place(self, kind: str, data: Record) -> None:
        state, place = self.state, {}
        if kind in ("session.start", "session.resume"):
            place, state["knows_mode"] = mapping(data.get("context")), False
        elif kind == "session.context_changed":
            place = data
        if cwd := string(place.get("cwd")):
            state["cwd"] = redact_field(cwd)
        elif "cwd" not in state:
            state["cwd"] = redact_field(_folder_stated_beside(self.path))
        host, repository = string(place.get("repositoryHost")), string(place.get("repository"))
        url = f"https://{host}/{repository}" if kind == "session.start" and host == "github.com" and repository else ""
        session = self.upsert_session(state["session"], self.name, state["cwd"], url)
        session.branch = session.branch or redact_field(string(place.get("branch")))

    def _conversation(self, kind: str, identity: object, data: Record) -> Iterator[Observation]:
        state = self.state
        if kind == "system.message":
            state["headless"], state["knows_mode"] = _HEADLESS in string(data.get("content"))[:300], True
        elif kind == "hook.start" and data.get("hookType") == "userPromptSubmitted":
            self._note_what_hooks_saw(mapping(data.get("input")))
        elif kind == "hook.end" and data.get("hookType") == "agentStop":
            state["sent_back"] = digest(string(mapping(data.get("output")).get("reason")).split())
        if kind in ("system.message", "user.message", "assistant.message", "abort", "session.shutdown"):
            yield from self._release_prompt()
        if kind == "user.message":
            yield from self._prompt(identity, data)
        elif kind == "assistant.message":
            reply = self._event("reply", identity, _content(data))
            if reply.text:
                yield reply
        elif kind == "abort":
            yield self._event("interrupt", identity)

    def _event(self, kind: str, identity: object, text: str = "", origin: str = "") -> Observation:
        """A fork copies events with their ids and times, and has a later start."""
        observation = self.event(kind, (identity, self.state["time"]), text, origin)
        observation.copied = observation.time < self.state.get("started", "")
        return observation

    def _note_what_hooks_saw(self, payload: Record) -> None:
        """A slash command is stored as it was typed, and reaches a hook expanded."""
        if not payload.get("agentId"):
            sent = payloads.prompt_of(string(payload.get("prompt")))
            self.state["hooks_saw"] = clean(typed_text(sent), PROMPT_LIMIT)

    def _prompt(self, identity: object, data: Record) -> Iterator[Observation]:
        """A prompt that nobody typed is kept only to take the place of the hook's record, which cannot tell."""
        state, content = self.state, _content(data).strip()
        hooks_saw, text = state.pop("hooks_saw", ""), typed_text(payloads.prompt_of(content))
        has_source = data.get("source") not in (None, "", "user") or data.get("isAutopilotContinuation")
        is_typed = content and not has_source and state.get("sent_back") != digest(content.split())
        if not (hooks_saw or (is_typed and text)):
            return
        prompt = self._event("prompt", identity, text or content or hooks_saw, "typed" if is_typed else "headless")
        prompt.twin = digest(hooks_saw.split()) if hooks_saw else ""
        state["held"] = msgspec.to_builtins(prompt)
        if state.get("knows_mode"):
            yield from self._release_prompt()

    def _release_prompt(self) -> Iterator[Observation]:
        """Only the system message says that a script sent a prompt, and it comes after the first one."""
        if held := self.state.pop("held", None):
            prompt = msgspec.convert(held, Observation)
            if self.state.get("headless"):
                prompt.origin = "headless"
            yield prompt

    def _start_call(self, identity: object, data: Record, is_delegated: bool) -> None:
        name, given = payloads.call_of(redact_field(string(data.get("toolName"))), data.get("arguments"))
        observation = self._event("tool", identity, origin="subagent" if is_delegated else "")
        observation.twin = call_twin(name, given)
        call_id = redact_field(string(data.get("toolCallId")))
        arguments, output = self.privacy.call(name, given, "", observation.cwd)
        observation.tool = ToolCall(name, arguments, output, status="unfinished", id=call_id)
        self._calls[call_id] = msgspec.to_builtins(observation)

    @property
    def _calls(self) -> dict[str, Any]:
        calls: dict[str, Any] = self.state.setdefault("calls", {})
        return calls

    def _finish_call(self, data: Record) -> Iterator[Observation]:
        """A command that the user ran with `!` has no start, and is passed over."""
        waiting = self._calls.pop(redact_field(string(data.get("toolCallId"))), None)
        observation = waiting and msgspec.convert(waiting, Observation)
        if not observation or not (tool := observation.tool):
            return
        error = mapping(data.get("error"))
        is_rejected = error.get("code") in ("denied", "rejected")
        result = string(mapping(data.get("result")).get("content")) or string(error.get("message"))
        output, tool.exit_code = payloads.result_of(tool.name, _without_guidance(result))
        if (stated := whole_number(mapping(data.get("shellExecution")).get("exitCode"))) is not None:
            tool.exit_code = stated
        elif tool.name == "Bash" and payloads.is_still_running(output):
            tool.input["run_in_background"] = True
        if tool.output != DROPPED:
            tool.input, tool.output = self.privacy.call(
                tool.name, tool.input, "" if is_rejected else output, observation.cwd
            )
        tool.status = call_status(is_rejected, data.get("success") is False or bool(tool.exit_code))
        if is_rejected:
            observation.twin = ""  # no hook recorded it
        observation.time = self.state["time"]
        yield observation

    def _permission(self, identity: object, data: Record) -> Iterator[Observation]:
        result = mapping(data.get("result"))
        if result.get("kind") in ("cancelled", "denied-interactively-by-user"):
            yield from self._finish_call({"toolCallId": data.get("toolCallId"), "error": {"code": "rejected"}})
            feedback = self._event("prompt", identity, typed_text(string(result.get("feedback"))), "rejection")
            if feedback.text:
                yield feedback

    def unfinished(self) -> Iterator[Observation]:
        for waiting in (self.state.get("held"), *self._calls.values()):
            if waiting:
                yield msgspec.convert(waiting, Observation)


def _folder_stated_beside(transcript: Path) -> str:
    """For a session whose first line names no folder, or is damaged."""
    with suppress(OSError, ValueError):
        for line in transcript.with_name("workspace.yaml").read_text("utf-8").splitlines():
            if line.startswith("cwd: "):
                folder = line.removeprefix("cwd: ").strip()
                return string(json.loads(folder)) if folder.startswith('"') else folder.strip("'")
    return ""


def _content(message: Record) -> str:
    if not isinstance(message.get("content"), str):
        raise BadRecordError("`data.content` is missing, or not text")
    return string(message["content"])


def _without_guidance(result: str) -> str:
    """What hooks answered is appended to a result, under a line of its own."""
    before, found, _ = result.rpartition(_HOOK_GUIDANCE)
    return before.rpartition("\n\n")[0] if found else result
