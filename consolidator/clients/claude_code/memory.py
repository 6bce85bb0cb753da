"""Finds Claude Code's own memory folders, and the working directories that each belongs to."""

import re
from itertools import islice
from pathlib import Path

from consolidator.clients.lines import Lines, Position, parse_record
from consolidator.errors import BadRecordError
from consolidator.home.config import Home

_LONGEST_NAME = 200
_LINES_SEARCHED = 100


def memory_folders(home: Home) -> list[Path]:
    folders = [home.claude / "memory", *sorted(home.claude.glob("projects/*/memory"))]
    return [folder for folder in folders if folder.is_dir() and any(folder.rglob("*.md"))]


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
