"""Reads Claude Code transcripts, from version 2.0 on."""

import re
from collections.abc import Iterator
from typing import Any, TypedDict

import msgspec

from consolidator.clients.claude_code.queue import MessageQueue
from consolidator.clients.lines import Record
from consolidator.clients.reader import Reader, call_status, items, mapping, string
from consolidator.clients.rewinds import Turns
from consolidator.clients.typed_text import plan_title, rejection_feedback, slash_command, typed_text
from consolidator.errors import BadRecordError
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.clip import PROMPT_LIMIT, clean, redact_field
from consolidator.privacy.ignore import DROPPED
from consolidator.privacy.policy import Privacy
from consolidator.privacy.tool_calls import SHELL_TOOLS, text_of
from consolidator.text.prose import digest

_CONTEXT = {
    "custom-title": ("name", "customTitle"),
    "ai-title": ("title", "aiTitle"),
    "pr-link": ("pull_request", "prUrl"),
}
_BOOKKEEPING = {
    "agent-name", "agent-color", "agent-setting", "api-request", "api-request-blob", "api-request-route",
    "api-request-shape", "atis-latch", "call-started", "cost-state", "declined-call", "file-history-snapshot",
    "last-prompt", "mode", "permission-mode", "summary", "system", "tag", "tools-used", "worktree-state",
}  # fmt: skip
_REJECTED = ("The user doesn't want to proceed", "The user doesn't want to take", "Permission for this tool use was")
# The client words the errors of these, or at least how they begin.
_TOOLS_WITH_OWN_ERRORS = {
    "Bash", "Edit", "MultiEdit", "Write", "NotebookEdit", "Read", "Glob", "Grep", "Task", "Agent", "Skill", "WebFetch",
    "WebSearch", "ExitPlanMode", "EnterPlanMode", "AskUserQuestion", "TodoWrite",
}  # fmt: skip
_MAX_OPEN_CALLS = 200


class _Line(TypedDict, total=False):
    """The fields that are read. The decoder skips the rest, which is most of a transcript."""

    type: Any
    uuid: Any
    parentUuid: Any
    timestamp: Any
    sessionId: Any
    cwd: Any
    gitBranch: Any
    message: Any
    attachment: Any
    operation: Any
    content: Any
    data: Any
    origin: Any
    promptSource: Any
    promptId: Any
    turnPromptId: Any
    forkedFrom: Any
    entrypoint: Any
    isMeta: Any
    isSidechain: Any
    isCompactSummary: Any
    isApiErrorMessage: Any
    toolDenialKind: Any
    userFeedback: Any
    customTitle: Any
    aiTitle: Any
    prUrl: Any


class ClaudeCodeReader(Reader):
    """Reads the transcript of one session or subagent."""

    name = "claude-code"
    decoder = msgspec.json.Decoder(_Line)

    def __init__(self, privacy: Privacy, state: dict[str, Any]) -> None:
        super().__init__(privacy, state)
        self._queue = MessageQueue(state)
        self._turns = Turns(state)
        self._calls: list[dict[str, Any]] = state.setdefault("calls", [])

    @staticmethod
    def recognizes(record: Record) -> bool:
        kind = string(record.get("type"))
        if kind in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        known = kind in _BOOKKEEPING or kind in _CONTEXT or kind in ("attachment", "queue-operation", "progress")
        return known and any(field in record for field in ("sessionId", "leafUuid", "snapshot", "attachment"))

    def read(self, record: Record) -> Iterator[Observation]:
        kind = string(record.get("type"))
        if kind in _BOOKKEEPING or (kind == "progress" and "message" not in mapping(record.get("data"))):
            return
        self._track_session(record)
        for observation in self._observations(kind, record):
            observation.copied = bool(self.state.get("copied"))
            if observation.kind == "prompt":
                self._turns.add_prompt(observation.key)
            yield observation

    def _track_session(self, record: Record) -> None:
        state = self.state
        self.note_time(record.get("timestamp"))
        state["session"] = redact_field(string(record.get("sessionId"))) or state["session"]
        state["cwd"] = redact_field(string(record.get("cwd"))) or state.get("cwd", "")
        session = self.upsert_session(state["session"], self.name, state["cwd"])
        if not session.branch:
            session.branch = redact_field(string(record.get("gitBranch")))
        if record.get("parentUuid"):
            state["has_parents"] = True
        # A fork rewrites `promptId` on the lines that it copies, and leaves `turnPromptId`.
        if "forkedFrom" in record:
            state["copied"] = "line"
        elif record.get("turnPromptId") and record.get("promptId"):
            state["copied"] = "turn" if record["turnPromptId"] != record["promptId"] else ""
        elif state.get("copied") == "line":
            state["copied"] = ""

    def _observations(self, kind: str, record: Record) -> Iterator[Observation]:
        if kind in ("user", "assistant"):
            yield from self._message(record, bool(record.get("isSidechain")))
        elif kind == "progress":
            # Old versions log a subagent's turns in its parent's file.
            inner = mapping(mapping(record.get("data")).get("message"))
            if isinstance(mapping(inner.get("message")).get("content"), list):
                yield from self._message(inner, delegated=True)
        elif kind == "attachment":
            yield from self._attachment(record)
        elif kind == "queue-operation":
            yield from self._queue_operation(record)
        elif kind in _CONTEXT:
            origin, field = _CONTEXT[kind]
            yield self.event("context", (self.state["session"], origin), string(record.get(field)), origin)
        else:
            self.note_unknown_type(kind)

    def _message(self, record: Record, delegated: bool) -> Iterator[Observation]:
        content = mapping(record.get("message")).get("content")
        if not isinstance(content, str | list):
            raise BadRecordError("`message.content` is missing, or neither text nor a list")
        blocks: list[Record] = [{"type": "text", "text": content}] if isinstance(content, str) else items(content)
        # Forks keep these two and rewrite the session id, so the session stays out of the identity.
        identity = (record.get("uuid") or self._line_identity(), record.get("timestamp"))
        texts, has_result = [], False
        for index, block in enumerate(blocks):
            kind = block.get("type")
            if kind == "text":
                texts.append(string(block.get("text")))
            elif kind == "tool_use":
                yield from self._open_call(block, (identity, index), delegated)
            elif kind == "tool_result":
                has_result = True
                yield from self._close_call(block, record, (identity, index), delegated)
        if delegated:
            return
        if record.get("type") == "assistant":
            if not record.get("isApiErrorMessage") and record["message"].get("model") != "<synthetic>":
                yield from self._text_event("reply", identity, "\n".join(texts))
        elif texts and not record.get("isMeta") and not record.get("isCompactSummary"):
            yield from self._user_text(record, identity, texts, has_result)

    def _line_identity(self) -> object:
        self.state["unnamed"] = self.state.get("unnamed", 0) + 1
        return self.state["session"], self.state["unnamed"]

    def _text_event(self, kind: str, identity: object, text: str, origin: str = "") -> Iterator[Observation]:
        if text and (observation := self.event(kind, identity, text, origin)).text:
            yield observation

    def _user_text(self, record: Record, identity: object, texts: list[str], mid_turn: bool) -> Iterator[Observation]:
        if any(text.startswith("[Request interrupted") for text in texts):
            yield self.event("interrupt", identity)
        source = string(record.get("promptSource"))
        typed = "\n".join(text for text in map(typed_text, texts) if text)
        if source == "system" or mapping(record.get("origin")).get("kind", "human") != "human":
            # The prompt hook cannot tell a timer from a person. This record takes the place of the hook's.
            yield from self._text_event("prompt", identity, typed, "headless")
            return
        yield from self._text_event("context", identity, plan_title(texts[0]), "plan")
        name, arguments = slash_command(texts[0])
        if not arguments:
            yield from self._text_event("context", identity, name, "command")
        self.state["headless"] = source == "sdk" or (not source and string(record.get("entrypoint")).startswith("sdk"))
        origin = self._origin("queued" if mid_turn or source == "queued" else "typed")
        if not mid_turn:
            yield from self._begin_turn(record, identity)
        for prompt in self._text_event("prompt", identity, typed, origin):
            prompt.replaces = self._queue.delivered(prompt.text, mid_turn)
            if not mid_turn:
                self._queue.turn_began()
            yield prompt

    def _begin_turn(self, record: Record, identity: object) -> Iterator[Observation]:
        """After a rewind, the next prompt has the same parent as the one that it replaces."""
        line, parent = redact_field(string(record.get("uuid"))), redact_field(string(record.get("parentUuid")))
        if self._turns.has_begun(line):
            return  # the same line, written again
        if self.state.get("has_parents") and "parentUuid" in record:
            yield from self.rewind_event(identity, self._turns.rewind_to(parent))
        self._turns.begin(parent, line)

    def _origin(self, if_typed: str) -> str:
        """A script that drives a session also sends its queued messages and its rejections."""
        return "headless" if self.state.get("headless") else if_typed

    def _attachment(self, record: Record) -> Iterator[Observation]:
        attachment = mapping(record.get("attachment"))
        if (
            attachment.get("type") == "queued_command"
            and attachment.get("commandMode", "prompt") == "prompt"
            and mapping(attachment.get("origin")).get("kind", "human") == "human"
            and not (record.get("isSidechain") or attachment.get("isMeta"))
        ):
            identity = (record.get("uuid") or self._line_identity(), record.get("timestamp"))
            origin = self._origin("queued")
            for prompt in self._text_event("prompt", identity, typed_text(text_of(attachment.get("prompt"))), origin):
                prompt.replaces = self._queue.delivered(prompt.text, mid_turn=True)
                yield prompt

    def _queue_operation(self, record: Record) -> Iterator[Observation]:
        operation, content = record.get("operation"), record.get("content")
        text = None if content is None else clean(typed_text(text_of(content)), PROMPT_LIMIT).strip()
        if operation == "enqueue":
            self._queue.enqueue(text or "")
        elif operation == "dequeue":
            self._queue.take()
        elif operation == "remove":
            identity = (self.state["session"], self.state["time"])
            for prompt in self._text_event("prompt", identity, self._queue.take(text), self._origin("queued")):
                self._queue.absorbed(prompt.text, prompt.key)
                yield prompt
        else:  # the user took the queue back into the editor
            self._queue.clear()

    def _open_call(self, block: Record, identity: object, delegated: bool) -> Iterator[Observation]:
        call_id, name = redact_field(string(block.get("id"))), redact_field(string(block.get("name")))
        self._calls.append(
            {
                "id": call_id,
                "key": digest(identity, call_id, name),
                "name": name,
                "input": mapping(block.get("input")),
                "delegated": delegated,
                "time": self.state["time"],
            }
        )
        if len(self._calls) > _MAX_OPEN_CALLS:
            yield self._unanswered(self._calls.pop(0))

    def _close_call(self, block: Record, record: Record, identity: object, delegated: bool) -> Iterator[Observation]:
        call_id, output = redact_field(string(block.get("tool_use_id"))), text_of(block.get("content"))
        call = next((call for call in self._calls if call["id"] == call_id), None)
        if call is not None:
            self._calls.remove(call)
        elif delegated:
            return
        else:
            # Without the call there is no telling which file this is, so only the start of the output is kept.
            call = {"id": call_id, "key": digest(identity, call_id), "name": "unknown", "input": {}, "delegated": False}
        failed = bool(block.get("is_error"))
        rejected = failed and (bool(record.get("toolDenialKind")) or output.startswith(_REJECTED))
        observation = self._tool(call, "" if rejected else output)
        tool = observation.tool
        assert tool is not None
        tool.status = call_status(rejected, failed)
        if tool.name.lower() in SHELL_TOOLS and not rejected:
            tool.exit_code = _stated_exit_code(output) if failed else 0
        yield observation
        if rejected and not delegated and record.get("toolDenialKind", "user-rejected") == "user-rejected":
            feedback = typed_text(string(record.get("userFeedback"))) or rejection_feedback(output)
            # Only the client can set `toolDenialKind`. Without it, a tool that words its own errors could be posing.
            is_certain = "toolDenialKind" in record or tool.name in _TOOLS_WITH_OWN_ERRORS
            origin = self._origin("rejection") if is_certain else "headless"
            yield from self._text_event("prompt", identity, feedback, origin)
        elif tool.name == "AskUserQuestion" and not failed and not delegated:
            yield from self._text_event("prompt", identity, _own_answers(call["input"], output), self._origin("answer"))

    def _tool(self, call: dict[str, Any], output: str) -> Observation:
        observation = self.event("tool", None, origin="subagent" if call["delegated"] else "")
        observation.key = call["key"]
        arguments, output = self.privacy.call(call["name"], call["input"], output, observation.cwd)
        if call.get("withheld"):
            output = DROPPED
        observation.tool = ToolCall(call["name"], arguments, output, id=call["id"])
        return observation

    def _unanswered(self, call: dict[str, Any]) -> Observation:
        observation = self._tool(call, "")
        tool = observation.tool
        assert tool is not None
        observation.time, tool.status = call["time"], "unfinished"
        # The call waits in the stored state, so it is redacted now; `withheld` remembers what that hid.
        call["input"], call["withheld"] = tool.input, tool.output == DROPPED
        return observation

    def unfinished(self) -> Iterator[Observation]:
        return map(self._unanswered, self._calls)


def _stated_exit_code(output: str) -> int | None:
    stated = re.match(r"(?:Error: )?Exit code (\d{1,3})\b", output)
    return int(stated[1]) if stated else None


def _own_answers(question_input: Record, result: str) -> str:
    """The answers to a multiple-choice question that the user wrote instead of picking."""
    questions = items(question_input.get("questions"))
    offered = [string(option.get("label")) for question in questions for option in items(question.get("options"))]
    answers = re.findall(r'(?s)"="((?:(?!"=").)*?)"(?=, "|\. |\.?$| user notes| selected)', result[:PROMPT_LIMIT])
    return "\n".join(answer for answer in answers if not any(option and option in answer for option in offered))
