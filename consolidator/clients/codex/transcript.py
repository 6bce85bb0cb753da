"""Reads Codex rollouts.

Current versions log each event as an `item_completed`. Older ones have an event type for each, and the oldest
record a command only as the model's call and its output. All three can name one call, which is keyed by its id.
"""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from consolidator.clients.lines import Record
from consolidator.clients.reader import Reader, call_status, mapping, string
from consolidator.clients.rewinds import Turns
from consolidator.clients.typed_text import plan_title, typed_text
from consolidator.errors import BadRecordError
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.clip import redact_field
from consolidator.privacy.ignore import DROPPED
from consolidator.privacy.policy import Privacy
from consolidator.privacy.tool_calls import SHELL_TOOLS, text_of, whole_number
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest

_LINE_TYPES = {"session_meta", "event_msg", "response_item", "turn_context", "compacted"}
_BOOKKEEPING = {"compacted", "token_usage_record", "world_state", "inter_agent_communication_metadata"}
# `exec` wraps real calls in JavaScript and `write_stdin` polls a command; the events have what they did.
_INDIRECT_TOOLS = {"exec", "wait", "write_stdin"}
_EXIT_CODE = lazy(r'(?:Process exited with code|Exit code:|"exit_code":) ?(-?\d{1,3})')
_MAX_OPEN_CALLS = 200
_IMPORTED_TURN = "external-import-"
"""Begins the id of a turn that Codex copied from another client's session."""


class CodexReader(Reader):
    """Reads the rollout of one session or subagent."""

    name = "codex"

    def __init__(self, privacy: Privacy, state: dict[str, Any]) -> None:
        super().__init__(privacy, state)
        self._calls: dict[str, dict[str, Any]] = state.setdefault("calls", {})
        self._turns = Turns(state)
        self._echoes: dict[str, str] = state.setdefault("echoes", {})

    @staticmethod
    def recognizes(record: Record) -> bool:
        return string(record.get("type")) in _LINE_TYPES and isinstance(record.get("payload"), dict)

    def read(self, record: Record) -> Iterator[Observation]:
        kind, payload, state = string(record.get("type")), record.get("payload"), self.state
        if kind in _BOOKKEEPING:
            return
        if kind not in _LINE_TYPES:
            self.note_unknown_type(kind)
            return
        if not isinstance(payload, dict):
            raise BadRecordError("`payload` is missing or not an object")
        self.note_time(record.get("timestamp"))
        ordinal = record.get("ordinal")
        if kind == "session_meta":
            self._begin(payload)
        elif isinstance(ordinal, int) and ordinal < state.get("own_history_from", 0):
            return  # a subagent's copy of its parent's history
        elif kind == "turn_context":
            state["cwd"] = redact_field(string(payload.get("cwd"))) or state.get("cwd", "")
        else:
            self.upsert_session(state["session"], self.name, state.get("cwd", ""))
            yield from self._event(payload) if kind == "event_msg" else self._response_item(payload)

    def _begin(self, meta: Record) -> None:
        state = self.state
        if "thread" in state:  # a fork or subagent copies its parent's header
            return
        state["thread"] = state["session"] = redact_field(string(meta.get("id"))) or state["session"]
        state["cwd"] = redact_field(string(meta.get("cwd")))
        source, git = meta.get("source"), mapping(meta.get("git"))
        state["headless"] = source in ("exec", "mcp") or "automation" in string(meta.get("thread_source"))
        state["delegated"] = "subagent" in mapping(source)
        if state["delegated"]:
            spawn = mapping(mapping(mapping(source).get("subagent")).get("thread_spawn"))
            parent = meta.get("session_id") or meta.get("parent_thread_id") or spawn.get("parent_thread_id")
            state["session"] = redact_field(string(parent or meta.get("forked_from_id"))) or state["session"]
            if isinstance(start := meta.get("subagent_history_start_ordinal"), int):
                state["own_history_from"] = start
        session = self.upsert_session(state["session"], self.name, state["cwd"], string(git.get("repository_url")))
        session.branch = redact_field(string(git.get("branch")))
        if not state["delegated"] and not meta.get("history_base"):
            session.forked_from = redact_field(string(meta.get("forked_from_id")))

    def _event(self, event: Record) -> Iterator[Observation]:
        kind = string(event.get("type"))
        form = "item" if kind == "item_completed" else "event"
        if turn_id := string(event.get("turn_id")):
            self.state["imported"] = turn_id.startswith(_IMPORTED_TURN)
        if form == "item":
            event = mapping(event.get("item"))
            kind = string(event.get("type"))
        call_id = redact_field(string(event.get("call_id") or event.get("id")))
        if kind in ("user_message", "UserMessage"):
            text = text_of(event.get("message") or event.get("content"))
            yield from self._text_event("context", plan_title(text), form, "plan")
            yield from self._prompt(text, form)
        elif kind == "thread_rolled_back" and not self.state.get("delegated"):
            rewound = self._turns.rewind(whole_number(event.get("num_turns")) or 0)
            yield from self.rewind_event((self.state["session"], self.state["time"]), rewound)
        elif kind in ("agent_message", "AgentMessage"):
            yield from self._text_event("reply", text_of(event.get("message") or event.get("content")), form)
        elif kind == "thread_name_updated":
            yield from self._text_event("context", string(event.get("thread_name")), form, "title")
        elif kind == "turn_aborted" and not self.state.get("delegated"):
            yield self._with_echo(self.event("interrupt", (self.state["session"], self.state["time"])), "")
        elif kind in ("exec_command_end", "CommandExecution") and event.get("source") != "user_shell":
            arguments = {"command": event.get("command"), "workdir": _path(string(event.get("cwd")))}
            output = string(event.get("aggregated_output")) or text_of([event.get("stdout"), event.get("stderr")])
            yield self._finish(call_id, "Bash", arguments, output, event)
        elif kind in ("patch_apply_end", "FileChange"):
            patch = _as_patch(mapping(event.get("changes")))
            yield self._finish(call_id, "apply_patch", {"command": patch}, string(event.get("stderr")), event)
        elif kind == "McpToolCall":
            name = redact_field(f"mcp__{event.get('server')}__{event.get('tool')}")
            yield self._finish(call_id, name, mapping(event.get("arguments")), text_of(event.get("result")), event)

    def _prompt(self, text: str, form: str) -> Iterator[Observation]:
        origin = "headless" if self.state.get("headless") else "imported" if self.state.get("imported") else "typed"
        typed = typed_text(text)
        prompts = list(self._text_event("prompt", typed, form, origin))
        if prompts or not typed:  # otherwise it is the second record of one message
            self._turns.begin()
        for prompt in prompts:
            self._turns.add_prompt(prompt.key)
            yield prompt

    def _text_event(self, kind: str, text: str, form: str, origin: str = "") -> Iterator[Observation]:
        state = self.state
        if not text or state.get("delegated"):
            return
        observation = self.event(kind, (state["session"], state["time"]), text, origin)
        # Some versions log a message both as an event and as an item.
        content = digest(observation.text)
        last_content, last_form, last_time, last_repeat = state.get(f"last_{kind}") or ("", "", "", 0)
        if last_content == content and last_form != form:
            del state[f"last_{kind}"]
        elif observation.text:
            repeat = last_repeat + 1 if last_content == content and last_time == observation.time else 0
            state[f"last_{kind}"] = [content, form, observation.time, repeat]
            observation.key = digest(observation.key, repeat)
            yield self._with_echo(observation, content)

    def _with_echo(self, observation: Observation, content: str) -> Observation:
        """A fork gives new times to what it copies, so an event is recognised by a digest of all of its kind so far."""
        kind = observation.kind
        observation.echo = self._echoes[kind] = digest(self._echoes.get(kind), kind, content)
        return observation

    def _response_item(self, item: Record) -> Iterator[Observation]:
        kind, call_id = item.get("type"), redact_field(string(item.get("call_id")))
        if kind in ("function_call", "custom_tool_call", "local_shell_call"):
            name = redact_field(string(item.get("name"))) or "shell"
            if name not in _INDIRECT_TOOLS:
                self._calls[call_id] = {"name": name, "input": _arguments(item), "time": self.state["time"]}
                if len(self._calls) > _MAX_OPEN_CALLS:
                    oldest = next(iter(self._calls))
                    yield self._unanswered(oldest, self._calls.pop(oldest))
        elif kind in ("function_call_output", "custom_tool_call_output") and call_id in self._calls:
            call, output = self._calls[call_id], text_of(item.get("output"))
            stated = _EXIT_CODE.search(output[:200]) or _EXIT_CODE.search(output[-100:])
            if "Process running with session ID" not in output[:200]:
                outcome: Record = {"exit_code": int(stated[1])} if stated else {}
                if "rejected by user" in output[:200] or output.startswith("aborted by user"):
                    outcome = {"status": "declined"}
                yield self._finish(call_id, call["name"], call["input"], _command_output(output), outcome)

    def _finish(self, call_id: str, name: str, arguments: Record, output: str, outcome: Record) -> Observation:
        call = self._calls.pop(call_id, {})
        observation, tool = self._tool(call_id, name, arguments, DROPPED if call.get("withheld") else output)
        exit_code, status = outcome.get("exit_code"), outcome.get("status")
        tool.exit_code = whole_number(exit_code)
        failed = bool(tool.exit_code) or status == "failed" or outcome.get("success") is False
        tool.status = call_status(status == "declined", failed)
        return observation

    def _tool(self, call_id: str, name: str, arguments: Record, output: str) -> tuple[Observation, ToolCall]:
        state = self.state
        observation = self.event("tool", None, origin="subagent" if state.get("delegated") else "")
        name = "Bash" if name in SHELL_TOOLS else name
        arguments, output = self.privacy.call(name, arguments, output, observation.cwd)
        # Real ids are unique. One that is short or was masked needs the command to tell calls apart.
        observation.echo = digest(call_id, arguments.get("command") if name == "Bash" and len(call_id) < 16 else "")
        observation.key = digest(state["session"], observation.echo, "" if call_id else observation.time)
        observation.tool = ToolCall(name, arguments, output, id=call_id)
        return observation, observation.tool

    def _unanswered(self, call_id: str, call: dict[str, Any]) -> Observation:
        observation, tool = self._tool(call_id, call["name"], call["input"], "")
        observation.time, tool.status = call["time"], "unfinished"
        call["input"], call["withheld"] = tool.input, call.get("withheld") or tool.output == DROPPED
        return observation

    def unfinished(self) -> Iterator[Observation]:
        return (self._unanswered(call_id, call) for call_id, call in self._calls.items())


def _path(location: str) -> str:
    return unquote(location[7:]) if location.startswith("file://") else location


def _json_object(text: str) -> Record:
    try:
        return mapping(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _arguments(item: Record) -> Record:
    if "input" in item:
        return {"command": string(item["input"])}
    return mapping(item.get("action")) or _json_object(string(item.get("arguments")))


def _command_output(output: str) -> str:
    if output.startswith('{"output"'):
        return string(_json_object(output).get("output"))
    header, found, rest = output.partition("\nOutput:\n")
    return rest if found and len(header) < 300 else output


def _as_patch(changes: Record) -> str:
    sections = ["*** Begin Patch"]
    for path, value in changes.items():
        change = mapping(value)
        action = string(change.get("type")).title()
        added = "".join(f"+{line}\n" for line in string(change.get("content")).splitlines()) if action == "Add" else ""
        sections.append(f"*** {action if action in ('Add', 'Delete') else 'Update'} File: {path}")
        sections.append(added or string(change.get("unified_diff")))
    return "\n".join(sections)
