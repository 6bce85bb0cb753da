"""Gives a message of OpenCode 2 the shape that version 1 stores, so that one reader serves both."""

from consolidator.clients.lines import Record
from consolidator.clients.opencode.payloads import REJECTED
from consolidator.clients.reader import items, mapping, string

_NOT_CONVERSATION = {
    "agent-switched", "model-switched", "location-switched", "synthetic", "system", "skill", "shell", "compaction",
    "idle",
}  # fmt: skip
_FILE_TOOLS = ("read", "edit", "write")
_SCRIPT_TOOL = "execute"
_LOST_ATTACHMENT = "[Attachment unavailable after migration: "


def as_version_1(kind: str, message: Record) -> Record | None:
    """None for what is no part of the conversation. A message that lacks its content gets no parts, and is reported."""
    if kind in _NOT_CONVERSATION:
        return None
    info = {"id": message["id"], "role": kind, "time": message.get("time")}
    if mapping(message.get("error")).get("type") == "aborted":
        info["error"] = {"name": "MessageAbortedError"}
    parts = None
    if kind == "user" and isinstance(message.get("text"), str):
        typed = [piece for piece in message["text"].split("\n\n") if not piece.startswith(_LOST_ATTACHMENT)]
        parts = [{"type": "text", "text": "\n\n".join(typed)}]
    elif kind == "assistant" and isinstance(message.get("content"), list):
        parts = [_tool_part(part) if part.get("type") == "tool" else part for part in items(message["content"])]
    elif kind not in ("user", "assistant"):
        parts = [{"type": kind}]  # which the reader counts as unknown
    return {"info": info, "parts": parts}


def directory_in(move: object) -> str:
    """Where a session went, given a `location-switched` message, or where it was, given that message's `previous`."""
    return string(mapping(mapping(move).get("location")).get("directory"))


def _tool_part(part: Record) -> Record:
    name, state = string(part.get("name")), mapping(part.get("state"))
    given, content, error = dict(mapping(state.get("input"))), items(state.get("content")), _error_in(state)
    if name in _FILE_TOOLS and "path" in given:
        given["filePath"] = given.pop("path")
    elif name == "shell":
        name, given["run_in_background"] = "bash", given.pop("background", False)
        content = content[:1]  # what follows is the client's remark on the exit status
    elif name == _SCRIPT_TOOL:  # a script may hold or print the content of any file, and does not say which
        given, content, error = {}, [], error and "[script output]"
    result = {
        "status": state.get("status"),
        "input": given,
        "content": content,
        "metadata": state.get("metadata"),
        "error": error,
        "time": {"end": mapping(part.get("time")).get("completed")},
    }
    return {"type": "tool", "tool": name, "callID": part.get("id"), "state": result}


def _error_in(state: Record) -> str:
    """The message of a rejection is dropped, since the user's words cannot be told from a policy's."""
    error = mapping(state.get("error"))
    if error.get("type") in ("permission.rejected", "aborted", "tool.interrupted"):
        return REJECTED
    return string(error.get("message"))
