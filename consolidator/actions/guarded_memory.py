"""The store as the guard sees it: with the clients' user memory folders, even if they are not adopted."""

import os
from contextlib import suppress
from pathlib import Path

from consolidator.clients import guarded_folders
from consolidator.files.text import read_text
from consolidator.model import Folder, Note
from consolidator.notes.parse import is_note, parse_note
from consolidator.notes.retirement import state_of
from consolidator.scopes import USER_SCOPE
from consolidator.store.store import Store


class GuardedMemory:
    """Answers the gate's questions. Nothing of a folder that is not adopted is indexed or kept."""

    def __init__(self, store: Store) -> None:
        self._store = store
        paths = map(Path, guarded_folders(dict(store.home.variables), str(store.home.user)))
        self._unadopted = [Folder(path, USER_SCOPE, writable=False) for path in paths]
        self._written_to: set[Folder] = set()

    def folder_of(self, path: Path) -> Folder | None:
        if folder := self._store.folder_of(path):
            return folder
        for folder in self._unadopted:
            if folder.path in path.parents:
                self._written_to.add(folder)
                return folder
        return None

    def is_a_clients(self, path: Path) -> bool:
        folder = self.folder_of(path)
        return folder is not None and (folder.adopted or folder in self._unadopted)

    def entries(self) -> list[Note]:
        """Those of a folder that is not adopted bear only on a write to that folder."""
        return self._store.entries() + [entry for folder in list(self._written_to) for entry in self._read(folder)]

    def _read(self, folder: Folder) -> list[Note]:
        entries = []
        for path in sorted(folder.path.rglob("*")):
            is_hidden = any(part.startswith(".") for part in path.relative_to(folder.path).parts)
            if is_hidden or not is_note(path) or not os.path.isfile(path) or self._store.folder_of(path):
                continue
            with suppress(OSError):  # a note that cannot be read opposes nothing
                text = read_text(path) or ""
                note = parse_note(path, folder.scope, text)
                note.state = state_of(path, text, folder.path, read_text)
                if note.kind == "feedback":
                    entries.append(note)
        return entries

    def was_said(self, session: str, pieces: list[str], by_user: bool) -> bool:
        return self._store.was_said(session, pieces, by_user)

    def is_forgotten(self, scope: str, note_id: str) -> bool:
        return self._store.is_forgotten(scope, note_id)

    def is_managed(self, source: Path) -> bool:
        return self._store.is_managed(source)

    def scopes_of(self, scope: str) -> list[str]:
        return self._store.scopes_of(scope)
