"""Remembers each mined note as it was last generated, to tell our text from the user's."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from consolidator.store.db.database import Connection, rows
from consolidator.store.folders import Folders


@dataclass(frozen=True)
class Generated:
    """A note as we last generated it, before any edit of the user's."""

    id: str
    scope: str
    path: Path
    text: str


class GeneratedNotes:
    """The table `written`: one `Generated` for each note and scope."""

    def __init__(self, db: Connection, folders: Folders) -> None:
        self._db = db
        self._folders = folders

    def _select(self, condition: str, *values: str) -> list[Generated]:
        found = rows(self._db, f"SELECT id, scope, path, text FROM written WHERE {condition}", *values)
        return [Generated(note_id, scope, self._folders.path(key), text) for note_id, scope, key, text in found]

    def with_id(self, note_id: str) -> list[Generated]:
        return self._select("id = ?", note_id)

    def with_id_in(self, note_id: str, scopes: list[str]) -> list[Generated]:
        return self._select("id = ? AND scope IN (SELECT value FROM json_each(?))", note_id, json.dumps(scopes))

    def lines_by_user(self, scopes: list[str]) -> list[tuple[Path, str]]:
        """The lines of the notes that may hold a link, and that we did not write."""
        sql = """SELECT n.path, n.data ->> 'body' AS body, coalesce(w.text, '') AS ours
                 FROM notes n LEFT JOIN written w ON (w.id, w.scope) = (n.id, n.scope)
                 WHERE n.scope IN (SELECT value FROM json_each(?)) AND substr(ours, -length(body)) != body"""
        return [
            (self._folders.path(key), line)
            for key, body, ours in rows(self._db, sql, json.dumps(scopes))
            for line in set(body.split("\n")) - set(ours.split("\n"))
            if "]" in line
        ]

    def save(self, generated: Generated) -> None:
        values = (generated.id, generated.scope, self._folders.key(generated.path), generated.text)
        self._db.execute("REPLACE INTO written VALUES (?, ?, ?, ?)", values)

    def drop(self, note_id: str, scope: str) -> None:
        self._db.execute("DELETE FROM written WHERE id = ? AND scope = ?", (note_id, scope))

    def drop_at(self, path: Path) -> None:
        self._db.execute("DELETE FROM written WHERE path = ?", (self._folders.key(path),))

    def move_scope(self, old: str, new: str) -> None:
        before, after = (self._folders.key(self._folders.own(scope)) + "/" for scope in (old, new))
        self._db.execute(
            "UPDATE written SET scope = ?, path = replace(path, ?, ?) WHERE scope = ?", (new, before, after, old)
        )

    def may_have_edits(self) -> bool:
        """Whether files have changed. Looking for deleted and moved notes reads every row, so ask this first."""
        return bool(rows(self._db, "SELECT 1 FROM hand_edits"))

    def note_edits_followed(self) -> None:
        self._db.execute("DELETE FROM hand_edits")

    def deleted(self) -> list[Generated]:
        """The notes that we wrote, and that are now neither where we put them nor under another name."""
        missing = self._select("""rowid IN (SELECT rowid FROM written w WHERE NOT EXISTS (
            SELECT 1 FROM notes n WHERE n.id = w.id AND (n.scope = w.scope OR n.kind = 'feedback')))""")
        return [generated for generated in missing if _is_gone(generated.path) and self._is_reachable(generated)]

    def _is_reachable(self, generated: Generated) -> bool:
        """A folder that is dropped or not mounted says nothing about the files in it."""
        folder = self._folders.holding(generated.path)
        return folder is not None and (not folder.adopted or folder.path.is_dir())

    def moved_entries(self) -> list[Generated]:
        """The entries that the user moved or renamed, as we last knew them."""
        return self._select(
            """id GLOB 'feedback:*' AND EXISTS (SELECT 1 FROM notes n WHERE n.id = written.id)
               AND NOT EXISTS (SELECT 1 FROM notes n WHERE n.path = written.path)"""
        )


def _is_gone(path: Path) -> bool:
    """Not if it merely cannot be looked at, or lies behind a link to a disk that is not mounted."""
    try:
        os.lstat(path)
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        return is_missing and not any(folder.is_symlink() and not folder.exists() for folder in path.parents)
    return False
