"""What Cursor's hook payloads and its histories have in common."""

from consolidator.clients.base import call_twin
from consolidator.files import quickjson
from consolidator.tool_calls.names import normalize_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The editor's database has the names in lower case.
_TOOLS = {
    **dict.fromkeys(("Shell", "run_terminal_cmd", "run_terminal_command_v2"), "Bash"),
    **dict.fromkeys(("Read", "ReadFile", "read_file", "read_file_v2"), "Read"),
    **dict.fromkeys(("Grep", "rg", "grep", "grep_search", "ripgrep_raw_search"), "Search"),
    **dict.fromkeys(("SemanticSearch", "codebase_search", "semantic_search_full"), "Search"),
    **dict.fromkeys(("Write", "write"), "Write"),
    **dict.fromkeys(("Edit", "StrReplace", "search_replace", "edit_file", "edit_file_v2", "MultiEdit"), "Edit"),
    **dict.fromkeys(("ApplyPatch", "apply_patch"), "apply_patch"),
}
_FIELDS = {
    **dict.fromkeys(("working_directory", "cwd"), "workdir"),
    **dict.fromkeys(("path", "target_file", "targetFile", "relativeWorkspacePath"), "file_path"),
    **dict.fromkeys(("is_background", "isBackground"), "run_in_background"),
    "contents": "content",
    "patch": "command",
}
# Cursor writes these in the user's turn. The last follows the title of a plan that the agent wrote.
_NOTICES = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions",
    "Execute the selected diff-tab",
    "You are the forked subagent",
    "<system_notification>",
)
_PLAN_NOTICE = "Implement the plan as specified, it is attached for your reference."


def prompt_of(text: str) -> str:
    """Nothing if Cursor wrote it."""
    return "" if text.lstrip().startswith(_NOTICES) or f"\n{_PLAN_NOTICE}" in f"\n{text}" else text


def call_of(name: str, given: object) -> "tuple[str, dict[str, Any]]":
    arguments = decoded(given)
    if isinstance(arguments, str) and _TOOLS.get(name) == "apply_patch":
        arguments = {"command": arguments}
    tool, fields = normalize_call(name, arguments, _TOOLS, _FIELDS)
    # A hook reports every change to a file as a Write.
    return "Edit" if tool == "Write" and "content" not in fields else tool, fields


def twin_of(tool: str, arguments: "dict[str, Any]") -> str:
    return call_twin("Edit" if tool == "Write" else tool, {} if tool == "Search" else arguments)


def decoded(value: object) -> object:
    """Outputs, and the arguments of some tools, are JSON inside a string."""
    try:
        return quickjson.loads(value) if isinstance(value, str) and value[:1] == "{" and value[-1] == "}" else value
    except (ValueError, RecursionError):
        return value
