"""One view of tool calls, whichever client made them: the commands that ran and the files that changed."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import lru_cache

from consolidator.extract.commands import commands_in
from consolidator.model import Session
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.tool_calls import PATH_FIELDS, SHELL_TOOLS
from consolidator.text.patterns import lazy
from consolidator.tool_calls.patches import changed_lines, split_patch
from consolidator.tool_calls.shell import Command, command_line

OUTSIDE = "…/"
"""Begins the path of a file outside the project."""

_WRITE_TOOLS = {"write", "write_file", "create_file"}
_EDIT_TOOLS = {"edit", "multiedit", "notebookedit", "replace", "edit_file", "str_replace"}
_CREATED = ("File created", "Successfully created", "Created file")
_NESTED_WORKTREE = lazy(r"^(?:\.claude/worktrees|\.?worktrees)/[^/]+/")
_SCRIPT_TARGET = lazy(r"""(?:Path\(|open\(|\b(?:p|path|fn|file) ?= ?)["']([\w./-]+\.\w+)["']""")
_SCRATCH = lazy(r"^(?:/private)?/(?:tmp|var/folders|dev|proc)/|/\.(?:claude|codex|gemini)/|/\.git/|[$*?~`]")


@dataclass(slots=True)
class Edit:
    """One change to a file, with the text that it removed and added where that is known."""

    path: str
    action: str = "update"
    removed: str = ""
    added: str = ""


@dataclass(slots=True)
class Step:
    """A tool call, with the commands that it ran and the files that it changed or read."""

    observation: Observation
    commands: list[tuple[Command, list[str]]] = field(default_factory=list)
    """Each simple command, with its words less any launcher."""
    edits: list[Edit] = field(default_factory=list)
    read: str = ""


def to_step(observation: Observation, session: Session) -> Step:
    step, tool = Step(observation), observation.tool
    if tool is None or tool.status in ("rejected", "unfinished"):
        return step
    name = tool.name.lower()
    if name in SHELL_TOOLS:
        line = command_line(tool.input.get("command"))
        step.commands = commands_in(line)
        edits = _shell_edits(step, tool)
    else:
        edits = _tool_edits(name, tool) if tool.status == "done" else []
        if name in ("read", "read_file") and tool.status == "done":
            step.read = relative_path(_path_of(tool), observation.cwd, session)
    for edit in edits:
        edit.path = relative_path(edit.path, observation.cwd, session)
    step.edits = [edit for edit in edits if edit.path]
    return step


def relative_path(path: str, cwd: str, session: Session) -> str:
    """Relative to the project. Empty for scratch files, which are no part of the work."""
    return _relative_path(path, cwd, session.root, session.folder) if path else ""


def folder_of(step: Step, session: Session) -> str:
    """Where a shell call began its work, before any `cd` to a relative path: empty at the root of the checkout."""
    cwd = step.observation.cwd or session.cwd
    place = _text(step.observation.tool.input, "workdir") if step.observation.tool else ""
    for _, words in step.commands:
        if words[:1] == ["cd"] and words[1:] and words[1].startswith(("/", "~", "$")):
            place = words[1]
    path = relative_path(posixpath.join(place, "file"), cwd, session)
    return OUTSIDE if not path or path.startswith(OUTSIDE) else posixpath.dirname(path)


@lru_cache(maxsize=2048)
def _relative_path(path: str, cwd: str, *checkouts: str) -> str:
    path, cwd = path.replace("\\", "/"), cwd.replace("\\", "/").rstrip("/")
    if path[1:3] != ":/":
        path = posixpath.normpath(posixpath.join(cwd, path))
    root, folder = (name.replace("\\", "/").rstrip("/") for name in checkouts)
    # A working directory that is neither in nor above the checkout is another checkout: a worktree, or a new name.
    elsewhere = "/.git/" in cwd or not (f"{cwd}/".startswith(f"{root}/") or root.startswith(cwd))
    for base in (cwd if elsewhere else "", root, folder):
        if base and path.startswith(base + "/"):
            inside = _NESTED_WORKTREE.sub("", path[len(base) + 1 :])
            return "" if inside.startswith(".git/") or re.search(r"[*?`]|\$[{(A-Z]|^~", inside) else inside
    if not path.startswith("/") and path[1:3] != ":/":
        return path
    return "" if _SCRATCH.search(path) else OUTSIDE + "/".join(path.split("/")[-2:]).lstrip("/")


def _text(arguments: dict[str, object], *names: str) -> str:
    for name in names:
        value = arguments.get(name)
        if isinstance(value, str):
            return value
    return ""


def _path_of(tool: ToolCall) -> str:
    return _text(tool.input, *PATH_FIELDS)


def _tool_edits(name: str, tool: ToolCall) -> list[Edit]:
    if name in _WRITE_TOOLS:
        action = "add" if tool.output.startswith(_CREATED) else "update"
        return [Edit(_path_of(tool), action, added=_text(tool.input, "content"))]
    if name in _EDIT_TOOLS:
        parts = tool.input.get("edits")
        parts = [part for part in parts if isinstance(part, dict)] if isinstance(parts, list) else [tool.input]
        return [
            Edit(_path_of(tool), "update", _text(part, "old_string"), _text(part, "new_string", "new_source"))
            for part in parts
        ]
    return _patch_edits(_text(tool.input, "command", "input", "patch")) if "patch" in name else []


def _patch_edits(patch: str) -> list[Edit]:
    return [
        Edit(path, action, changed_lines(patch[start:end], "-"), changed_lines(patch[start:end], "+"))
        for action, path, start, end in split_patch(patch)
    ]


def _shell_edits(step: Step, tool: ToolCall) -> list[Edit]:
    if tool.status != "done" and len(step.commands) == 1:
        return []
    edits, folder = [], ""
    for command, words in step.commands:
        program = words[0] if words else ""
        found = []
        if program == "cd" and len(words) > 1:
            folder = posixpath.join(folder, words[1])
        elif program == "apply_patch":
            found = _patch_edits(command.heredoc or words[-1])
        elif program in ("cat", "echo", "printf"):
            found = [Edit(path, added=command.heredoc or " ".join(words[1:])) for path in command.writes]
        elif program == "tee" and command.heredoc:
            found = [Edit(words[-1], added=command.heredoc)]
        elif program in ("sed", "perl") and any(re.match(r"-\w?i|--in-place", word) for word in words[1:4]):
            found = [Edit(word) for word in words[3:] if re.fullmatch(r"[\w@./-]+\.\w+", word) and word[:2] != "s/"]
        elif program.startswith("python") and re.search(r"\.write(?:_text)?\(", script := command.heredoc or words[-1]):
            found = [Edit(path) for path in dict.fromkeys(_SCRIPT_TARGET.findall(script))]
        elif words[:2] == ["git", "rm"] and "--cached" not in words:
            found = [Edit(word, "delete") for word in words[2:] if not word.startswith("-")]
        for edit in found:
            edit.path = posixpath.join(folder, edit.path)
        edits += found
    return edits
