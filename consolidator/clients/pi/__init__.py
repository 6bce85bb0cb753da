"""Pi. `plugin.js` passes each event on with `hook_event_name`, `session_id` and `cwd`."""

import os

from consolidator.clients.base import Client, Event, text_in
from consolidator.clients.pi import payloads
from consolidator.privacy.tool_calls import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home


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
        "agent_before_settle": "reply",
        "session_shutdown": "end",
    }
    injects_on = ("before_agent_start", "tool_result")
    can_send_back = True
    keeps_start_text = True
    transcript_variables: tuple[str, ...] = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")
    hooks_file = "extensions/consolidator.ts"
    plugin = os.path.join(os.path.dirname(__file__), "plugin.js")
    credential_patterns: tuple[str, ...] = (
        "**/.pi/agent/auth.json",
        "**/.pi/agent/mcp-auth.json",
        "**/.pi/agent/models.json",
    )

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        event = Event(payload, self.kinds.get(text_in(payload, "hook_event_name"), ""))
        event.id = text_in(payload, "toolCallId")
        event.tool, event.arguments = self.call_of(text_in(payload, "toolName"), payload.get("input"))
        if parent := payloads.parent_of(event.transcript)[1]:
            event.session, event.agent, event.delegated = parent, event.session, True
        if event.name == "session_compact":
            event.source = "compact"
        elif event.kind == "start":
            event.source = "resume" if payload.get("reason") in ("resume", "reload", "fork") else "startup"
        elif event.kind == "prompt":
            event.text = payloads.without_attachments(text_in(payload, "prompt"))
            if payload.get("headless"):
                event.origin = "headless"
            elif event.name == "input":
                event.origin = "queued"
        elif event.kind == "tool":
            event.failed = bool(payload.get("isError"))
            event.text, event.exit_code = payloads.result_of(event.tool, payload.get("content"), event.failed)
            if payloads.is_still_running(payload):
                event.exit_code = None
            if payload.get("parentToolCallId"):  # its result goes to a script, so a reminder waits for the script's
                event.name = "nested_tool_result"
        elif event.name == "agent_end":
            event.was_sent_back = True  # an answer to this event is ignored, so the checks wait for the next
            event.text = text_of(payload.get("content"))
            event.kind = "interrupt" if payload.get("stopReason") == "aborted" else "reply"
        if event.delegated and event.kind in ("start", "end", "reply", "interrupt"):
            event.kind = "subagent" if event.kind == "start" else ""
        return [event]

    def call_of(self, name: str, given: object) -> "tuple[str, Payload]":
        tool, arguments = payloads.call_of(name, given)
        if isinstance(path := arguments.get("file_path"), str):
            arguments["file_path"] = self.path_meant_by(path)
        return tool, arguments

    def path_meant_by(self, path: str) -> str:
        """The path that its file tools open. Models copy the `@` with which a user mentions a file."""
        return path.removeprefix("@")

    def context_answer(self, event: Event, text: str) -> "Payload":
        return {"message": {"customType": "consolidator", "content": text, "display": False}}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        return {"block": True, "reason": reason}

    def folder(self, home: "Home") -> "Path":
        return home.folder("PI_CODING_AGENT_DIR", ".pi/agent")

    def reader(self) -> "type[Reader]":
        from consolidator.clients.pi.transcript import PiReader

        return PiReader

    def transcript_folders(self, home: "Home") -> "list[Path]":
        from consolidator.clients.pi.folders import moved_session_folders

        return [self.folder(home) / "sessions", *moved_session_folders(self.folder(home), home)]

    def mcp_entry(self, command: list[str]) -> "Payload":
        """Otherwise Pi hides the tools from the model, and only its scripts can call them."""
        return {**super().mcp_entry(command), "exposure": "direct"}

    def has_been_used(self, home: "Home") -> bool:
        return self.folder(home).is_dir() or (home.user / f".{self.name}").is_dir()


CLIENT = Pi()
