"""What OpenCode's callbacks and its stored sessions have in common. Hooks import this, so it stays light."""

from consolidator.privacy.tool_calls import text_of, whole_number
from consolidator.tool_calls.names import normalize_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOLS = {
    "bash": "Bash",
    "read": "Read",
    "grep": "Search",
    "write": "Write",
    "edit": "Edit",
    "multiedit": "MultiEdit",
    "patch": "apply_patch",
    "apply_patch": "apply_patch",
}
REJECTED = "The user rejected permission"


def call_of(name: str, arguments: object) -> "tuple[str, dict[str, Any]]":
    return normalize_call(name, arguments, _TOOLS, {"patchText": "command"})


def result_of(tool: str, result: "dict[str, Any]") -> tuple[str, int | None]:
    """The output of a call that completed, and a command's exit status."""
    metadata = result["metadata"] if isinstance(result.get("metadata"), dict) else {}
    if tool == "Write" and metadata.get("exists") is False:
        return "File created", None
    text, status = text_of(result.get("output") or result.get("content")), metadata.get("exit")
    return "" if text == "(no output)" else text, whole_number(status) if tool == "Bash" else None


def feedback_in(error: str) -> str:
    """What the user typed on rejecting a call."""
    return error.partition("with the following feedback:")[2].strip() if error.startswith(REJECTED) else ""


def prompt_of(parts: "list[Any]") -> str:
    """The prompt without what the client added, such as the content of attached files."""
    typed = [part for part in parts if isinstance(part, dict) and not (part.get("synthetic") or part.get("ignored"))]
    return "\n".join(text_of(part.get("text")) for part in typed if part.get("type") == "text").strip()


def unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around an argument that has spaces."""
    is_quoted = " " in prompt and prompt[0] == prompt[-1] == '"' and '"' not in prompt[1:-1].replace('\\"', "")
    return prompt[1:-1].replace('\\"', '"') if is_quoted else prompt


def is_headless(session: "dict[str, Any]") -> bool:
    """`opencode run` starts a session in which the agent may not ask questions."""
    rules = session["permission"] if isinstance(session.get("permission"), list) else []
    return any(isinstance(r, dict) and (r.get("permission"), r.get("action")) == ("question", "deny") for r in rules)
