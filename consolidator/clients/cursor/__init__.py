"""Cursor, from its documented payloads."""

from consolidator.clients.base import TIMEOUT_SECONDS, Client, Event, text_in
from consolidator.files import quickjson
from consolidator.privacy.tool_calls import text_of
from consolidator.tool_calls.names import normalize_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.home.config import Home

_TOOLS = {"Shell": "Bash", "Read": "Read", "Grep": "Search", "Write": "Write", "Edit": "Edit", "StrReplace": "Edit"}
_FIELDS = {"working_directory": "workdir", "cwd": "workdir", "path": "file_path", "contents": "content"}


class Cursor(Client):
    """Has command hooks, and reads instructions only from a project."""

    name = "cursor"
    title = "Cursor"
    aliases = ("cursor-agent", "cursor-cli")
    programs = ("cursor", "cursor-agent")
    project_instructions = (("AGENTS.md",), (".cursorrules",), (".cursor/rules/**/*.mdc",))
    kinds = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "action",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "afterAgentResponse": "reply",
        "stop": "interrupt",
        "sessionEnd": "end",
    }
    injects_on = ("sessionStart", "postToolUse")
    hooks_file_needs = {"version": 1}

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        event = Event(payload, self.kinds.get(text_in(payload, "hook_event_name"), ""))
        event.session = text_in(payload, "conversation_id") or event.session
        event.cwd = event.cwd or text_of(payload.get("workspace_roots")).partition("\n")[0]
        if not event.tool:
            event.id = text_in(payload, "generation_id")
        event.tool, event.arguments = normalize_call(event.tool, _decoded(payload.get("tool_input")), _TOOLS, _FIELDS)
        if event.tool == "Write" and "content" not in event.arguments:
            event.tool = "Edit"  # it reports every change to a file as a Write
        if event.kind in ("prompt", "reply"):
            event.text = text_in(payload, "prompt" if event.kind == "prompt" else "text")
        elif event.name == "postToolUse":
            output = _decoded(payload.get("tool_output"))
            status = output.get("exitCode") if isinstance(output, dict) else None
            event.text = text_of(output)
            event.exit_code = status if type(status) is int else None
            event.failed = bool(event.exit_code)
        elif event.name == "postToolUseFailure":
            if payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied":
                return []  # the call says nothing about the code
            event.text, event.failed = text_in(payload, "error_message"), True
            event.exit_code = 124 if payload.get("failure_type") == "timeout" else 1
        elif event.name == "stop" and payload.get("status") != "aborted":
            return []
        return [event]

    def context_answer(self, event: Event, text: str) -> "Payload":
        return {"additional_context": text}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def folder(self, home: "Home") -> "Path":
        return home.user / ".cursor"

    def hook_entry(self, event: str, command: str) -> "Payload":
        return {"command": command, "timeout": TIMEOUT_SECONDS}

    def instructions(self, home: "Home") -> None:
        """Rules for every project live in the app's settings, and not in a file."""

    def is_conditional(self, path: "Path", frontmatter: "Mapping[str, object]") -> bool:
        return path.suffix == ".mdc" and frontmatter.get("alwaysApply") != "true"

    def project_rule(self, directory: "Path") -> "Path":
        return directory / ".cursor" / "rules" / "consolidator.mdc"


def _decoded(value: object) -> object:
    """Outputs, and the arguments of MCP tools, are JSON inside a string."""
    try:
        return quickjson.loads(value) if isinstance(value, str) and value[:1] == "{" and value[-1] == "}" else value
    except ValueError:
        return value


CLIENT = Cursor()
