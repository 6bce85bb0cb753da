"""How far each input file was read."""

from pathlib import Path

import msgspec

from consolidator.store.db.database import Connection, rows
from consolidator.text.prose import digest


class Cursors:
    """The table `cursors`. It knows a file by the digest of its path."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def stamps(self, paths: list[str]) -> list[tuple[str, str]]:
        """Of each file: its stamp when it was last read, and its format."""
        sql = """SELECT coalesce(stamp, ''), coalesce(format, '') FROM json_each(?) wanted
                 LEFT JOIN cursors ON file = wanted.value ORDER BY wanted.key"""
        return rows(self._db, sql, msgspec.json.encode(list(map(digest, paths))).decode())

    def of(self, file: Path) -> tuple[str, str, str]:
        """The file's stamp when it was last read, its format, and the cursor as JSON."""
        found = rows(self._db, "SELECT stamp, format, cursor FROM cursors WHERE file = ?", digest(file))
        return found[0] if found else ("", "", "{}")

    def save(self, file: Path, stamp: str, format_name: str, cursor: str) -> None:
        self._db.execute("REPLACE INTO cursors VALUES (?, ?, ?, ?)", (digest(file), stamp, format_name, cursor))

    def forget(self, session: str) -> None:
        """A cursor can hold a waiting call or message of the session."""
        self._db.execute("DELETE FROM cursors WHERE cursor ->> '$.state.session' = ?", (session,))

    def blank(self, sessions: list[str]) -> None:
        """Like `forget`, but the stamps stay: a file is read again from its start only once it has changed."""
        sql = "UPDATE cursors SET cursor = '{}' WHERE cursor ->> '$.state.session' IN (SELECT value FROM json_each(?))"
        self._db.execute(sql, (msgspec.json.encode(sessions).decode(),))
