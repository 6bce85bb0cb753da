"""A hook's look into the index: no lock, no waiting, no writing, and few imports."""

import os

import apsw

from consolidator.store.db.schema import VERSION

ENTRIES_FOR_A_TOKEN = 30
"""A word that more entries share tells none of them apart, and reading them all would make a large store slow."""
_ENTRIES_FOR_AN_ACTION = 300


class HookReader:
    """Finds the entries and fixes that a hook may show."""

    def __init__(self, database: str) -> None:
        if not os.path.exists(database):
            raise FileNotFoundError(f"{database} is missing")
        self._db = apsw.Connection(database, flags=apsw.SQLITE_OPEN_READWRITE)
        # Another hook that is opening the log holds it for an instant. Writers never block readers.
        self._db.set_busy_timeout(50)
        # These tables are the same in every version, so reminders go on between an upgrade and the next run.
        if not 1 <= self._db.execute("PRAGMA user_version").get <= VERSION:
            raise ValueError(f"{database} has another schema version")

    def entries(
        self, tokens: list[str], scopes: list[str], for_action: bool = False
    ) -> list[tuple[str, str, str, str]]:
        """The path key, scope, state and cue data of the entries filed under any of the tokens."""
        sql = """SELECT n.path, n.scope, n.state, c.data FROM cues c CROSS JOIN notes n ON n.number = c.note
                 WHERE c.token = ? AND c.scope = ? ORDER BY c.note DESC LIMIT ?"""
        limit = _ENTRIES_FOR_AN_ACTION if for_action else ENTRIES_FOR_A_TOKEN
        values = ",".join(["(?)"] * len(tokens))
        filed = f"SELECT column1 FROM (VALUES {values}) WHERE EXISTS (SELECT 1 FROM cues WHERE token = column1)"
        wanted = [(token, scope, limit) for (token,) in self._db.execute(filed, tokens).fetchall() for scope in scopes]
        found = self._db.executemany(sql, wanted)
        return list(dict.fromkeys((str(key), str(scope), str(state), str(data)) for key, scope, state, data in found))

    def fixes(self, scopes: list[str], note_id: str | None = None) -> list[tuple[str, str]]:
        """The path key and description of the fix with that id, or of any one fix."""
        with_id = "AND id = ?" if note_id else ""
        sql = f"SELECT path, data ->> 'description' FROM notes WHERE kind = 'fix' AND scope = ? {with_id} LIMIT 1"
        wanted = [(scope, note_id) if note_id else (scope,) for scope in scopes]
        return [(str(path), str(description)) for path, description in self._db.executemany(sql, wanted)]
