"""The notes that may no longer be true, and what each project was seen to hold."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from consolidator.store.db.database import Connection, column, rows
from consolidator.store.folders import Folders

Presence = Literal["here", "left", "never"]
"""Whether something is in a project, has left it, or never was there."""


class Flag(NamedTuple):
    """One reason to think that a note is out of date."""

    path: Path
    cause: str
    """Such as `file:src/cart.py`: what the user's ruling on the flag is remembered by."""
    reason: str


class StaleFlags:
    """The tables `flags`, `surveys` (when a scope was last checked), `lesson_surveys` and `belongings`."""

    def __init__(self, db: Connection, folders: Folders) -> None:
        self._db = db
        self._folders = folders

    def all(self) -> list[Flag]:
        sql = "SELECT path, cause, reason FROM flags JOIN notes USING (path) WHERE state != 'retired' ORDER BY 1, 2"
        return [Flag(self._folders.path(key), cause, reason) for key, cause, reason in rows(self._db, sql)]

    def reasons(self) -> dict[Path, str]:
        return {flag.path: flag.reason for flag in reversed(self.all())}

    def replace(self, scope: str, flags: Iterable[Flag], day: str) -> None:
        """Writes only what differs, so that a survey with no news costs no write, and leaves prepared briefs valid."""
        db = self._db
        values = [(self._folders.key(flag.path), scope, flag.cause, flag.reason) for flag in flags]
        if set(values) != set(rows(db, "SELECT * FROM flags WHERE scope = ?", scope)):
            db.execute("DELETE FROM flags WHERE scope = ?", (scope,))
            db.executemany("REPLACE INTO flags VALUES (?, ?, ?, ?)", values)
        if not rows(db, "SELECT 1 FROM surveys WHERE scope = ? AND day = ?", scope, day):
            db.execute("REPLACE INTO surveys VALUES (?, ?)", (scope, day))

    def findings(self, scope: str, basis: str) -> str | None:
        """What `save_findings` was last given, unless the lessons have changed since."""
        found = column(self._db, "SELECT findings FROM lesson_surveys WHERE scope = ? AND basis = ?", scope, basis)
        return found[0] if found else None

    def save_findings(self, scope: str, basis: str, findings: str) -> None:
        self._db.execute("REPLACE INTO lesson_surveys VALUES (?, ?, ?)", (scope, basis, findings))

    def drop(self, flag: Flag) -> None:
        self._db.execute("DELETE FROM flags WHERE path = ? AND cause = ?", (self._folders.key(flag.path), flag.cause))

    def checked_on(self, day: str) -> set[str]:
        """The scopes that were checked for stale notes on that day."""
        return set(column(self._db, "SELECT scope FROM surveys WHERE day = ?", day))

    def dependencies(self, scope: str) -> dict[tuple[str, str], Presence]:
        """Whether the project has each file, script and package that its notes rely on, by kind and name."""
        found = rows(self._db, "SELECT kind, name, standing FROM belongings WHERE scope = ?", scope)
        return {(kind, name): presence for kind, name, presence in found}

    def save_dependencies(self, scope: str, found: dict[tuple[str, str], Presence]) -> None:
        values = [(scope, kind, name, presence) for (kind, name), presence in found.items()]
        self._db.executemany("REPLACE INTO belongings VALUES (?, ?, ?, ?)", values)

    def forget(self) -> None:
        """All of it may repeat a forgotten session's words, and the next survey finds the rest again."""
        self._db.execute("DELETE FROM flags; DELETE FROM surveys; DELETE FROM belongings WHERE standing = 'never'")
        self._db.execute("DELETE FROM lesson_surveys")
