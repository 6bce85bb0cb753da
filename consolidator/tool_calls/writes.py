"""The files that a tool call changes, with the text that it adds and removes. Hooks use this.

Of a shell line it knows redirections and the common file commands. What a script or a formatter writes is not seen.
"""

import os
import posixpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from consolidator.tool_calls.runs import Run

EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_MOVE = "*** Move to: "
_SCRIPT_OPTIONS = ("-e", "--expression", "-f")
_CHANGERS = ("tee", "rm", "unlink", "mv", "cp", "ln", "touch", "truncate", "dd")


class FileWrite:
    """One change to one file."""

    __slots__ = ("action", "edits", "path")

    def __init__(self, path: str, action: str, edits: list[tuple[str, str, bool]] | None = None) -> None:
        self.path = path
        self.action = action
        """`replace` for all of its content, `edit`, or `delete`, which also stands for moving it away."""
        self.edits = edits or []
        """As far as they are known: the old text, the new text, and whether every occurrence is replaced."""


def tool_writes(tool: str, arguments: "dict[str, Any]") -> list[FileWrite]:
    """Of a call that is not a shell line. Paths are as the call gives them."""
    if tool == "apply_patch":
        return _patch_writes(str(arguments.get("command", "")))
    path = str(arguments.get("file_path") or arguments.get("notebook_path") or "")
    if tool not in EDITING_TOOLS or not path:
        return []
    if tool == "Write":
        return [FileWrite(path, "replace", [("", str(arguments.get("content", "")), False)])]
    given = arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]
    return [FileWrite(path, "edit", [_edit(edit) for edit in given if isinstance(edit, dict)])]


def _edit(fields: "dict[str, Any]") -> tuple[str, str, bool]:
    new = fields.get("new_string") or fields.get("new_source") or ""
    return str(fields.get("old_string") or ""), str(new), bool(fields.get("replace_all"))


def absolute(path: str, cwd: str, user_home: str) -> str:
    first, slash, rest = path.partition("/")
    known = {"~": user_home, "$HOME": user_home, "${HOME}": user_home, "$PWD": cwd, "${PWD}": cwd}
    return os.path.normpath(os.path.join(cwd, known.get(first, first) + slash + rest))


def _patch_writes(patch: str) -> list[FileWrite]:
    from consolidator.tool_calls.patches import changed_lines, split_patch

    writes = []
    for action, path, start, end in split_patch(patch):
        section = patch[start:end]
        edits = [(changed_lines(section, "-"), changed_lines(section, "+"), False)]
        moved_to = section.partition(f"\n{_MOVE}")[2].partition("\n")[0].strip()
        if action == "delete" or moved_to:
            writes.append(FileWrite(path, "delete"))
        if action != "delete":
            writes.append(FileWrite(moved_to or path, "replace" if action == "add" else "edit", edits))
    return writes


def writes_of(run: "Run") -> list[FileWrite]:
    """Of one command of a shell line. Paths are relative to where the line starts."""
    command = run.command
    action = "edit" if command.appends else "replace"
    writes = [FileWrite(path, action, [("", _printed(run), False)]) for path in command.writes] + _by_program(run)
    for write in writes:
        if not write.path.startswith(("~", "$")):
            write.path = posixpath.join(run.folder, write.path)
    return [write for write in writes if write.path and not write.path.startswith(("/dev/null", "/dev/std"))]


def _printed(run: "Run | None") -> str:
    """What a command prints, if the line itself holds that text."""
    while run and run.words:
        if run.words[0] in ("echo", "printf"):
            return " ".join(run.words[1:]).replace("\\n", "\n")
        if run.words[0] not in ("cat", "tee"):
            break
        if run.command.heredoc:
            return run.command.heredoc
        run = run.piped_from
    return ""


def _by_program(run: "Run") -> list[FileWrite]:
    words = run.words[1:] if run.words[:2] in (["git", "rm"], ["git", "mv"]) else run.words
    program, arguments = "".join(words[:1]), words[1:]
    if program in ("apply_patch", "applypatch"):
        return _patch_writes(run.command.heredoc or "".join(arguments[:1]) or _printed(run.piped_from))
    if program in ("sed", "gsed", "perl"):
        return _in_place(arguments)
    if program not in _CHANGERS or "--cached" in arguments:
        return []
    names = [word for word in arguments if word and not word.startswith("-")]
    if program == "tee":
        action = "edit" if "-a" in arguments or "--append" in arguments else "replace"
        edits = [("", _printed(run), False)]
        return [FileWrite(name, action, edits) for name in names]
    if program in ("rm", "unlink"):
        return [FileWrite(name, "delete") for name in names]
    if program in ("mv", "cp", "ln"):
        return _copies(names, removes_sources=program == "mv")
    if program == "dd":
        return [FileWrite(name.removeprefix("of="), "replace") for name in names if name.startswith("of=")]
    return [FileWrite(name, "edit") for name in names if not name.isdecimal()]


def _copies(names: list[str], removes_sources: bool) -> list[FileWrite]:
    if len(names) < 2:
        return []
    *sources, target = names
    is_folder = len(sources) > 1 or target.endswith("/") or target == "."
    targets = [posixpath.join(target, posixpath.basename(source)) for source in sources] if is_folder else [target]
    removed = [FileWrite(source, "delete") for source in sources if removes_sources]
    return removed + [FileWrite(path, "replace") for path in targets]


def _in_place(arguments: list[str]) -> list[FileWrite]:
    """The files that `sed -i` or `perl -i` edits."""
    if not any(_is_in_place_option(word) for word in arguments):
        return []
    scripts, names, previous = [], [], ""
    for word in arguments:
        if previous in _SCRIPT_OPTIONS or (previous[:1] == "-" and previous[1:2] != "-" and previous.endswith("e")):
            scripts.append(word)
        elif word and not word.startswith("-"):
            names.append(word)
        previous = word
    if not scripts:
        scripts, names = names[:1], names[1:]
    edits = [edit for script in scripts for edit in _substitution(script)]
    return [FileWrite(name, "edit", edits) for name in names]


def _is_in_place_option(word: str) -> bool:
    letters = word[1:].partition(".")[0]
    return word.startswith("--in-place") or (word[:1] == "-" and "i" in letters and set(letters) <= set("iEnprsz0lew"))


def _substitution(script: str) -> list[tuple[str, str, bool]]:
    """The two halves of a plain `s/old/new/`."""
    command = script.lstrip("0123456789,$ ")
    parts = command.split(command[1]) if len(command) > 3 and command[0] == "s" else []
    return [(parts[1].replace("\\", ""), parts[2].replace("\\", ""), "g" in parts[3])] if len(parts) == 4 else []
