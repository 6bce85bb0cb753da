"""The memory folders, and the files in them."""

import os
from pathlib import Path

from consolidator.files.disk import listing, stamp
from consolidator.home.paths import RECORDS_FOLDER
from consolidator.model import Folder
from consolidator.scopes import USER_SCOPE
from consolidator.text.unicode import well_formed


class Folders:
    """Maps between paths, the keys that the database uses for them, and scopes."""

    def __init__(self, memory: Path) -> None:
        self.memory = memory
        self.adopted: list[Folder] = []
        self._prefix = str(memory) + os.sep

    def own(self, scope: str) -> Path:
        """The store's own folder for a scope."""
        return self.memory / "user" if scope == USER_SCOPE else self.memory / "projects" / scope

    def holding(self, path: Path) -> Folder | None:
        """The memory folder that a path lies in."""
        name = str(path)
        if not name.startswith(self._prefix):
            for folder in self.adopted:
                if name.startswith(str(folder.path).rstrip(os.sep) + os.sep):
                    return folder
            return None
        parts = self.key(path).split("/")
        if len(parts) > 2 and parts[0] == "projects":
            return Folder(self.own(parts[1]), parts[1])
        if parts[0] == ".git":
            return None
        return Folder(self.memory / parts[0] if len(parts) > 1 else self.memory, USER_SCOPE)

    def key(self, path: Path) -> str:
        """How the database names a file: relative to `memory/`, so that the home can be moved; else in full."""
        return str(path).removeprefix(self._prefix).replace(os.sep, "/")

    def path(self, key: str) -> Path:
        return self.memory / key

    def scan(self) -> dict[str, str]:
        """The key and stamp of every Markdown file and record."""
        found: dict[str, str] = {}
        _scan(str(self.memory), "", "", found)
        for folder in self.adopted:
            _scan(str(folder.path), self.key(folder.path) + "/", scope_mark(folder), found)
        return found


def scope_mark(folder: Folder | None) -> str:
    """Makes a file look changed when its folder is adopted for another scope."""
    return f":{folder.scope}" if folder and folder.adopted else ""


def _scan(folder: str, key: str, mark: str, found: dict[str, str]) -> None:
    # A whole memory folder may be a link to somewhere else; a folder inside one is not followed.
    follows, holds_records = key in ("", "projects/"), key == f"{RECORDS_FOLDER}/"
    for entry in listing(folder):
        name = entry.name
        is_hidden = name[0] == "." and key + name != RECORDS_FOLDER
        if is_hidden or not (name.isascii() or well_formed(name) == name):
            continue
        try:
            if entry.is_dir(follow_symlinks=follows):
                _scan(os.path.join(folder, name), f"{key}{name}/", mark, found)
            elif (holds_records or name[-3:].lower() == ".md") and entry.is_file():
                found[key + name] = stamp(entry.stat()) + mark
        except OSError:
            continue
