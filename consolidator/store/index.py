"""The rows that mirror the notes on disk. The files are the truth."""

import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from consolidator.capture.secrets import redact
from consolidator.model import PAGE_KINDS, Note, State
from consolidator.notes.markdown import LINK_TARGET
from consolidator.notes.memory_index import INDEX as INDEX_FILE
from consolidator.notes.memory_index import RETIRED_INDEX
from consolidator.notes.parse import is_note, parse_note
from consolidator.notes.retirement import state_of
from consolidator.store.cues import cue_rows
from consolidator.store.database import Connection, column, rows
from consolidator.store.folders import Folders
from consolidator.store.note_rows import decode_note, encode_note
from consolidator.store.schema import INDEX, INDEX_TABLES
from consolidator.store.vectors import Vectors
from consolidator.text.files import read_text, stamp
from consolidator.text.prose import fold
from consolidator.text.tokens import index_text

_PAGE_FURNITURE = re.compile(r"(?m)^(?:#{1,2} .*|<!--.*-->)$")


class Index:
    def __init__(self, db: Connection, folders: Folders, read: Callable[[Path], str | None]) -> None:
        """`read` gives the index files, on which an entry's state depends."""
        self._db = db
        self._read = read
        self._listings: dict[Path, str | None] = {}
        self._folders = folders
        self.vectors = Vectors(db)

    def refresh(self) -> list[Path]:
        """Brings the rows in step with the disk, and returns the files that had changed."""
        on_disk, known = self._stamps(), dict(rows(self._db, "SELECT path, stamp FROM files"))
        changed = [self._folders.path(key) for key in sorted({key for key, _ in on_disk.items() ^ known.items()})]
        self.update(changed)
        return changed

    def _stamps(self) -> dict[str, str]:
        stamps = self._folders.scan()
        for key in stamps if self._folders.adopted else []:
            if os.path.isabs(key):
                stamps[key] += self._scope_mark(Path(key))
        return stamps

    def _scope_mark(self, path: Path) -> str:
        """Makes a file look changed when its folder is adopted for another scope."""
        folder = self._folders.holding(path)
        return f":{folder.scope}" if folder and folder.adopted else ""

    def _with_listed(self, paths: Iterable[Path]) -> list[Path]:
        """When an index file changes, so may the state of any entry below it."""
        found = dict.fromkeys(paths)
        self._listings.clear()
        for index in [path for path in found if path.name in (INDEX_FILE, RETIRED_INDEX)]:
            prefix = self._folders.key(index).removesuffix(index.name)
            sql = f"""SELECT path, state, data ->> 'body' FROM notes
                      WHERE kind NOT IN {PAGE_KINDS} AND path BETWEEN ? AND ?"""
            for key, state, body in rows(self._db, sql, prefix, prefix + "\U0010ffff"):
                if state != self._state(path := self._folders.path(key), body):
                    found[path] = None
        return list(found)

    def _state(self, path: Path, text: str) -> State:
        def listing(index: Path) -> str | None:
            if index not in self._listings:
                try:
                    self._listings[index] = self._read(index)
                except OSError:
                    self._listings[index] = None
            return self._listings[index]

        folder = self._folders.holding(path)
        return state_of(path, text, folder.path if folder else path.parent, listing)

    def rebuild(self) -> None:
        self._db.execute("".join(f"DROP TABLE IF EXISTS {table};" for table in INDEX_TABLES) + INDEX)
        self.vectors.drop_notes()
        self.refresh()
        self.vectors.follow(notes_changed=True)

    def update(self, paths: Iterable[Path]) -> None:
        changed = self._with_listed(paths)
        for path in changed:
            key = self._folders.key(path)
            try:
                # Stamped before reading: an edit in between then shows as a change next time.
                seen, text = stamp(path.stat()) + self._scope_mark(path), read_text(path)
            except OSError:
                seen, text = "", None
            if text is None or self._folders.holding(path) is None:
                self._db.execute("DELETE FROM files WHERE path = ?", (key,))
            else:
                self._db.execute("REPLACE INTO files VALUES (?, ?)", (key, seen))
            self._put(path, text)
        self.vectors.follow(bool(changed))

    def pretend(self, texts: dict[Path, str | None]) -> None:
        """Indexes a dry run's changes, which are not on disk."""
        for path in self._with_listed(texts):
            self._put(path, texts[path] if path in texts else self._read(path))

    def _put(self, path: Path, text: str | None) -> None:
        db, key = self._db, self._folders.key(path)
        for number in column(db, "DELETE FROM notes WHERE path = ? RETURNING number", key):
            db.execute(
                "DELETE FROM note_text WHERE rowid = ?; DELETE FROM note_entities WHERE note = ?", (number, number)
            )
            db.execute("DELETE FROM cues WHERE note = ?", (number,))
            self.vectors.drop_note(number)
        if note := self._parse(path, text):
            row, searchable, entities, cues = self._rows_for(note)
            db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            number = db.last_insert_rowid()
            db.execute("REPLACE INTO note_text (rowid, title, terms, body) VALUES (?, ?, ?, ?)", (number, *searchable))
            db.executemany("REPLACE INTO cues VALUES (?, ?, ?, ?)", [(t, note.scope, number, data) for t, data in cues])
            db.executemany("REPLACE INTO note_entities VALUES (?, ?)", [(entity, number) for entity in entities])

    def _parse(self, path: Path, text: str | None) -> Note | None:
        folder = self._folders.holding(path)
        if text is None or folder is None or not is_note(path):
            return None
        # Hand edits pass no gate, and a secret in one must not spread to the database or to search results.
        note = parse_note(path, folder.scope, redact(text))
        if note.kind not in PAGE_KINDS:
            note.state = self._state(path, note.body)
        return note

    def _rows_for(self, note: Note) -> tuple[tuple[str, ...], tuple[str, ...], list[str], list[tuple[str, str]]]:
        key = self._folders.key(note.path)
        data = encode_note(replace(note, path=Path(key)))
        body = LINK_TARGET.sub("", note.body)
        body = _PAGE_FURNITURE.sub("", body) if note.id and note.kind in PAGE_KINDS and note.kind != "fix" else body
        summary = "" if note.kind in ("session", "topic", "overview") else note.description
        terms = "\n".join([summary, note.reminder, *note.entities, *note.keywords])
        return (
            (key, note.scope, note.kind, note.state, note.id, note.session, note.date, data),
            (index_text(note.title), index_text(terms), index_text(body)),
            sorted({fold(name) for name in (*note.entities, *note.keywords)}),
            cue_rows(note),
        )

    def differences(self) -> list[tuple[Path, str]]:
        """Compares both ways by content, not by stamp."""
        db, found = self._db, []
        self._listings.clear()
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
        strays = """SELECT rowid FROM note_text UNION SELECT note FROM note_entities UNION SELECT note FROM split_notes
                    EXCEPT SELECT number FROM notes"""
        return found + [(self._folders.memory, "has index rows that belong to no note")] * bool(rows(db, strays))

    def _stored(self, number: int) -> tuple[Any, ...]:
        db = self._db
        row = rows(db, "SELECT * FROM notes WHERE number = ?", number)[0][1:]
        searchable = next(iter(rows(db, "SELECT title, terms, body FROM note_text WHERE rowid = ?", number)), None)
        entities = sorted(column(db, "SELECT entity FROM note_entities WHERE note = ?", number))
        return row, searchable, entities, sorted(rows(db, "SELECT token, data FROM cues WHERE note = ?", number))

    def _notes(self, condition: str, *values: Any) -> list[Note]:
        notes = [decode_note(data) for data in column(self._db, f"SELECT data FROM notes WHERE {condition}", *values)]
        for note in notes:
            note.path = self._folders.memory / note.path
        return notes

    def notes(self, kind: str | None = None, state: str | None = None) -> list[Note]:
        condition = f"{'kind =' if kind else 'NULL IS'} ? AND {'state =' if state else 'NULL IS'} ?"
        return self._notes(f"{condition} ORDER BY scope, kind, date DESC, path", kind or None, state or None)

    def entries_as_filed(self) -> list[Note]:
        """In the order in which a hook meets them."""
        return self._notes("kind = 'feedback' ORDER BY number DESC")

    def lessons(self, scopes: list[str]) -> list[Note]:
        """The active entries, fixes and decisions of some scopes, oldest first."""
        condition = """kind IN ('feedback', 'fix', 'decision') AND scope IN (SELECT value FROM json_each(?))
            AND state = 'active' ORDER BY date, (SELECT min(time) FROM facts f WHERE f.scope = notes.scope
                AND f.kind = notes.kind AND f.key = substr(notes.id, length(notes.kind) + 2)) NULLS LAST, number"""
        return self._notes(condition, json.dumps(scopes))

    def decisions_without_facts(self, scopes: list[str]) -> list[Note]:
        condition = """kind = 'decision' AND scope IN (SELECT value FROM json_each(?)) AND id LIKE 'decision:%'
            AND NOT EXISTS (SELECT 1 FROM facts f
                            WHERE f.scope = notes.scope AND f.kind = 'decision' AND f.key = substr(notes.id, 10))"""
        return self._notes(f"{condition} ORDER BY path", json.dumps(scopes))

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
