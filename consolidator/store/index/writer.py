"""Keeps the rows that mirror the notes on disk. The files are the truth."""

import errno
import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from consolidator.checkout.team_folder import accepted_version
from consolidator.files.conflict_markers import without_markers
from consolidator.files.disk import stamp
from consolidator.files.text import read_text
from consolidator.language.fts import index_text
from consolidator.model import Folder, Note, State
from consolidator.notes.conflicts import has_conflict
from consolidator.notes.markdown import LINK_TARGET
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.notes.pages.kinds import KINDS
from consolidator.notes.parse import is_note, parse_index, parse_note
from consolidator.notes.retirement import state_of
from consolidator.privacy.forgotten_values import ForgottenValues
from consolidator.redact import find_secrets, redact
from consolidator.store.db import revision, schema
from consolidator.store.db.database import Connection, column, rows, sql_list
from consolidator.store.folders import Folders, scope_mark
from consolidator.store.index.note_rows import STORED_FIELDS
from consolidator.store.index.reader import IndexReader
from consolidator.store.index.reminder_rows import reminder_rows
from consolidator.store.index.strays import Strays
from consolidator.text.patterns import lazy
from consolidator.text.prose import fold

_HEADINGS_AND_COMMENTS = lazy(r"(?m)^(?:#{1,2} .*|<!--.*-->)$")
_FILES_AT_ONCE = 200
_ENCODER = msgspec.json.Encoder()
_DROP_NOTE = """DELETE FROM note_text WHERE rowid = :number; DELETE FROM note_entities WHERE note = :number;
                DELETE FROM cues WHERE note = :number"""


class _Rows(NamedTuple):
    """What one note puts into each table."""

    note: tuple[str, ...]
    text: tuple[str, ...]
    entities: list[str]
    cues: list[tuple[str, str]]


class _File(NamedTuple):
    """`text` is None if it is gone or cannot be read."""

    path: Path
    key: str
    folder: Folder | None
    stamp: str
    text: str | None


def _without_secrets(text: str | None) -> str | None:
    """Hand edits pass no gate, and a secret in one must not spread to the database or to search results."""
    return text and redact(without_markers(text) if has_conflict(text) else text)


class IndexWriter(IndexReader):
    """Parses notes into the index, and compares the two."""

    def __init__(self, db: Connection, folders: Folders, read: Callable[[Path], str | None]) -> None:
        """`read` gives the index files, on which an entry's state depends."""
        super().__init__(db, folders)
        self._read = read
        self._listings: dict[Path, str | None] = {}
        self.passed_over: dict[Path, str] = {}
        """The files that could not be indexed, and why."""
        self._strays = Strays(db, folders, read)
        self.strays: dict[Path, str] = {}
        """The copies and archived entries that were met and left out, and why. `differences` meets them all."""

    def refresh(self, adopted_only: bool = False) -> list[Path]:
        """Brings the rows in step with the disk, and returns the files that had changed."""
        changed = self.changed_files()
        if adopted_only:
            changed = [path for path in changed if not path.is_relative_to(self._folders.memory)]
        self.update(changed)
        if changed:
            self._mark_hand_edits()
        return [path for path in changed if path not in self.passed_over]

    def _mark_hand_edits(self) -> None:
        """Has the next command look for generated notes that were deleted or moved."""
        self._db.execute("REPLACE INTO hand_edits VALUES (1)")

    def _text(self, path: Path, forgotten: ForgottenValues) -> str | None:
        # A value that was forgotten may still stand in a folder that is not ours to change.
        key = self._folders.key(path)
        if (find_secrets(key) or forgotten.redact(key) != key) and path.exists():  # the index would store the name
            raise OSError(errno.EINVAL, "its name holds what looks like a credential")
        text = read_text(path)
        return text and forgotten.redact(text)

    def _with_listed(self, paths: Iterable[Path]) -> list[Path]:
        """When an index file changes, so may the state of any entry below it."""
        found = dict.fromkeys(paths)
        self._listings.clear()
        self._strays.look_afresh()
        for index in [path for path in found if path.name in (INDEX, RETIRED_INDEX)]:
            prefix = self._folders.key(index).removesuffix(index.name)
            sql = f"""SELECT path, state, data ->> 'body' FROM notes
                      WHERE kind NOT IN ({sql_list(KINDS)}) AND path BETWEEN ? AND ?"""
            for key, state, body in rows(self._db, sql, prefix, prefix + "\U0010ffff"):
                path = self._folders.path(key)
                if state != self._state(path, self._folders.holding(path), body):
                    found[path] = None
        return list(found)

    def _state(self, path: Path, folder: Folder | None, text: str) -> State:
        def listing(index: Path) -> str | None:
            if index not in self._listings:
                try:
                    self._listings[index] = self._read(index)
                except OSError:
                    self._listings[index] = None
            return self._listings[index]

        return state_of(path, text, folder.path if folder else path.parent, listing)

    def rebuild(self) -> list[Path]:
        self._db.execute("".join(f"DROP TABLE IF EXISTS {table};" for table in schema.INDEX_TABLES) + schema.INDEX)
        self.vectors.drop_notes()
        revision.renew(self._db)
        files = self.refresh()
        self._mark_hand_edits()
        self.vectors.drop_unused(notes_changed=True)
        return files

    def update(self, paths: Iterable[Path]) -> None:
        changed = self._with_listed(paths)
        forgotten = ForgottenValues(self._folders.memory.parent)
        for start in range(0, len(changed), _FILES_AT_ONCE):
            # All are read, then redacted, then parsed. That suits the CPU's caches better than one file at a time.
            files = [self._load(path, forgotten) for path in changed[start : start + _FILES_AT_ONCE]]
            texts = [_without_secrets(file.text) for file in files]
            notes = {
                file.key: self._parse(file.path, file.folder, text) for file, text in zip(files, texts, strict=True)
            }
            stamps = {file.key: file.stamp for file in files if file.text is not None and file.folder}
            self._db.execute(
                "DELETE FROM files WHERE path IN (SELECT value FROM json_each(?))", (json.dumps([*notes]),)
            )
            self._db.executemany("INSERT INTO files VALUES (?, ?)", stamps.items())
            if len(stamps) < len(notes):  # a file is gone
                self._mark_hand_edits()
            self._put(notes)
        self.vectors.drop_unused(bool(changed))

    def _load(self, path: Path, forgotten: ForgottenValues) -> _File:
        key, folder = self._folders.key(path), self._folders.holding(path)
        try:
            # Stamped before reading: an edit in between then shows as a change next time.
            return _File(path, key, folder, stamp(os.stat(path)) + scope_mark(folder), self._text(path, forgotten))
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR):
                self.passed_over[path] = str(error.strerror)
            return _File(path, key, folder, "", None)

    def update_from_texts(self, texts: dict[Path, str | None]) -> None:
        """Indexes a dry run's changes, which are not on disk."""
        for path in self._with_listed(texts):
            text = texts[path] if path in texts else self._read(path)
            self._put({self._folders.key(path): self._parse(path, self._folders.holding(path), _without_secrets(text))})

    def _put(self, notes: dict[str, Note | None]) -> None:
        db, gone = self._db, "DELETE FROM notes WHERE path IN (SELECT value FROM json_each(?)) RETURNING number"
        for number in column(db, gone, json.dumps([*notes])):
            db.execute(_DROP_NOTE, {"number": number})
            self.vectors.drop_note(number)
        revision.renew(db)
        first = column(db, "SELECT coalesce(max(number), 0) + 1 FROM notes")[0]
        parsed = [(key, note) for key, note in notes.items() if note]
        note_rows, text_rows, entity_rows, cues = [], [], [], []
        for number, (key, note) in enumerate(parsed, first):
            new = self._rows_for(key, note)
            note_rows.append((number, *new.note))
            text_rows.append((number, *new.text))
            entity_rows += [(name, number) for name in new.entities]
            cues += [(token, note.scope, number, data) for token, data in new.cues]
        db.executemany("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", note_rows)
        db.executemany("REPLACE INTO note_text (rowid, title, terms, body) VALUES (?, ?, ?, ?)", text_rows)
        db.executemany("REPLACE INTO note_entities VALUES (?, ?)", entity_rows)
        db.executemany("REPLACE INTO cues VALUES (?, ?, ?, ?)", cues)

    def _parse(self, path: Path, folder: Folder | None, text: str | None) -> Note | None:
        if text is None or folder is None or not (is_note(path) or (folder.adopted and path.name == INDEX)):
            return None
        if path.name == INDEX:
            facts = parse_index(path, folder.scope, text)
            return None if facts is None or self._strays.reason(facts, folder) else facts
        note = parse_note(path, folder.scope, text)
        if reason := self._strays.reason(note, folder):
            self.strays[path] = reason
            return None
        if not note.is_page:
            note.state = self._state(path, folder, note.body)
        return note

    def _rows_for(self, key: str, note: Note) -> _Rows:
        data = _ENCODER.encode({name: getattr(note, name) for name in STORED_FIELDS} | {"path": key}).decode()
        body, summary = LINK_TARGET.sub("", note.body), note.description
        if note.is_page:
            kind = KINDS[note.kind]
            if note.id and not kind.searches_headings:
                body = _HEADINGS_AND_COMMENTS.sub("", body)
            if not kind.is_lesson:  # its description only counts things
                summary = ""
        terms = "\n".join([summary, note.reminder, *note.entities, *note.keywords])
        return _Rows(
            (
                key,
                note.scope,
                schema.TEAM_KIND if accepted_version(key) else note.kind,
                note.state,
                note.id,
                note.session,
                note.date,
                data,
            ),
            (index_text(note.title), index_text(terms), index_text(body)),
            sorted({fold(name) for name in (*note.entities, *note.keywords)}),
            reminder_rows(note),
        )

    def differences(self) -> list[tuple[Path, str]]:
        """Where the files and the index disagree. It compares contents, and does not trust the stamps."""
        db, found = self._db, []
        self._listings.clear()
        self._strays.look_afresh()
        numbers = dict(rows(db, "SELECT path, number FROM notes"))
        forgotten = ForgottenValues(self._folders.memory.parent)
        for key in sorted(self._folders.scan().keys() | numbers.keys()):
            path = self._folders.path(key)
            try:
                note = self._parse(path, self._folders.holding(path), _without_secrets(self._text(path, forgotten)))
            except OSError as error:
                found.append((path, f"cannot be read: {error.strerror}"))
                continue
            if note and key not in numbers:
                found.append((path, "is not in the index"))
            elif key in numbers and not note:
                found.append(
                    (path, f"is in the index, but {'is left out now' if path in self.strays else 'the file is gone'}")
                )
            elif note and self._stored(numbers[key]) != self._rows_for(key, note):
                found.append((path, "differs from its index rows"))
        strays = """SELECT rowid FROM note_text UNION SELECT note FROM note_entities UNION SELECT note FROM split_notes
                    EXCEPT SELECT number FROM notes"""
        if rows(db, strays):
            found.append((self._folders.memory, "has index rows that belong to no note"))
        return found

    def _stored(self, number: int) -> tuple[Any, ...]:
        db = self._db
        row = rows(db, "SELECT * FROM notes WHERE number = ?", number)[0][1:]
        searchable = rows(db, "SELECT title, terms, body FROM note_text WHERE rowid = ?", number)
        entities = sorted(column(db, "SELECT entity FROM note_entities WHERE note = ?", number))
        cues = sorted(rows(db, "SELECT token, data FROM cues WHERE note = ?", number))
        return row, searchable[0] if searchable else None, entities, cues
