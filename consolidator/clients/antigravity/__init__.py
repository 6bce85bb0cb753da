"""Antigravity CLI, from its documented payloads. They hold no prompt, reply or output, so these come from its files."""

import os

from consolidator.clients.base import TIMEOUT_SECONDS, Client, Event, table_in, text_in
from consolidator.files import quickjson
from consolidator.tool_calls.names import normalize_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.home.config import Home

_TOOLS = {
    "run_command": "Bash",
    "view_file": "Read",
    "grep_search": "Search",
    "write_to_file": "Write",
    "replace_file_content": "Edit",
    "multi_replace_file_content": "MultiEdit",
}
_FIELDS = {
    "CommandLine": "command",
    "Cwd": "workdir",
    "AbsolutePath": "file_path",
    "TargetFile": "file_path",
    "CodeContent": "content",
    "TargetContent": "old_string",
    "ReplacementContent": "new_string",
    "ReplacementChunks": "edits",
    "AllowMultiple": "replace_all",
}
_MOST_BYTES = 4 << 20


class Antigravity(Client):
    """Has command hooks, but no event for the start or the end of a session."""

    name = "antigravity"
    title = "Antigravity"
    aliases = ("antigravity-cli", "agy")
    programs = ("agy",)
    kinds = {"PreInvocation": "prompt", "PreToolUse": "action", "PostToolUse": "tool", "Stop": "reply"}
    injects_on = ("PreInvocation",)
    hooks_key = "consolidator"
    matchers = {"PreToolUse": "*", "PostToolUse": "*"}

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        name = text_in(payload, "hook_event_name") or text_in(payload, "hookEventName") or _name_by_shape(payload)
        if name in ("PreInvocation", "Stop"):
            return _turn_events(payload, name, context)
        call, event = table_in(payload, "toolCall"), _event(payload, name, self.kinds.get(name, ""))
        event.tool, event.arguments = normalize_call(text_in(call, "name"), call.get("args"), _TOOLS, _FIELDS)
        if event.kind == "tool":
            from consolidator.privacy.tool_calls import whole_number

            step = whole_number(payload.get("stepIdx")) or 0
            event.id, error = f"step-{step}", text_in(payload, "error")
            steps = os.path.join(text_in(payload, "artifactDirectoryPath"), ".system_generated", "steps")
            event.text = _end_of(os.path.join(steps, str(step), "output.txt")).decode(errors="replace") or error
            if event.tool == "Bash":
                event.text, event.exit_code = _command_result(event.text)
            if error and not event.exit_code:
                event.exit_code = 1
            event.failed = bool(event.exit_code)
        return [event] if event.tool else []

    def context_answer(self, event: Event, text: str) -> "Payload":
        return {"injectSteps": [{"systemMessage": {"systemMessage": text}}]}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        return {"decision": "deny", "reason": reason}

    def folder(self, home: "Home") -> "Path":
        return home.user / ".gemini" / "config"

    def has_been_used(self, home: "Home") -> bool:
        return self.folder(home).is_dir() or self.folder(home).with_name("antigravity-cli").is_dir()

    def hook_entry(self, event: str, command: str) -> "Payload":
        handler = {"type": "command", "command": f"{command} --event {event}", "timeout": TIMEOUT_SECONDS}
        return self.handler_group(event, handler) if event in self.matchers else handler

    def mcp_file(self, home: "Home") -> "Path":
        return self.folder(home) / "mcp_config.json"

    def disabling_setting(self, settings: "Payload") -> str:
        return "`consolidator.enabled: false`" if table_in(settings, self.hooks_key).get("enabled") is False else ""


def _name_by_shape(payload: "Payload") -> str:
    """For a hook that was wired by hand, without `--event`."""
    if "toolCall" in payload:
        return "PostToolUse" if "error" in payload else "PreToolUse"
    if "terminationReason" in payload or "fullyIdle" in payload:
        return "Stop"
    return "PreInvocation" if "invocationNum" in payload or "initialNumSteps" in payload else ""


def _event(payload: "Payload", name: str, kind: str, event_id: str = "", text: str = "") -> Event:
    event, folders = Event(payload, kind), payload.get("workspacePaths")
    event.name, event.session, event.id, event.text = name, text_in(payload, "conversationId"), event_id, text
    event.cwd = event.cwd or (str(folders[0]) if isinstance(folders, list) and folders else "")
    return event


def _turn_events(payload: "Payload", name: str, context: "HookContext") -> list[Event]:
    """`invocationNum` is 0 on every turn, so what is new is told from the last prompt that was taken."""
    session = text_in(payload, "conversationId")
    memo, steps = context.memo(session), _steps(text_in(payload, "transcriptPath"))
    events = [] if memo else [_event(payload, name, "start", "start")]
    is_subagent = payload.get("lastUserInput") == ""
    prompts = [(index, text) for index, kind, text in steps if kind == "USER_INPUT" and not is_subagent]
    last_taken = int(memo or -1)
    new_prompts = [(index, text) for index, text in prompts if index > last_taken] if memo else prompts[-1:]
    for index, text in new_prompts:
        events.append(_event(payload, name, "prompt", f"step-{index}", _request_in(text)))
        last_taken = index
    context.keep_memo(session, str(last_taken))
    if name == "Stop":
        if steps and steps[-1][1] == "PLANNER_RESPONSE":
            index, _, text = steps[-1]
            events.append(_event(payload, name, "reply", f"step-{index}", text))
        # No event marks the end of a session, so the end of each turn stands for it.
        if payload.get("fullyIdle") is not False:
            events.append(_event(payload, name, "end"))
    return events or [_event(payload, name, "prompt")]  # with no text, it only collects what is waiting


def _request_in(text: str) -> str:
    """What the user typed, out of the tags that the client puts around it."""
    _, found, request = text.partition("<USER_REQUEST>")
    if found:
        return request.rpartition("</USER_REQUEST>")[0]
    return "" if text.startswith("<USER_") else text


def _steps(transcript: str) -> list[tuple[int, str, str]]:
    """The index, type and text of the latest prompts and replies."""
    steps = []
    for line in _end_of(transcript).split(b"\n"):
        if b'"USER_INPUT"' in line or b'"PLANNER_RESPONSE"' in line:
            try:
                step = quickjson.loads(line.decode(errors="replace"))
                steps.append((int(step.get("step_index", 0)), text_in(step, "type"), text_in(step, "content")))
            except (ValueError, AttributeError, TypeError):  # cut off by the limit, or still being written
                continue
    return [step for step in steps if step[1] in ("USER_INPUT", "PLANNER_RESPONSE") and step[2]]


def _end_of(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _MOST_BYTES))
            return file.read(_MOST_BYTES)
    except (OSError, ValueError):
        return b""


def _command_result(text: str) -> tuple[str, int | None]:
    header, found, output = text.partition("Output:\n")
    stated = header[:300].partition("The command failed with exit code: ")[2].partition("\n")[0].strip()
    if stated.isdecimal():
        status = int(stated)
    elif "The command completed successfully" in header[:300]:
        status = 0
    else:
        return text, None
    return output.strip() if found else text, status


CLIENT = Antigravity()
