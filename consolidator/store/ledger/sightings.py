"""Each correction that was found in a session, and what became of it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from consolidator.extract.facts import Correction
from consolidator.store.db.database import Connection, rows
from consolidator.text.prose import digest

Fate = Literal["new", "weak", "waiting", "done", "gone"]
"""`weak` needs a repeat to be proposed; `waiting` repeats a read-only entry; `gone` is to be retracted."""


@dataclass(frozen=True)
class Sighting:
    """One correction in one session."""

    key: str
    session: str
    scope: str
    agent: str
    correction: Correction


class Sightings:
    """The table `sightings`, and `skips` for the review queue."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def replace(self, session: str, scope: str, agent: str, corrections: list[Correction]) -> None:
        """Sets a session's sightings. One that was dealt with gets the new data, and keeps its fate."""
        db = self._db
        # Not keyed by time, which changes when the transcript's record replaces a hook's.
        found = {}
        seen: Counter[str] = Counter()
        for item in corrections:
            seen[item.sentence] += 1
            # If the words turn out not to be the user's own, that sighting is gone and another takes its place.
            identity = () if item.source == "own" else (item.source,)
            found[digest(session, item.sentence, seen[item.sentence], *identity)] = item
        for key, fate in rows(db, "SELECT key, fate FROM sightings WHERE session = ?", session):
            if key not in found and fate in ("done", "gone"):
                self.settle(key, "gone")
            elif key not in found:
                self.drop(key)
        db.executemany(
            """INSERT INTO sightings VALUES (?, ?, ?, ?, ?, 'new', ?) ON CONFLICT DO UPDATE SET
               scope = excluded.scope, data = excluded.data, fate = iif(fate = 'weak', 'new', fate)""",
            [
                (key, session, scope, agent, item.time, msgspec.json.encode(item).decode())
                for key, item in found.items()
            ],
        )

    def _select(self, condition: str, *values: Any) -> list[Sighting]:
        found = rows(self._db, f"SELECT key, session, scope, agent, data FROM sightings WHERE {condition}", *values)
        return [
            Sighting(key, session, scope, agent, msgspec.json.decode(data, type=Correction))
            for key, session, scope, agent, data in found
        ]

    def with_fate(self, fate: Fate, latest: int = -1) -> list[Sighting]:
        """Oldest first."""
        return self._select("fate = ? ORDER BY time DESC, session DESC, key DESC LIMIT ?", fate, latest)[::-1]

    def of_session(self, session: str) -> list[Sighting]:
        return self._select("session = ?", session)

    def settle(self, key: str, fate: Fate) -> None:
        self._db.execute("UPDATE sightings SET fate = ? WHERE key = ?", (fate, key))

    def drop(self, key: str) -> None:
        self._db.execute("DELETE FROM sightings WHERE key = ?", (key,))

    def skip(self, item: str) -> None:
        self._db.execute("INSERT INTO skips VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1", (item,))

    def skips(self) -> dict[str, int]:
        """How often the user has passed over each item of the review queue."""
        return dict(rows(self._db, "SELECT item, count FROM skips"))
