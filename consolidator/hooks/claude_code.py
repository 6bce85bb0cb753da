"""Claude Code's hook payloads."""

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
    "PostToolUseFailure": "tool",
    "PostToolBatch": "prompt",
    "Stop": "reply",
    "Interrupt": "interrupt",
    "SessionEnd": "end",
}
REPEATS_START_TEXT = False


def parse(payload: "dict[str, Any]", environment: "Mapping[str, str]") -> Event:
    event = Event(payload, KINDS.get(text_in(payload, "hook_event_name"), ""))
    if event.name == "UserPromptSubmit":
        event.text, event.id = text_in(payload, "prompt"), text_in(payload, "prompt_id")
        event.origin = "headless" if environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk") else "typed"
    elif event.name == "PostToolBatch":
        _read_rejection(event, payload.get("tool_calls") or [])
    elif event.name == "PostToolUse":
        event.text, event.exit_code = text_of(payload.get("tool_response")), 0 if event.tool == "Bash" else None
    elif event.name == "PostToolUseFailure":
        event.text, event.failed = text_in(payload, "error"), not payload.get("is_interrupt")
        stated = event.text.partition("\n")[0].removeprefix("Exit code ")
        event.exit_code = int(stated) if stated.isdecimal() and len(stated) < 4 else 1
    elif event.name == "Stop":
        event.text, event.id = text_in(payload, "last_assistant_message"), text_in(payload, "prompt_id")
    return event


def _read_rejection(event: Event, calls: "list[dict[str, Any]]") -> None:
    """No other event carries what the user typed on rejecting a call."""
    event.origin = "rejection"
    for call in calls:
        result = text_in(call, "tool_response")
        if result.startswith("The user doesn't want to") and not event.text:
            from consolidator.capture.human import rejection_feedback

            event.text, event.id = rejection_feedback(result), text_in(call, "tool_use_id")
