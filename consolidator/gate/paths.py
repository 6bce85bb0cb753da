"""The `path` rule: a write stays inside a memory folder, under a name that is its own on every system."""

import os
from pathlib import Path

from consolidator.model import Folder
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.text.prose import fold


class NamesInUse:
    """The names in use in each folder, on disk or earlier in the batch."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, set[str]]] = {}

    def _listing(self, folder: Path) -> dict[str, set[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            if folder.is_dir():
                for name in os.listdir(folder):
                    listing.setdefault(fold(name), set()).add(name)
        return self._listings[folder]

    def spellings(self, path: Path) -> set[str]:
        """The names in use that are this name on macOS or Windows."""
        return self._listing(path.parent).get(fold(path.name), set())

    def add(self, path: Path, folder: Folder | None) -> None:
        for part in _up_to(folder.path if folder else path, path):
            self._listing(part.parent).setdefault(fold(part.name), set()).add(part.name)


def _up_to(top: Path, path: Path) -> list[Path]:
    """`path`, and each folder above it as far as `top`."""
    found = [path]
    while found[-1] != top:
        found.append(found[-1].parent)
    return found


def path_problem(path: Path, folder: Folder | None, names: NamesInUse, by_agent: bool = False) -> str | None:
    """A folder that was adopted read-only is closed to us, but not to the agent whose folder it is."""
    # A link to a single file is the user's own arrangement and is written through; a linked subfolder is not.
    if folder is None or ".." in path.parts or not _stays_inside(path.parent, folder.path):
        return f"{path} is outside every memory folder. Write it under the store's `memory/`, or adopt its folder."
    if folder.adopted and not folder.path.is_dir():
        return (
            f"The adopted folder {folder.path} is missing. Restore it, or drop it with `consolidator adopt --remove`."
        )
    if folder.adopted and not by_agent and path.parent.is_dir() and not os.access(path.parent, os.W_OK):
        return f"{path.parent} cannot be written. Mend its permissions, or mount it for writing."
    if not folder.writable and not by_agent:
        return f"{folder.path} was adopted for reading only. Allow changes with `consolidator adopt --write`."
    for reserved in (INDEX, RETIRED_INDEX):
        if path.name != reserved and fold(path.name) == fold(reserved):
            return f"{path.name} is the same file as {reserved} on macOS and Windows. Choose another name."
    for part in _up_to(folder.path, path):
        spellings = names.spellings(part)
        if spellings and part.name not in spellings:
            return f"{part.name} is the same name as {min(spellings)} on macOS and Windows. Choose another name."
    return None


def _stays_inside(parent: Path, top: Path) -> bool:
    links = [part for part in _up_to(top, parent)[:-1] if part.is_symlink()]
    return all(link.resolve().is_relative_to(top.resolve()) for link in links)
