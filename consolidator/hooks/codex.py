"""Codex's hook payloads."""

from consolidator.capture.tools import text_of
from consolidator.hooks.event import Event, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "action",
    "PostToolUse": "tool",
    "Stop": "reply",
    "Interrupt": "interrupt",
    "SessionEnd": "end",
}
REPEATS_START_TEXT = True
"""It adds the text again on every resume."""


def parse(payload: "dict[str, Any]", environment: "Mapping[str, str]") -> Event:
    event = Event(payload, KINDS.get(text_in(payload, "hook_event_name"), ""))
    if event.kind == "prompt":
        event.text, event.id = text_in(payload, "prompt"), text_in(payload, "turn_id")
        event.origin = "headless" if _is_headless(event.transcript) else "typed"
    elif event.kind == "tool":
        # The payload has no exit status, so only the output can show a failure.
        event.text = text_of(payload.get("tool_response"))
        event.failed = event.tool == "Bash" and any(
            map(event.text.lower().__contains__, ("error", "fail", "panic", "fatal"))
        )
    elif event.kind == "reply":
        event.text, event.id = text_in(payload, "last_assistant_message"), text_in(payload, "turn_id")
    return event


def _is_headless(transcript: str) -> bool:
    """Only the rollout's header says so."""
    try:
        with open(transcript, "rb") as file:
            return b'"source":"exec"' in file.read(4096).replace(b" ", b"")
    except (OSError, ValueError):
        return False
