"""Where each session ran, which project it belongs to, and whether its pages have to be drawn again."""

import json
from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

from consolidator.model import Session
from consolidator.store.db.database import Connection, column, rows
from consolidator.text.prose import digest

_COLUMNS = "id, agent, cwd, root, folder, url, branch, forked_from, on_disk, scope"


class Sessions:
    """The tables `sessions` and `excluded_folders`. A session is dirty from a change until its next extraction."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def upsert(self, sessions: Iterable[Session]) -> None:
        """What is known of a session stays; only its blanks are filled."""
        self._db.executemany(
            f"""INSERT INTO sessions ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET
                cwd = iif(cwd = '', excluded.cwd, cwd), root = iif(cwd = '', excluded.root, root),
                folder = iif(cwd = '', excluded.folder, folder), on_disk = iif(cwd = '', excluded.on_disk, on_disk),
                url = iif(url = '' AND folder IN ('', excluded.folder), excluded.url, url),
                branch = iif(branch = '', excluded.branch, branch),
                forked_from = iif(forked_from = '', excluded.forked_from, forked_from)""",
            map(astuple, sessions),
        )

    def _where(self, condition: str, *values: Any) -> list[Session]:
        return [Session(*row) for row in rows(self._db, f"SELECT {_COLUMNS} FROM sessions WHERE {condition}", *values)]

    def dirty(self, limit: int) -> list[Session]:
        # Those that know their URL go first, so that the others in their folder find the project under its name.
        return self._where("dirty ORDER BY url = '', length(folder), id LIMIT ?", limit)

    def get(self, session_id: str) -> Session | None:
        found = self._where("id = ?", session_id)
        return found[0] if found else None

    def latest(self, scopes: list[str] | None, limit: int) -> list[Session]:
        """Of these projects, or of all."""
        within = "1" if scopes is None else f"scope IN ({', '.join('?' * len(scopes))})"
        latest = "(SELECT max(time) FROM observations WHERE session = sessions.id)"
        return self._where(f"{within} ORDER BY {latest} DESC LIMIT ?", *(scopes or ()), limit)

    def ids(self, prefix: str) -> list[str]:
        return column(self._db, "SELECT id FROM sessions WHERE substr(id, 1, ?) = ? ORDER BY id", len(prefix), prefix)

    def mark_dirty(self, sessions: Iterable[str]) -> None:
        self._db.executemany("UPDATE sessions SET dirty = 1 WHERE id = ?", [(session,) for session in sessions])

    def mark_scope_dirty(self, scope: str | None) -> None:
        """None stands for every scope."""
        self._db.execute("UPDATE sessions SET dirty = 1 WHERE scope = coalesce(?, scope)", (scope,))

    def return_to_scope(self, scope: str, merged_into: str, urls: list[str], folders: list[str]) -> None:
        """When a merge is undone: the sessions with one of the URLs, or with none and in one of the folders."""
        sql = """UPDATE sessions SET scope = ?, dirty = 1 WHERE scope = ?
                 AND iif(url = '', folder IN (SELECT value FROM json_each(?)),
                                   url IN (SELECT value FROM json_each(?)))"""
        self._db.execute(sql, (scope, merged_into, json.dumps(folders), json.dumps(urls)))

    def mark_clean(self, session: str, scope: str) -> None:
        self._db.execute("UPDATE sessions SET dirty = 0, scope = ? WHERE id = ?", (scope, session))

    def excluded_url(self, folder: str) -> str:
        found = column(self._db, "SELECT url FROM excluded_folders WHERE folder = ?", digest(folder))
        return str(found[0]) if found else ""

    def exclude_folder(self, folder: str, url: str) -> list[str]:
        """Remembers that a folder is a checkout of an excluded URL. Returns the sessions that this run read from it."""
        self._db.execute("REPLACE INTO excluded_folders VALUES (?, ?)", (digest(folder), url))
        return column(self._db, "SELECT id FROM sessions WHERE folder = ? AND url = '' AND scope = ''", folder)

    def remove(self, session: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE id = ?", (session,))
