"""The memory folders, and the files in them."""

import os
from collections.abc import Iterator
from pathlib import Path

from consolidator.model import USER_SCOPE, Folder
from consolidator.store.records import RECORDS_FOLDER
from consolidator.text.files import stamp
from consolidator.text.unicode import well_formed


class Folders:
    def __init__(self, memory: Path) -> None:
        self.memory = memory
        self.adopted: list[Folder] = []
        self._prefix = str(memory) + os.sep

    def own(self, scope: str) -> Path:
        return self.memory / "user" if scope == USER_SCOPE else self.memory / "projects" / scope

    def holding(self, path: Path) -> Folder | None:
        if not str(path).startswith(self._prefix):
            return next((folder for folder in self.adopted if folder.path in path.parents), None)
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
        found = dict(self._scan(str(self.memory), ""))
        for folder in self.adopted:
            found.update(self._scan(str(folder.path), self.key(folder.path) + "/"))
        return found

    def _scan(self, folder: str, key: str) -> Iterator[tuple[str, str]]:
        try:
            entries = list(os.scandir(folder))
        except OSError:
            return
        for entry in entries:
            name = entry.name
            if (name.startswith(".") and key + name != RECORDS_FOLDER) or well_formed(name) != name:
                continue
            try:
                # A whole memory folder may be a link to somewhere else; a folder inside one is not followed.
                if entry.is_dir(follow_symlinks=key in ("", "projects/")):
                    yield from self._scan(entry.path, f"{key}{name}/")
                elif (name.lower().endswith(".md") or key == f"{RECORDS_FOLDER}/") and entry.is_file():
                    yield key + name, stamp(entry.stat())
            except OSError:
                continue
