"""A hook's look into the index: no lock, no waiting, no writing, and few imports."""

import os

import apsw

from consolidator.moments.tokens import is_for_a_moment, is_for_triggers
from consolidator.store.db.schema import VERSION

_ENTRIES_FOR_A_TOKEN = 30
_ENTRIES_FOR_A_TRIGGER = 300


def entries_read_for(token: str) -> int:
    """A word that more entries share tells none of them apart, and reading them all would make a large store slow."""
    return _ENTRIES_FOR_A_TRIGGER if is_for_triggers(token) else _ENTRIES_FOR_A_TOKEN


def _open(database: str) -> apsw.Connection:
    db = apsw.Connection(database, flags=apsw.SQLITE_OPEN_READWRITE)
    # Another hook that is opening the log holds it for an instant. Writers never block readers.
    db.set_busy_timeout(50)
    try:
        db.execute("PRAGMA user_version").fetchall()
    except apsw.Error:
        db.close()
        raise
    return db


def _open_without_writing(database: str) -> apsw.Connection:
    """Even a reader makes a file, the log's index. On a full disk it does without that, and without locks."""
    address = "file:" + database.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    if not os.path.exists(f"{database}-wal"):
        return apsw.Connection(f"{address}?immutable=1", flags=flags)
    db = apsw.Connection(address, flags=flags, vfs="win32-none" if os.name == "nt" else "unix-none")
    db.execute("PRAGMA locking_mode = EXCLUSIVE").fetchall()  # keeps the log's index in memory
    return db


class HookReader:
    """Finds the entries and fixes that a hook may show."""

    def __init__(self, database: str) -> None:
        if not os.path.exists(database):
            raise FileNotFoundError(f"{database} is missing")
        try:
            self._db = _open(database)
        except (apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError):
            self._db = _open_without_writing(database)
        # These tables are the same in every version, so reminders go on between an upgrade and the next run.
        if not 1 <= self._db.execute("PRAGMA user_version").get <= VERSION:
            raise ValueError(f"{database} has another schema version")

    def entries(self, tokens: list[str], scopes: list[str]) -> list[tuple[str, str, str, str]]:
        """The path key, scope, state and cue data of the entries filed under any of the tokens."""
        sql = """SELECT n.path, n.scope, n.state, c.data FROM cues c CROSS JOIN notes n ON n.number = c.note
                 WHERE c.token = ? AND c.scope = ? ORDER BY {order} c.note DESC LIMIT ?"""
        values = ",".join(["(?)"] * len(tokens))
        filed = f"SELECT column1 FROM (VALUES {values}) WHERE EXISTS (SELECT 1 FROM cues WHERE token = column1)"
        known = [str(token) for (token,) in self._db.execute(filed, tokens).fetchall()]
        found: list[apsw.SQLiteValues] = []
        for token in known:
            # Of a crowded moment's entries, those that the user has given most often must be among the ones read.
            ordered = sql.format(order="c.data ->> 'given' DESC," if is_for_a_moment(token) else "")
            found += self._db.executemany(ordered, [(token, scope, entries_read_for(token)) for scope in scopes])
        return list(dict.fromkeys((str(key), str(scope), str(state), str(data)) for key, scope, state, data in found))

    def reminders(self, kind: str, scopes: list[str]) -> list[tuple[str, str]]:
        """The path key and reminder of the active entries that are filed under a kind."""
        sql = "SELECT path, data ->> 'reminder' FROM notes WHERE kind = ? AND scope = ? AND state = 'active'"
        return [(str(key), str(text)) for key, text in self._db.executemany(sql, [(kind, scope) for scope in scopes])]

    def fixes(self, scopes: list[str], note_id: str | None = None) -> list[tuple[str, str]]:
        """The path key and description of the fix with that id, or of any one fix."""
        with_id = "AND id = ?" if note_id else ""
        sql = f"SELECT path, data ->> 'description' FROM notes WHERE kind = 'fix' AND scope = ? {with_id} LIMIT 1"
        wanted = [(scope, note_id) if note_id else (scope,) for scope in scopes]
        return [(str(path), str(description)) for path, description in self._db.executemany(sql, wanted)]
