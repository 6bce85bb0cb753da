"""The last landings, with what each file held before and after, for `undo`."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.gate.change import Change
from consolidator.store.db.database import Connection, rows
from consolidator.store.folders import Folders


@dataclass(frozen=True)
class PastLanding:
    """A landing that can be undone."""

    id: int
    label: str
    veto: str
    """If it was automatic, what to record so that an undone landing is not made again."""
    changes: list[Change]


class UndoLog:
    """The tables `landings` and `changes`."""

    def __init__(self, db: Connection, folders: Folders) -> None:
        self._db = db
        self._folders = folders

    def last_undoable(self) -> PastLanding | None:
        found = rows(self._db, "SELECT id, label, veto FROM landings WHERE undoable ORDER BY id DESC LIMIT 1")
        if not found:
            return None
        landing, label, veto = found[0]
        sql = "SELECT path, before, after, moved_from FROM changes WHERE landing = ? ORDER BY rowid"
        path = self._folders.path
        changes = [
            Change(path(key), before, after, path(source) if source else None)
            for key, before, after, source in rows(self._db, sql, landing)
        ]
        return PastLanding(landing, label, veto, changes)

    def mark_undone(self, landing: int) -> None:
        self._db.execute("UPDATE landings SET undoable = 0 WHERE id = ?", (landing,))

    def clear(self, up_to: int | None = None) -> None:
        """A landing that is not finished stays, but can no longer be undone."""
        sql = """DELETE FROM landings WHERE id <= coalesce(:last, id)
                 AND id NOT IN (SELECT landing FROM changes WHERE pending);
                 UPDATE landings SET undoable = 0 WHERE id <= coalesce(:last, id)"""
        self._db.execute(sql, {"last": up_to})

    def pending_paths(self) -> set[Path]:
        return {self._folders.path(key) for (key,) in rows(self._db, "SELECT path FROM changes WHERE pending")}
