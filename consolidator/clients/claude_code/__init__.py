"""Claude Code."""

from consolidator.clients.base import Client, Event, tables_in, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from consolidator.clients.base import Payload, Surroundings
    from consolidator.home.config import Home


class ClaudeCode(Client):
    name = "claude-code"
    aliases = ("claude", "claudecode")
    programs = ("claude",)
    kinds = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "action",
        "PostToolUse": "tool",
        "PostToolUseFailure": "tool",
        "PostToolBatch": "prompt",
        "Stop": "reply",
        "Interrupt": "interrupt",
        "SessionEnd": "end",
    }
    hooks_file = "settings.json"
    matchers = {"PreToolUse": "Bash|Write|Edit|MultiEdit|NotebookEdit"}

    def parse(self, payload: "Payload", surroundings: "Surroundings") -> list[Event]:
        if "cursor_version" in payload or "conversation_id" in payload or "workspace_roots" in payload:
            return []  # Cursor runs these hooks as well as its own, which take the event
        event = Event(payload, self.kinds.get(text_in(payload, "hook_event_name"), ""))
        if event.name == "UserPromptSubmit":
            event.text, event.id = text_in(payload, "prompt"), text_in(payload, "prompt_id")
            is_scripted = surroundings.environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
            event.origin = "headless" if is_scripted else "typed"
        elif event.name == "PostToolBatch":
            _read_rejection(event, tables_in(payload, "tool_calls"))
        elif event.name == "PostToolUse":
            from consolidator.privacy.tool_calls import text_of

            event.text, event.exit_code = text_of(payload.get("tool_response")), 0 if event.tool == "Bash" else None
        elif event.name == "PostToolUseFailure":
            event.text, event.failed = text_in(payload, "error"), not payload.get("is_interrupt")
            stated = event.text.partition("\n")[0].removeprefix("Exit code ")
            event.exit_code = int(stated) if stated.isdecimal() and len(stated) < 4 else 1
        elif event.name == "Stop":
            event.text, event.id = text_in(payload, "last_assistant_message"), text_in(payload, "prompt_id")
        return [event]

    def folder(self, home: "Home") -> "Path":
        return home.claude

    def instructions(self, home: "Home") -> "Path":
        return home.claude / "CLAUDE.md"

    def mcp_file(self, home: "Home") -> "Path":
        return home.folder("CLAUDE_CONFIG_DIR", ".") / ".claude.json"

    def mcp_entry(self, command: list[str]) -> "Payload":
        return {"type": "stdio", **super().mcp_entry(command)}


def _read_rejection(event: Event, calls: "list[Payload]") -> None:
    """No other event carries what the user typed on rejecting a call."""
    event.origin = "rejection"
    for call in calls:
        result = text_in(call, "tool_response")
        if result.startswith("The user doesn't want to") and not event.text:
            from consolidator.clients.typed_text import rejection_feedback

            event.text, event.id = rejection_feedback(result), text_in(call, "tool_use_id")


CLIENT = ClaudeCode()
