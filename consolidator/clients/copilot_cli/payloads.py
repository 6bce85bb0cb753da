"""What Copilot CLI's hook payloads and its transcripts have in common."""

import os

from consolidator.clients.base import table_in, text_in
from consolidator.files import quickjson
from consolidator.tool_calls.names import normalize_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOLS = {
    "bash": "Bash",
    "powershell": "Bash",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "str_replace": "Edit",
    "insert": "Edit",
    "grep": "Search",
    "rg": "Search",
    "apply_patch": "apply_patch",
}
_FIELDS = {
    "path": "file_path",
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
    "input": "command",
    "patch": "command",
}
# A hook is given the text that a slash command stands for, and the client's own prompts.
_NOT_TYPED = (
    'The user explicitly invoked the "/',
    "The user has requested a code review via the /review command.",
    "Analyze this codebase and create a .github/copilot-instructions.md file",
    "You are now in fleet mode.",
    "You have not yet marked the task as complete using the task_complete tool.",
    "<system_notification>",
)
_TAIL_BYTES = 256 << 10


def prompt_of(sent: str) -> str:
    text = sent.removeprefix("[[PLAN]] ")
    return "" if text.startswith(_NOT_TYPED) else text


def call_of(name: str, given: object) -> "tuple[str, dict[str, Any]]":
    """Older versions give the arguments as JSON in a string, and a patch is a string itself."""
    if isinstance(given, str):
        given = _json_object(given) or {"command": given}
    if name == "str_replace_editor" and isinstance(given, dict):  # four tools in one
        name = str(given.get("command"))
        given = {field: value for field, value in given.items() if field != "command"}
    tool, arguments = normalize_call(name, given, _TOOLS, _FIELDS)
    if tool == "Bash" and arguments.get("mode") == "async":
        arguments["run_in_background"] = True
    return tool, arguments


def result_of(tool: str, result: str) -> tuple[str, int | None]:
    """The output, and the exit status that ends a command's."""
    output, _, ending = result.rpartition("<")
    words, _, status = ending.removesuffix(">").rpartition(" with exit code ")
    is_status = words.endswith(("completed", "exited")) and len(status) < 12 and status.removeprefix("-").isdecimal()
    return (output.removesuffix("\n"), int(status)) if tool == "Bash" and is_status else (result, None)


def is_still_running(result: str) -> bool:
    return result.rpartition("<")[2].startswith("command ")


def last_reply(transcript: str) -> str:
    """The event that ends a turn holds no reply, but the transcript has it by then."""
    if not os.path.isfile(transcript):
        return ""
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
            lines = file.read().split(b"\n")
    except OSError:
        return ""
    for line in reversed(lines):
        if b'"assistant.message"' in line or b'"user.message"' in line:
            record = _json_object(line.decode(errors="replace"))
            if record.get("type") == "user.message" and not record.get("agentId"):
                break
            if record.get("type") == "assistant.message" and not record.get("agentId"):
                return text_in(table_in(record, "data"), "content")
    return ""


def _json_object(text: str) -> "dict[str, Any]":
    try:
        value = quickjson.loads(text) if text.startswith("{") else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
