"""The rows that mirror the notes on disk. The files are the truth."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from consolidator.capture.secrets import redact
from consolidator.model import PAGE_KINDS, Note
from consolidator.notes.markdown import LINK_TARGET
from consolidator.notes.parse import is_note, parse_note
from consolidator.store.database import Connection, column, rows
from consolidator.store.folders import Folders
from consolidator.store.schema import INDEX, INDEX_TABLES
from consolidator.text.files import read_text, stamp
from consolidator.text.prose import fold
from consolidator.text.tokens import index_text

_ENCODER = msgspec.json.Encoder(enc_hook=str)
_DECODER = msgspec.json.Decoder(Note, dec_hook=lambda kind, value: Path(value))
_PAGE_FURNITURE = re.compile(r"(?m)^(?:#{1,2} .*|<!--.*-->)$")


class Index:
    def __init__(self, db: Connection, folders: Folders) -> None:
        self._db = db
        self._folders = folders

    def refresh(self) -> list[Path]:
        """Brings the rows in step with the disk, and returns the files that had changed."""
        on_disk, known = self._folders.scan(), dict(rows(self._db, "SELECT path, stamp FROM files"))
        changed = [self._folders.path(key) for key in sorted({key for key, _ in on_disk.items() ^ known.items()})]
        self.update(changed)
        return changed

    def rebuild(self) -> None:
        self._db.execute("".join(f"DROP TABLE IF EXISTS {table};" for table in INDEX_TABLES) + INDEX)
        self.refresh()

    def update(self, paths: Iterable[Path]) -> None:
        for path in paths:
            key = self._folders.key(path)
            try:
                # Stamped before reading: an edit in between then shows as a change next time.
                seen, text = stamp(path.stat()), read_text(path)
            except OSError:
                seen, text = "", None
            if text is None or self._folders.holding(path) is None:
                self._db.execute("DELETE FROM files WHERE path = ?", (key,))
            else:
                self._db.execute("REPLACE INTO files VALUES (?, ?)", (key, seen))
            self.put(path, text)

    def put(self, path: Path, text: str | None) -> None:
        db, key = self._db, self._folders.key(path)
        for number in column(db, "DELETE FROM notes WHERE path = ? RETURNING number", key):
            db.execute(
                "DELETE FROM note_text WHERE rowid = ?; DELETE FROM note_entities WHERE note = ?", (number, number)
            )
        if note := self._parse(path, text):
            row, searchable, entities = self._rows_for(note)
            db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            number = db.last_insert_rowid()
            db.execute("REPLACE INTO note_text (rowid, title, terms, body) VALUES (?, ?, ?, ?)", (number, *searchable))
            db.executemany("REPLACE INTO note_entities VALUES (?, ?)", [(entity, number) for entity in entities])

    def _parse(self, path: Path, text: str | None) -> Note | None:
        folder = self._folders.holding(path)
        if text is None or folder is None or not is_note(path):
            return None
        # Hand edits pass no gate, and a secret in one must not spread to the database or to search results.
        return parse_note(path, folder.scope, redact(text))

    def _rows_for(self, note: Note) -> tuple[tuple[str, ...], tuple[str, ...], list[str]]:
        key = self._folders.key(note.path)
        data = _ENCODER.encode(replace(note, path=Path(key))).decode()
        body = LINK_TARGET.sub("", note.body)
        body = _PAGE_FURNITURE.sub("", body) if note.id and note.kind in PAGE_KINDS and note.kind != "fix" else body
        summary = "" if note.kind in ("session", "topic", "overview") else note.description
        terms = "\n".join([summary, note.reminder, *note.entities, *note.keywords])
        return (
            (key, note.scope, note.kind, note.state, note.id, note.session, note.date, data),
            (index_text(note.title), index_text(terms), index_text(body)),
            sorted({fold(name) for name in (*note.entities, *note.keywords)}),
        )

    def differences(self) -> list[tuple[Path, str]]:
        """Compares both ways by content, not by stamp."""
        db, found = self._db, []
        numbers = dict(rows(db, "SELECT path, number FROM notes"))
        for key in sorted(self._folders.scan().keys() | numbers.keys()):
            path = self._folders.path(key)
            try:
                note = self._parse(path, read_text(path))
            except OSError as error:
                found.append((path, f"cannot be read: {error.strerror}"))
                continue
            if note and key not in numbers:
                found.append((path, "is not in the index"))
            elif key in numbers and not note:
                found.append((path, "is in the index, but the file is gone"))
            elif note and self._stored(numbers[key]) != self._rows_for(note):
                found.append((path, "differs from its index rows"))
        strays = """SELECT rowid FROM note_text UNION SELECT note FROM note_entities EXCEPT SELECT number FROM notes"""
        return found + [(self._folders.memory, "has index rows that belong to no note")] * bool(rows(db, strays))

    def _stored(self, number: int) -> tuple[Any, ...]:
        db = self._db
        row = rows(db, "SELECT * FROM notes WHERE number = ?", number)[0][1:]
        searchable = next(iter(rows(db, "SELECT title, terms, body FROM note_text WHERE rowid = ?", number)), None)
        return row, searchable, sorted(column(db, "SELECT entity FROM note_entities WHERE note = ?", number))

    def _notes(self, condition: str, *values: Any) -> list[Note]:
        notes = [
            _DECODER.decode(data) for data in column(self._db, f"SELECT data FROM notes WHERE {condition}", *values)
        ]
        for note in notes:
            note.path = self._folders.memory / note.path
        return notes

    def notes(self, kind: str | None = None, state: str | None = None) -> list[Note]:
        condition = f"{'kind =' if kind else 'NULL IS'} ? AND {'state =' if state else 'NULL IS'} ?"
        return self._notes(f"{condition} ORDER BY scope, kind, date DESC, path", kind or None, state or None)

    def at(self, path: Path) -> Note | None:
        return next(iter(self._notes("path = ?", self._folders.key(path))), None)

    def numbered(self, number: int) -> Note:
        return self._notes("number = ?", number)[0]

    def paths(self) -> list[Path]:
        return [self._folders.path(key) for key in column(self._db, "SELECT path FROM notes ORDER BY path")]

    def paths_with_id(self, note_id: str) -> list[tuple[str, Path]]:
        found = rows(self._db, "SELECT scope, path FROM notes WHERE id = ? ORDER BY path", note_id)
        return [(scope, self._folders.path(key)) for scope, key in found]

    def counts(self) -> list[tuple[str, str, str, int]]:
        """Scope, kind, state and the number of such notes."""
        return rows(self._db, "SELECT scope, kind, state, count(*) FROM notes GROUP BY 1, 2, 3")
