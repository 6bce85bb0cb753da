"""Pi, from its documented events. `plugin.js` passes each on with `hook_event_name`, `session_id` and `cwd`."""

import os

from consolidator.clients.base import Client, Event, text_in
from consolidator.privacy.tool_calls import text_of
from consolidator.tool_calls.names import normalize_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.home.config import Home

_TOOLS = {"bash": "Bash", "powershell": "Bash", "read": "Read", "grep": "Search", "write": "Write", "edit": "Edit"}
_SCRIPT_TOOLS = ("codemode", "eval")
"""Pi's and OMP's. A script may hold or print the content of any file, and does not say which."""
_FIELDS = {
    "path": "file_path",
    "cwd": "workdir",
    "oldText": "old_string",
    "newText": "new_string",
    "old_text": "old_string",
    "new_text": "new_string",
}


class Pi(Client):
    """Calls the hook through an extension."""

    name = "pi"
    title = "Pi"
    aliases: tuple[str, ...] = ("pi-coding-agent",)
    programs = ("pi",)
    project_instructions: tuple[tuple[str, ...], ...] = (("AGENTS.override.md", "AGENTS.md", "CLAUDE.md"),)
    instruction_names: tuple[str, ...] = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
    kinds = {
        "session_start": "start",
        "session_compact": "start",
        "before_agent_start": "prompt",
        "input": "prompt",
        "tool_call": "action",
        "tool_result": "tool",
        "agent_end": "reply",
        "session_shutdown": "end",
    }
    injects_on = ("before_agent_start", "tool_result")
    keeps_start_text = True
    hooks_file = "extensions/consolidator.ts"
    plugin = os.path.join(os.path.dirname(__file__), "plugin.js")
    credential_patterns: tuple[str, ...] = ("**/.pi/agent/auth.json",)

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        event = Event(payload, self.kinds.get(text_in(payload, "hook_event_name"), ""))
        event.id = text_in(payload, "toolCallId")
        event.tool, event.arguments = normalize_call(
            text_in(payload, "toolName"), payload.get("input"), _TOOLS, _FIELDS
        )
        if isinstance(path := event.arguments.get("file_path"), str):
            event.arguments["file_path"] = self.path_meant_by(path)
        if event.name == "session_compact":
            event.source = "compact"
        elif event.kind == "start":
            event.source = "resume" if payload.get("reason") in ("resume", "reload", "fork") else "startup"
        elif event.kind == "prompt":
            event.text = text_in(payload, "prompt")
            if payload.get("headless"):
                event.origin = "headless"
            elif event.name == "input":
                event.origin = "queued"
        elif event.kind == "tool":
            event.text, event.failed = text_of(payload.get("content")), bool(payload.get("isError"))
            output, _, stated = event.text.rstrip().rpartition("Command exited with code ")
            if event.failed and stated.isdecimal() and len(stated) < 4:
                event.text, event.exit_code = output.rstrip(), int(stated)
            elif event.failed:
                event.exit_code = 1
            elif event.tool == "Bash":
                event.exit_code = 0
            if event.tool in _SCRIPT_TOOLS:
                event.arguments, event.text = {}, "[script output]"
            if payload.get("parentToolCallId"):  # its result goes to a script, so a reminder waits for the script's
                event.name = "nested_tool_result"
        elif event.kind == "reply":
            event.text = text_of(payload.get("content"))
            event.kind = "interrupt" if payload.get("stopReason") == "aborted" else "reply"
        return [event]

    def path_meant_by(self, path: str) -> str:
        """The path that its file tools open. Models copy the `@` with which a user mentions a file."""
        return path.removeprefix("@")

    def context_answer(self, event: Event, text: str) -> "Payload":
        return {"message": {"customType": "consolidator", "content": text, "display": False}}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        return {"block": True, "reason": reason}

    def folder(self, home: "Home") -> "Path":
        return home.folder("PI_CODING_AGENT_DIR", ".pi/agent")

    def has_been_used(self, home: "Home") -> bool:
        return self.folder(home).is_dir() or (home.user / f".{self.name}").is_dir()


CLIENT = Pi()
