"""What the events and the session files of Pi and OMP share. Either program may load the other's extension."""

from consolidator.clients.base import table_in, text_in
from consolidator.files import quickjson
from consolidator.privacy.clip import clean
from consolidator.privacy.tool_calls import text_of
from consolidator.tool_calls.names import normalize_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOLS = {
    "bash": "Bash",
    "powershell": "Bash",
    "read": "Read",
    "grep": "Search",
    "search": "Search",
    "ast_grep": "Search",
    "write": "Write",
    "edit": "Edit",
}
_SCRIPT_TOOLS = ("codemode", "eval", "python")
"""Pi's and OMP's. A script may hold or print the content of any file, and does not say which."""
_FIELDS = {
    "path": "file_path",
    "cwd": "workdir",
    "async": "run_in_background",
    "oldText": "old_string",
    "newText": "new_string",
    "old_text": "old_string",
    "new_text": "new_string",
}
_ADDED_BY_HOOK = ("<memory-surface>", "If the user has just stated a rule", "The write is allowed.")
_LONGEST_PATH = 4000
_DEVICE = "xd://"
_RUNNING_COMMAND = "proc://"
_EXIT_NOTICE = "Command exited with code "


def call_of(name: str, given: object) -> "tuple[str, dict[str, Any]]":
    """The call in the common names."""
    arguments = given if isinstance(given, dict) else {}
    path = arguments.get("path")
    if name == "write" and isinstance(path, str) and path.startswith(_DEVICE):
        # OMP calls MCP tools, and its own rarer ones, by writing their arguments to a device.
        name, arguments = path.removeprefix(_DEVICE), _json_object(arguments.get("content"))
    if name in _SCRIPT_TOOLS:
        return name, {}
    if isinstance(path, str) and path.startswith(_RUNNING_COMMAND):
        return "hub", {}  # the tool that does the same in OMP 18.2
    if name == "ssh":  # as a command line, so that the filters for commands see it
        from shlex import join

        return "Bash", {"command": join(["ssh", text_in(arguments, "host"), text_in(arguments, "command")])}
    if name in ("edit", "apply_patch"):
        from consolidator.clients.pi.patches import as_patch

        if patch := as_patch(arguments):
            return "apply_patch", patch
    name, arguments = normalize_call(name, arguments, _TOOLS, _FIELDS)
    if name == "Read" and isinstance(path, str):
        arguments |= _without_selector(path)
    return name, arguments


def _json_object(text: object) -> "dict[str, Any]":
    try:
        value = quickjson.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _without_selector(path: str) -> "dict[str, Any]":
    """OMP reads `.env:1-9`, `a.zip:.env` and `a;.env`. `paths` has each part, so that `ignore_paths` sees them."""
    if ":" not in path[2:] and ";" not in path:
        return {}
    path = clean(path, _LONGEST_PATH)  # a secret, such as the password in a URL, cannot be recognised once it is split
    first, *others = path[2:].replace(";", ":").split(":")
    file = path[:2] + first
    return {"file_path": path if "://" in path else file, "paths": [file, *others]}


def result_of(tool: str, content: object, is_error: bool) -> tuple[str, int | None]:
    """The output, without the reminders that the extension added to it, and a command's exit status."""
    if tool in _SCRIPT_TOOLS:
        return "[script output]", None
    if isinstance(content, list) and len(content) > 1 and text_of(content[-1]).startswith(_ADDED_BY_HOOK):
        content = content[:-1]
    text = text_of(content)
    if tool != "Bash":
        return text, None
    if not is_error:
        return _without_duration(text), 0
    output, found, rest = text.rpartition(_EXIT_NOTICE)
    stated = rest.partition("\n")[0].strip()
    if found and stated.isdecimal() and len(stated) < 4:
        return _without_duration(output).rstrip(), int(stated)
    return text, 1


def _without_duration(output: str) -> str:
    """OMP adds it, and it would be taken for the last line that the command printed."""
    before, found, rest = output.rpartition("\n\nWall time: ")
    return before.rstrip() if found and rest.rstrip().endswith(" seconds") and len(rest) < 30 else output


def is_still_running(result: "dict[str, Any]") -> bool:
    """OMP moves a command to the background after a minute, and answers the call with its output so far."""
    return table_in(table_in(result, "details"), "async").get("state") == "running"


def without_attachments(prompt: str) -> str:
    """`pi @notes.md "Sum up"` puts the file's content into the prompt."""
    before, found, rest = prompt.partition('<file name="')
    if not found or "</file>\n" not in f"{rest}\n":
        return prompt
    return before + f"{rest}\n".rpartition("</file>\n")[2].rstrip()


def parent_of(session_file: str) -> tuple[str, str]:
    """For a subagent's file, when its parent session began and that session's id. Otherwise nothing.

    OMP keeps a subagent's file in a folder named like its parent's file, `2026-03-01T09-00-00-000Z_ID`.
    """
    for folder in session_file.replace("\\", "/").split("/")[:-1]:
        time, _, session = folder.partition("Z_")
        if session and len(time) == 23 and time[10] == "T" and time[:4].isdecimal():
            return f"{time[:13]}:{time[14:16]}:{time[17:19]}.{time[20:]}Z", session
    return "", ""
