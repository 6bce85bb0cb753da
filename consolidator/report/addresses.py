"""Gives each note an address in the report, and finds the note that a reference means."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

from consolidator.model import Note
from consolidator.store.store import Store
from consolidator.text.prose import digest, fold

_LENGTH = 10


def project_anchor(slug: str) -> str:
    return f"project-{digest(slug)[:8]}"


class Addresses:
    """An address holds in every later report. A mined note keeps it when its file is renamed or moved."""

    def __init__(self, store: Store, notes: Iterable[Note]) -> None:
        self._anchors: dict[Path, str] = {}
        self._sessions: dict[str, Note] = {}
        self._pages: dict[tuple[str, str], Note] = {}
        self._by_name: dict[tuple[str, str], Path] = {}
        projects, taken = store.projects(), set()
        for note in sorted(notes, key=lambda note: str(note.path)):
            anchor = f"note-{digest(_identity(note) or store.folders.key(note.path))[:_LENGTH]}"
            if anchor in taken:  # a copy of a file has the same id
                anchor = f"note-{digest(store.folders.key(note.path))[:_LENGTH]}"
            taken.add(anchor)
            is_overview = note.kind == "overview"
            self._anchors[note.path] = project_anchor(projects.get(note.scope).slug) if is_overview else anchor
            if note.kind == "session" and note.session:
                self._sessions[note.session] = note
            elif not is_overview:
                self._pages[note.scope, note.id] = note
                self._by_name |= {(note.scope, fold(name)): note.path for name in (note.name, note.path.stem)}

    def of(self, note: Note) -> str:
        return self._anchors[note.path]

    def of_link(self, target: str, source: Note) -> str:
        """Empty if the link's target is no note."""
        path = os.path.normpath(source.path.parent / unquote(target.partition("#")[0]))
        return self._anchors.get(Path(path), "")

    def named(self, name: str, source: Note) -> str:
        """The target of a link to the note of that name in the same scope, or nothing."""
        path = self._by_name.get((source.scope, fold(name.partition("#")[0].strip()).removesuffix(".md")))
        return quote(os.fsencode(path)) if path else ""

    def page(self, scope: str, page_id: str) -> Note | None:
        return self._pages.get((scope, page_id))

    def session(self, session_id: str) -> Note | None:
        return self._sessions.get(session_id)


def _identity(note: Note) -> str:
    """Entries and sessions can move to another scope. Two projects can each have a page with one id."""
    return note.id if not note.id or note.kind in ("feedback", "session") else f"{note.scope}/{note.id}"
