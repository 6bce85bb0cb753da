"""What Gemini CLI's hook payloads and its transcripts have in common. Hooks import this, so it stays light.

The two share no ids, so each event gets a twin: a checksum of its content, the same from either side.
"""

from zlib import crc32

from consolidator.privacy.clip import REPLY_LIMIT, clean
from consolidator.privacy.tool_calls import text_of
from consolidator.tool_calls.names import normalize_call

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
    return normalize_call(name, arguments, _TOOLS, _FIELDS)


def result_of(tool: str, content: object) -> tuple[str, int | None]:
    """A tool's output without the client's wrapping and our own additions, and a command's exit status."""
    text = text_of(content).rstrip()
    if text.endswith("</hook_context>") and "<hook_context>" in text:
        text = text.rpartition("<hook_context>")[0].rstrip()
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if tool != "Bash":
        return text, None
    trailers: dict[str, str] = {}
    while True:
        rest, _, last_line = text.rpartition("\n")
        name, _, value = last_line.partition(": ")
        if not last_line.startswith(_TRAILERS) or name in trailers:
            break
        text, trailers[name] = rest, value
    has_ended = bool(trailers or text.startswith("Output: ")) and trailers.get("Signal", "(none)") == "(none)"
    stated = trailers.get("Exit Code", "0" if has_ended else "")
    exit_code = int(stated) if stated.isdecimal() and len(stated) < 4 else None
    text = text.removeprefix("Output: ")
    return "" if text == "(empty)" else text, exit_code


def prompt_of(text: str) -> str:
    """The prompt without the files that `@path` pulled in. Empty for what the client says in the user's name."""
    text = text.partition("--- Content from referenced files ---")[0].strip()
    return "" if text.startswith(_NOT_TYPED) or text == "Please continue." else text


def is_headless_prompt(text: str) -> bool:
    """Only a headless run puts a hook's start context into the prompt itself."""
    return text.startswith("<hook_context>") and not text.rstrip().endswith("</hook_context>")


def ending_of(text: str, before: str = "") -> str:
    """The last characters of a turn's replies, which a hook gives as one text and a transcript in pieces."""
    return (before + "".join(clean(text, REPLY_LIMIT).split()))[-_ENDING:]


def reply_twin(ending: str) -> str:
    return f"{crc32(ending.encode(errors='replace')):08x}"
