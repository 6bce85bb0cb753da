"""Looks notes up in the index. It cannot parse or write one, and so is quick to import."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from consolidator.files.disk import stamp
from consolidator.model import Note
from consolidator.notes.pages.kinds import LESSON_KINDS
from consolidator.store.db.database import Connection, column, rows, sql_list
from consolidator.store.db.schema import TEAM_KIND
from consolidator.store.folders import Folders, scope_mark
from consolidator.store.index.note_rows import decode_note
from consolidator.store.index.vectors import Vectors

_NO_INDEX_FILE = "notes.path NOT GLOB '*[/\\]MEMORY.md'"
_LISTED = f"{_NO_INDEX_FILE} AND kind != '{TEAM_KIND}'"
_LESSONS = f"""kind IN ({sql_list(["feedback", *(kind.name for kind in LESSON_KINDS)])})
               AND scope IN (SELECT value FROM json_each(?)) AND state = 'active' """


class IndexReader:
    """The indexed notes, by kind, path, id or number."""

    def __init__(self, db: Connection, folders: Folders) -> None:
        self._db = db
        self._folders = folders
        self.vectors = Vectors(db)

    def changed_files(self) -> list[Path]:
        """The files that were added, edited or deleted since they were indexed."""
        on_disk, known = self._folders.scan(), dict(rows(self._db, "SELECT path, stamp FROM files"))
        if on_disk == known:
            return []
        changed = {key for key, _ in on_disk.items() ^ known.items()}
        return list(map(self._folders.path, sorted(changed)))

    def is_current(self, paths: Iterable[Path]) -> bool:
        """Whether these files are as they were indexed."""
        for path in paths:
            try:
                seen = stamp(path.stat()) + scope_mark(self._folders.holding(path))
            except OSError:
                return False
            if column(self._db, "SELECT stamp FROM files WHERE path = ?", self._folders.key(path)) != [seen]:
                return False
        return True

    def is_empty(self) -> bool:
        return not rows(self._db, "SELECT 1 FROM notes LIMIT 1")

    def _notes(self, condition: str, *values: Any) -> list[Note]:
        found = column(self._db, f"SELECT data FROM notes WHERE {condition}", *values)
        return [decode_note(data, self._folders.memory) for data in found]

    def notes(self, kind: str | None = None, state: str | None = None) -> list[Note]:
        """An adopted `MEMORY.md` is among them only if its kind is asked for, and a team rule never."""
        wanted = {name: value for name, value in (("kind", kind), ("state", state)) if value}
        condition = " AND ".join(f"{name} = ?" for name in wanted) or "TRUE"
        if not kind:
            condition += f" AND {_LISTED}"
        return self._notes(f"{condition} ORDER BY scope, kind, date DESC, path", *wanted.values())

    def team_rules(self) -> list[Note]:
        """Every version that the user has accepted. `store.team` says which of them hold."""
        return self._notes("kind = ? ORDER BY number", TEAM_KIND)

    def active_reminders(self, kind: str, scopes: list[str]) -> set[str]:
        sql = "SELECT data ->> 'reminder' FROM notes WHERE kind = ? AND scope = ? AND state = 'active'"
        return {reminder for scope in scopes for reminder in column(self._db, sql, kind, scope)}

    def criteria(self) -> dict[Path, dict[str, Any]]:
        """What brings each active entry up, as `reminder_rows` has filed it."""
        sql = """SELECT path, (SELECT data FROM cues WHERE note = number) FROM notes
                 WHERE kind = 'feedback' AND state = 'active'"""
        return {self._folders.path(key): json.loads(data) for key, data in rows(self._db, sql) if data}

    def entries_as_filed(self) -> list[Note]:
        """The entries in the order in which a hook reads them."""
        return self._notes("kind = 'feedback' ORDER BY number DESC")

    def lessons(self, scopes: list[str]) -> list[Note]:
        """The active entries and lesson pages of some scopes, oldest first."""
        condition = f"""{_LESSONS} ORDER BY date, (SELECT min(time) FROM facts f WHERE f.scope = notes.scope
                AND f.kind = notes.kind AND f.key = substr(notes.id, length(notes.kind) + 2)) NULLS LAST, number"""
        return self._notes(condition, json.dumps(scopes))

    def lesson_stamps(self, scopes: list[str]) -> list[tuple[str, str]]:
        """The key and stamp of each of `lessons`, which is quicker to learn than what they hold."""
        sql = f"SELECT path, stamp FROM notes JOIN files USING (path) WHERE {_LESSONS} ORDER BY path"
        return rows(self._db, sql, json.dumps(scopes))

    def pages_without_facts(self, kind: str, scopes: list[str]) -> list[Note]:
        """The pages of a kind to which no session contributes."""
        condition = """kind = ?1 AND scope IN (SELECT value FROM json_each(?2)) AND id LIKE ?1 || ':%'
            AND NOT EXISTS (SELECT 1 FROM facts f
                            WHERE f.scope = notes.scope AND f.kind = ?1 AND f.key = substr(notes.id, length(?1) + 2))"""
        return self._notes(f"{condition} ORDER BY path", kind, json.dumps(scopes))

    def notes_holding(self, text: str) -> list[Note]:
        """`text` must need no escaping in JSON."""
        return self._notes("instr(data, ?) ORDER BY path", text)

    def files_named(self, *names: str) -> list[Path]:
        """Also those that are no notes."""
        keys = column(self._db, "SELECT path FROM files ORDER BY path")
        return [self._folders.path(key) for key in keys if key.rpartition("/")[2] in names]

    def at(self, path: Path) -> Note | None:
        found = self._notes("path = ?", self._folders.key(path))
        return found[0] if found else None

    def numbered(self, number: int) -> Note:
        return self._notes("number = ?", number)[0]

    def keys(self) -> list[str]:
        return column(self._db, f"SELECT path FROM notes WHERE {_NO_INDEX_FILE} ORDER BY path")

    def paths(self) -> list[Path]:
        return list(map(self._folders.path, self.keys()))

    def paths_with_id(self, note_id: str, scopes: list[str] | None = None) -> list[tuple[str, Path]]:
        """Each with its scope. Every project's overview has the same id."""
        within = "" if scopes is None else "AND scope IN (SELECT value FROM json_each(?))"
        values = [note_id] if scopes is None else [note_id, json.dumps(scopes)]
        found = rows(self._db, f"SELECT scope, path FROM notes WHERE id = ? {within} ORDER BY path", *values)
        return [(scope, self._folders.path(key)) for scope, key in found]

    def counts(self) -> list[tuple[str, str, str, int]]:
        """Scope, kind, state and the number of such notes."""
        return rows(self._db, f"SELECT scope, kind, state, count(*) FROM notes WHERE {_LISTED} GROUP BY 1, 2, 3")
