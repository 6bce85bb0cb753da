"""A memory as text by path: which files travel, and reading them from this machine and from a commit."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from consolidator.errors import UserError
from consolidator.files.text import decode
from consolidator.home.paths import RECORDS_FOLDER
from consolidator.notes.conflicts import has_conflict
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.redact import find_secrets
from consolidator.store.store import Store
from consolidator.text.prose import fold

T = TypeVar("T")
U = TypeVar("U")
Files = dict[str, str]
"""Paths are relative to `memory/`."""

PROJECTS = f"{RECORDS_FOLDER}/projects.jsonl"
FORGOTTEN = f"{RECORDS_FOLDER}/forgotten.jsonl"
COVERED = f"{RECORDS_FOLDER}/covered.jsonl"
RECORDS = (PROJECTS, FORGOTTEN, COVERED)
"""The other records, such as the adopted folders and what the user allowed here, are about this machine alone."""
FINGERPRINTS = f"{RECORDS_FOLDER}/forgotten-values.jsonl"
FORMAT_FILE = f"{RECORDS_FOLDER}/format.json"
"""This and `FINGERPRINTS` are only on the remote."""
FORMAT = 1

_STARTER_FILES = ("readme", "license", "licence", ".git")
_LONGEST_NAME, _LONGEST_PATH, _DEEPEST = 255, 800, 16
_NEVER_IN_A_NAME = re.compile(r"^\.|[\\\x00-\x1f\x7f\ud800-\udfff\u200c-\u200f\u202a-\u202e\ufeff]|(?i:^git~\d)")
_NOT_ON_WINDOWS = re.compile(r'(?i)[<>:"|?*]|[ .]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)')


@dataclass
class Sides(Generic[T]):
    """One thing as it was at the last sync, as it is here, and as it is on the remote."""

    base: T
    ours: T
    theirs: T

    def __iter__(self) -> Iterator[T]:
        return iter((self.base, self.ours, self.theirs))

    def map(self, change: Callable[[T], U]) -> "Sides[U]":
        return Sides(*map(change, self))


@dataclass
class Snapshot:
    """The files that travel, and those that should but cannot, each with the reason."""

    files: Files = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    def add(self, path: str, text: str) -> None:
        if path.lower().endswith(".md") and has_conflict(text):
            self.skipped[path] = "it holds git's conflict markers"
        else:
            self.files[path] = text


def is_safe_name(name: str) -> bool:
    if not name or _NEVER_IN_A_NAME.search(name) or (os.name == "nt" and _NOT_ON_WINDOWS.search(name)):
        return False
    return len(name.encode()) <= _LONGEST_NAME


def is_note_path(path: str) -> bool:
    *folders, name = parts = path.split("/")
    is_markdown = name.lower().endswith(".md") and not any(folder.lower().endswith(".md") for folder in folders)
    if name not in (INDEX, RETIRED_INDEX) and fold(name) in (fold(INDEX), fold(RETIRED_INDEX)):
        return False
    return is_markdown and all(map(is_safe_name, parts)) and len(parts) <= _DEEPEST and len(path) <= _LONGEST_PATH


def scope_of(path: str) -> str:
    """The project's slug, or nothing."""
    parts = path.split("/")
    return parts[1] if len(parts) > 2 and parts[0] == "projects" else ""


def require_readable(tree: dict[str, bytes | None], url: str) -> None:
    """Refuses a repository that is for something else, and one that a newer release wrote."""
    if FORMAT_FILE not in tree:
        is_memory = any(path in RECORDS or (path.startswith("user/") and is_note_path(path)) for path in tree)
        if not is_memory and not all(path.lower().startswith(_STARTER_FILES) for path in tree):
            raise UserError(f"{url} holds something other than a memory. Name an empty repository.")
        return
    try:
        version = json.loads(tree[FORMAT_FILE] or b"")["format"]
    except (ValueError, TypeError, LookupError, RecursionError):
        version = None
    if version != FORMAT:
        raise UserError(
            f"{url} is in a format that this release does not know (see its {FORMAT_FILE}). "
            "Upgrade consolidator on this machine. Nothing was changed."
        )


def from_tree(tree: dict[str, bytes | None]) -> Snapshot:
    snapshot = Snapshot()
    for path, data in tree.items():
        if path in (*RECORDS, FINGERPRINTS, FORMAT_FILE):
            if data is None:
                raise UserError(f"{path} on the remote is a link, or too large. Mend it there. Nothing was changed.")
            snapshot.add(path, decode(data))
        elif not path.lower().endswith(".md"):
            continue
        elif not is_note_path(path) or find_secrets(path):
            snapshot.skipped[path] = "its name is not safe to use"
        elif data is None:
            snapshot.skipped[path] = "on the remote it is a link, or too large"
        else:
            snapshot.add(path, decode(data))
    return snapshot


def from_store(store: Store, read: Callable[[Path], str | None], expected: Files) -> Snapshot:
    """One of the `expected` notes that lies behind a link to a disk that is not mounted was not deleted."""
    snapshot, memory = Snapshot(), store.home.memory
    found = {key for key in store.folders.scan() if not os.path.isabs(key) and key.lower().endswith(".md")}
    for key in sorted(found):
        try:
            if not is_note_path(key):
                snapshot.skipped[key] = "its name is not safe to use"
            elif (text := read(memory / key)) is not None:
                snapshot.add(key, text)
        except OSError as error:
            snapshot.skipped[key] = f"it cannot be read ({error.strerror})"
    for key in expected.keys() - found:
        if is_note_path(key) and _is_out_of_reach(memory / key, memory):
            snapshot.skipped[key] = "something else is in its place here, or its folder cannot be looked into"
    return snapshot


def _is_out_of_reach(path: Path, memory: Path) -> bool:
    for folder in path.parents[: len(path.relative_to(memory).parts) - 1]:
        if os.path.lexists(folder) and not (folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)):
            return True
    return os.path.lexists(path) and not (path.is_file() and path.name not in os.listdir(path.parent))
