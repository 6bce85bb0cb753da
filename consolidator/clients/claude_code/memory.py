"""Finds Claude Code's own memory folders, and the working directories that each belongs to."""

import json
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from consolidator.clients.lines import Lines, Position, parse_record
from consolidator.errors import BadRecordError, UserError
from consolidator.files.text import read_text
from consolidator.home.config import expand
from consolidator.privacy.clip import redact_field

_LONGEST_NAME = 200
_LINES_SEARCHED = 100


def folder_named_in(settings: Path, user: Path) -> Path | None:
    """Its `autoMemoryDirectory`. Like the client, this ignores a relative path and settings that cannot be read."""
    try:
        values = json.loads(read_text(settings) or "{}")
    except (OSError, ValueError, RecursionError, UserError):
        return None
    named = values.get("autoMemoryDirectory") if isinstance(values, dict) else None
    if not isinstance(named, str):
        return None
    folder = expand(named, user)
    return folder if folder.is_absolute() and not user.is_relative_to(folder) else None


def working_directories(folder: Path, known: Iterable[str]) -> set[str] | None:
    """Those that its sessions recorded, and those of `known` that fit its name. None if it is no project's memory."""
    if not is_project_memory(folder):
        return None
    recorded = {redact_field(directory) for directory in recorded_directories(folder)}
    return recorded | {directory for directory in known if is_folder_for(folder.parent.name, directory)}


def is_project_memory(folder: Path) -> bool:
    return folder.name == "memory" and folder.parent.parent.name == "projects"


def is_folder_for(name: str, path: str) -> bool:
    """Whether the client would call the folder for `path` by this name. The encoding cannot be reversed."""
    encoded = re.sub("[^A-Za-z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", path)
    return name == encoded or (len(encoded) > _LONGEST_NAME and name.startswith(encoded[:_LONGEST_NAME] + "-"))


def recorded_directories(folder: Path) -> set[str]:
    """Where the sessions beside a memory folder began."""
    found = set()
    for transcript in folder.parent.glob("*.jsonl"):
        for _, line in islice(Lines(transcript, Position()), _LINES_SEARCHED):
            try:
                cwd = parse_record(line).get("cwd")
            except BadRecordError:
                continue
            if isinstance(cwd, str) and cwd:
                found.add(cwd)
                break
    return found
