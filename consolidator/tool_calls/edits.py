"""Works out what a file will hold once an agent's Write, Edit or patch has been applied."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from consolidator.files.text import read_text
from consolidator.text.unicode import well_formed
from consolidator.tool_calls.patches import changed_lines, split_patch


@dataclass(frozen=True)
class ResultingFile:
    """A file as a tool call would leave it."""

    path: Path
    text: str | None
    """None if it is deleted."""
    is_whole: bool
    """The call gave all of the content."""
    moved_from: Path | None = None


def resulting_files(tool: str, arguments: dict[str, Any], cwd: Path) -> list[ResultingFile]:
    def at(name: object) -> Path:
        return Path(os.path.normpath(cwd / str(name)))

    if tool == "Write":
        text = well_formed(str(arguments.get("content", "")))
        return [ResultingFile(at(arguments.get("file_path")), text, is_whole=True)]
    if "file_path" in arguments:
        path = at(arguments["file_path"])
        text = read_text(path) or ""
        for edit in arguments.get("edits") or [arguments]:
            text = _replaced(
                text, str(edit.get("old_string", "")), str(edit.get("new_string", "")), edit.get("replace_all")
            )
        return [ResultingFile(path, well_formed(text), is_whole=False)]
    patch, files = well_formed(str(arguments.get("command", ""))), []
    for action, name, start, end in split_patch(patch):
        section = patch[start:end].partition("\n*** End Patch")[0]
        if action == "add":
            files.append(ResultingFile(at(name), changed_lines(section, "+") + "\n", is_whole=True))
        elif action == "delete":
            files.append(ResultingFile(at(name), None, is_whole=False))
        else:
            text = _patched(read_text(at(name)) or "", section)
            if moved := re.search(r"(?m)^\*\*\* Move to: (.+)", section):
                files.append(ResultingFile(at(moved[1].strip()), text, is_whole=False, moved_from=at(name)))
            else:
                files.append(ResultingFile(at(name), text, is_whole=False))
    return files


def _replaced(text: str, old: str, new: str, everywhere: object = False) -> str:
    if old and old in text:
        return text.replace(old, new, -1 if everywhere else 1)
    # Clients also match lines that differ in spacing or punctuation. What is still not found is taken as added.
    gone = set(map(_letters, old.split("\n"))) - {""}
    lines = text.split("\n")
    at = next((index for index, line in enumerate(lines) if _letters(line) in gone), len(lines))
    return "\n".join([*lines[:at], new.strip("\n"), *(line for line in lines[at:] if _letters(line) not in gone)])


def _letters(line: str) -> str:
    return re.sub(r"\W", "", line)


def _patched(text: str, section: str) -> str:
    # With a line end on each side, a hunk can match only whole lines.
    text = "\n" + text.removesuffix("\n") + "\n"
    for hunk in re.split(r"(?m)^@@.*\n?", section.strip("\n")):
        lines = [line or " " for line in hunk.strip("\n").split("\n") if not line.startswith("***")]
        if any(line[0] in "+-" for line in lines):
            old = "".join(f"{line[1:]}\n" for line in lines if line[0] != "+")
            new = "".join(f"{line[1:]}\n" for line in lines if line[0] != "-")
            text = _replaced(text, f"\n{old}" if old else "", f"\n{new}")
    return text[1:]
