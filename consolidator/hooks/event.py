"""A hook event in one shape, whichever client sent it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Event:
    """`kind` is a spool kind, `action` for a tool call about to run, or empty for an event of no interest."""

    def __init__(self, payload: "dict[str, Any]", kind: str = "") -> None:
        self.kind = kind
        self.name = text_in(payload, "hook_event_name")
        self.session = text_in(payload, "session_id")
        self.cwd = text_in(payload, "cwd")
        self.transcript = text_in(payload, "transcript_path")
        self.agent = text_in(payload, "agent_id")
        self.delegated = bool(self.agent)
        self.source = text_in(payload, "source")
        self.id = text_in(payload, "tool_use_id")
        self.tool = text_in(payload, "tool_name")
        given = payload.get("tool_input")
        self.arguments: dict[str, Any] = given if isinstance(given, dict) else {"command": given} if given else {}
        self.text = ""
        """A prompt, a reply or a tool's output."""
        self.origin = "typed"
        self.exit_code: int | None = None
        self.failed = False


def text_in(payload: "dict[str, Any]", name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""
