"""What Gemini CLI's hook payloads and its transcripts have in common. Hooks import this, so it stays light.

The two share no ids, so each event gets a twin: a mark made from its content, the same from either side.
"""

from zlib import crc32

from consolidator.privacy.clip import REPLY_LIMIT, clean
from consolidator.privacy.tool_calls import text_of
from consolidator.tool_calls.names import in_common_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOLS = {
    "run_shell_command": "Bash",
    "read_file": "Read",
    "read_many_files": "Search",
    "grep_search": "Search",
    "search_file_content": "Search",
    "write_file": "Write",
    "replace": "Edit",
}
_FIELDS = {"dir_path": "workdir", "allow_multiple": "replace_all", "is_background": "run_in_background"}
_TRAILERS = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)")
_NOT_TYPED = ("System: Please continue.", "I ran the following shell command:", "<state_snapshot>", "<loaded_context>")
_ENDING = 120


def call_of(name: str, arguments: object) -> "tuple[str, dict[str, Any]]":
    return in_common_terms(name, arguments, _TOOLS, _FIELDS)


def result_of(tool: str, content: object) -> tuple[str, int | None]:
    """A tool's output less the client's wrapping and our own additions, and a command's exit status."""
    text = text_of(content).rstrip()
    if text.endswith("</hook_context>") and "<hook_context>" in text:
        text = text.rpartition("<hook_context>")[0].rstrip()
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if tool != "Bash":
        return text, None
    facts: dict[str, str] = {}
    while (last := text.rpartition("\n"))[2].startswith(_TRAILERS) and last[2].partition(": ")[0] not in facts:
        name, _, value = last[2].partition(": ")
        text, facts[name] = last[0], value
    has_ended = bool(facts or text.startswith("Output: ")) and facts.get("Signal", "(none)") == "(none)"
    stated = facts.get("Exit Code", "0" if has_ended else "")
    text = text.removeprefix("Output: ")
    return "" if text == "(empty)" else text, int(stated) if stated.isdecimal() and len(stated) < 4 else None


def prompt_of(text: str) -> str:
    """Less the content of the files that `@path` pulled in, and empty for what the client says in the user's name."""
    text = text.partition("--- Content from referenced files ---")[0].strip()
    return "" if text.startswith(_NOT_TYPED) or text == "Please continue." else text


def is_headless_prompt(text: str) -> bool:
    """Only a headless run puts a hook's start context into the prompt itself."""
    return text.startswith("<hook_context>") and not text.rstrip().endswith("</hook_context>")


def _mark(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def call_twin(tool: str, arguments: "dict[str, Any]") -> str:
    """Calls with one twin pair off in order. The client may make a path absolute, so only its last part counts."""
    subject = str(arguments.get("command") or str(arguments.get("file_path", "")).replace("\\", "/").split("/")[-1])
    return _mark(f"{tool} {clean(subject, 200, 'head')}")


def ending_of(text: str, before: str = "") -> str:
    """A hook gives all that was said in a turn as one text, and a transcript in pieces. Both end alike."""
    return (before + "".join(clean(text, REPLY_LIMIT).split()))[-_ENDING:]


def reply_twin(ending: str) -> str:
    return _mark(ending)
