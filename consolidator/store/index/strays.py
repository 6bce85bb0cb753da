"""Finds the files that are left out of the index because they are copies, or lie in an archive or a trash folder."""

from collections.abc import Callable
from pathlib import Path

from consolidator.errors import UserError
from consolidator.model import Folder, Note
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.notes.names import slug
from consolidator.notes.parse import parse_note
from consolidator.notes.retirement import PROPOSED
from consolidator.notes.strays import is_archive, is_named_as_copy, is_trash, without_copy_number
from consolidator.scopes import is_shared
from consolidator.store.db.database import Connection, rows
from consolidator.store.folders import Folders
from consolidator.store.records import Records, Suppression

_SEPARATORS = "-_ .("
_KEEP = "Take what you need from it and delete it, or give it a name of its own."


class Strays:
    """Says of one note why it is left out, if it is."""

    def __init__(self, db: Connection, folders: Folders, read: Callable[[Path], str | None]) -> None:
        self._db = db
        self._folders = folders
        self._read = read
        self._records = Records(folders.memory, read)
        self._folder_reasons: dict[tuple[tuple[str, ...], bool], str] = {}

    def look_afresh(self) -> None:
        """Call when folders may have been made or removed."""
        self._folder_reasons.clear()

    def reason(self, note: Note, folder: Folder) -> str:
        is_entry = note.kind == "feedback"
        place = note.path.parts[:-1], is_entry
        if place not in self._folder_reasons:
            self._folder_reasons[place] = self._by_folder(note.path, folder, is_entry)
        found = self._folder_reasons[place] or self._by_name(note)
        return found or (self._by_id(note, folder) if is_entry and note.id else "")

    def _by_folder(self, path: Path, folder: Folder, is_entry: bool) -> str:
        """Only an entry is left out for lying in an archive: other notes there can still be searched for."""
        top = folder.path if folder.adopted else self._folders.memory
        for above in path.parents[: len(path.relative_to(top).parts) - 1]:
            if is_trash(above.name) or (is_entry and is_archive(above.name)):
                reason = f"It lies in {above.name}/. Move it out of there to use it again."
            elif is_named_as_copy(above.name) or _has_original(above):
                reason = f"It lies in {above.name}/, which is a copy of a folder. {_KEEP}"
            else:
                continue
            if not self._is_project(above):  # a project may well be called `archive`
                return reason
        return ""

    def _by_name(self, note: Note) -> str:
        stem = note.path.stem
        original = without_copy_number(stem)
        is_copy = is_named_as_copy(stem) or (original not in (stem, "") and self._is_numbered_copy(note, original))
        return f"Its name is that of a copy. {_KEEP}" if is_copy else ""

    def _is_numbered_copy(self, note: Note, stem: str) -> bool:
        """`stem` is its name without the number."""
        if f"{stem}.md" in (INDEX, RETIRED_INDEX):
            return True
        is_entry = note.kind == "feedback"
        original = self._note_at(note.path.with_stem(stem))
        if original is None:  # nobody adds ` 2` to a name that is written with underscores
            return is_entry and stem.isascii() and "_" in stem and " " not in stem
        if note.id or original.id:
            return note.id == original.id
        states_no_name = note.name == note.path.stem
        return note.name == original.name or (is_entry and states_no_name)

    def _by_id(self, entry: Note, folder: Folder) -> str:
        if original := self._original_beside(entry):
            return f"It is a copy of {original.name}. {_KEEP}"
        written = rows(self._db, "SELECT scope, path FROM written WHERE id = ?", entry.id)
        places = [(scope, self._folders.path(key)) for scope, key in written]
        if any(path == entry.path for _, path in places):
            return ""
        for scope, path in places:
            if self._is_copy_of(entry, folder, scope, path):
                return f"It is a copy of {path}. {_KEEP}"
        removed = [record for record in self._forgotten() if record.id == entry.id]
        if removed and _extends(entry.path.stem, f"feedback_{entry.name}") and not entry.path.stem[-1].isdigit():
            return f"It is a copy of an entry that was removed. {_KEEP}"
        scopes = [scope for scope, _ in places] or [record.scope for record in removed]
        if self._is_loose(folder) and scopes and not any(map(is_shared, scopes)):
            return (
                "It is one project's entry, outside that project's folder. Move it back, or to user/ for all projects."
            )
        return ""

    def _original_beside(self, entry: Note) -> Path | None:
        """Whatever a sync tool adds to a name, the id inside stays the same."""
        stem = entry.path.stem
        for end in (at for at, character in enumerate(stem) if at and character in _SEPARATORS):
            other = self._note_at(entry.path.with_stem(stem[:end]))
            if other and other.id == entry.id:
                return other.path
        return None

    def _is_copy_of(self, entry: Note, folder: Folder, scope: str, path: Path) -> bool:
        """A copy in another scope's own folder is meant, as is one that was given a new name and a new reminder."""
        original = self._note_at(path)
        if original is None or original.id != entry.id or entry.path.samefile(path):
            return False
        is_same_name = entry.path.name == path.name
        if is_same_name and path.parent == entry.path.parent / PROPOSED:
            return False
        is_meant = scope != entry.scope and (is_shared(entry.scope) or folder.adopted or self._is_project(folder.path))
        return not is_meant and (is_same_name or entry.reminder == original.reminder)

    def _note_at(self, path: Path) -> Note | None:
        try:
            text = self._read(path) if path.is_file() else None
        except OSError:
            return None
        return None if text is None else parse_note(path, "", text)

    def _is_loose(self, folder: Folder) -> bool:
        """In `memory/`, but neither in `user/` nor in a project's folder."""
        return not folder.adopted and folder.path != self._folders.own(folder.scope)

    def _is_project(self, path: Path) -> bool:
        if path != self._folders.own(path.name):
            return False
        try:
            return any(project.slug == path.name for project in self._records.projects())
        except UserError:  # the command that needs the register says what is wrong with it
            return path.name == slug(path.name)

    def _forgotten(self) -> list[Suppression]:
        try:
            return self._records.forgotten()
        except UserError:
            return []


def _has_original(folder: Path) -> bool:
    original = without_copy_number(folder.name)
    return original not in (folder.name, "") and (folder.parent / original).is_dir()


def _extends(stem: str, original: str) -> bool:
    return stem.startswith(tuple(original + separator for separator in _SEPARATORS))
