"""Folders that only another file names: where Pi's sessions were moved, and where a subagent's parent ran."""

import json
from contextlib import suppress
from itertools import islice
from pathlib import Path

from consolidator.clients.lines import Lines, Position, parse_record
from consolidator.errors import BadRecordError
from consolidator.home.config import Home, expand


def moved_session_folders(own_folder: Path, home: Home) -> list[Path]:
    """A relative path stands for a folder in each project, which cannot be found from here."""
    names = [dict(home.variables).get("PI_CODING_AGENT_SESSION_DIR")]
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        names.append(json.loads((own_folder / "settings.json").read_bytes()).get("sessionDir"))
    folders = [expand(name, home.user) for name in names if isinstance(name, str) and "\0" not in name]
    return [folder for folder in folders if folder.is_absolute()]


def cwd_of_parent(subagent_file: Path, parent_id: str) -> str:
    """From the header of the parent's file, which is named like a folder above. OMP puts a title before the header."""
    folder = next(folder for folder in subagent_file.parents if parent_id in folder.name)
    with suppress(OSError, BadRecordError):
        for _, line in islice(Lines(folder.with_name(f"{folder.name}.jsonl"), Position()), 2):
            if isinstance(cwd := parse_record(line).get("cwd"), str):
                return cwd
    return ""
