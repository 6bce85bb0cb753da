"""When each note was shown, and when its correction had to be given again."""

import json
from dataclasses import dataclass

from consolidator.observations import Observation
from consolidator.store.db.database import Connection, rows
from consolidator.store.ledger.observations import as_observation
from consolidator.store.ledger.packs import Packs


@dataclass(frozen=True)
class Occurrence:
    """A moment at which a note was shown, or its correction was given again."""

    note: str
    session: str
    time: str
    prompt: str
    """Identifies the prompt at that moment, to recognise a showing that the correction itself brought up."""


_PROMPT_AT = "coalesce((SELECT twin FROM observations WHERE session = ?2 AND time = ?3 AND kind = 'prompt'), '')"


class Outcomes:
    """The tables `showings` and `relapses`."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def unread_showings(self) -> list[tuple[int, str, str, str]]:
        """Number, session, time and paths of the hooks' records that have not been filed under their notes."""
        sql = """SELECT id, session, time, text FROM observations WHERE kind = 'shown' AND NOT hidden
                 AND id > (SELECT coalesce(max(observation), 0) FROM showings) ORDER BY id"""
        return rows(self._db, sql)

    def add_showing(self, observation: int, note: str, session: str, time: str) -> None:
        sql = f"INSERT OR IGNORE INTO showings VALUES (?4, ?1, ?2, ?3, {_PROMPT_AT})"
        self._db.execute(sql, (note, session, time, observation))

    def add_relapse(self, note: str, session: str, time: str) -> None:
        self._db.execute(f"INSERT OR IGNORE INTO relapses VALUES (?1, ?2, {_PROMPT_AT}, ?3)", (note, session, time))

    def showing_totals(self) -> list[tuple[str, int, str, str]]:
        """Each note that was shown, how often, and the first and the last time."""
        return rows(self._db, "SELECT note, count(*), min(time), max(time) FROM showings GROUP BY note")

    def showings_in(self, sessions: set[str]) -> list[Occurrence]:
        sql = "SELECT note, session, time, occasion FROM showings WHERE session IN (SELECT value FROM json_each(?))"
        return [Occurrence(*row) for row in rows(self._db, sql, json.dumps(list(sessions)))] if sessions else []

    def relapses(self) -> list[Occurrence]:
        return [
            Occurrence(*row) for row in rows(self._db, "SELECT note, session, time, prompt FROM relapses ORDER BY time")
        ]

    def prompts(self, scopes: list[str] | None, limit: int) -> list[tuple[str, str, str, str]]:
        """Session, scope, time and text of the latest prompts, newest first."""
        within = "" if scopes is None else f"AND s.scope IN ({', '.join('?' * len(scopes))})"
        sql = f"""SELECT session, scope, time, text FROM (
                      SELECT o.id, s.scope FROM sessions s CROSS JOIN observations o INDEXED BY prompts_in_order
                      WHERE o.session = s.id AND o.kind = 'prompt' AND NOT o.hidden AND o.origin != 'answer'
                      {within} ORDER BY o.time DESC, o.id LIMIT ?
                  ) CROSS JOIN observations USING (id) ORDER BY time DESC, id"""
        return rows(self._db, sql, *(scopes or ()), limit)

    def calls(self, scopes: list[str] | None, limit: int) -> list[tuple[str, str, Observation]]:
        """The scope and the checkout of the latest tool calls, and each call, newest first."""
        within = "" if scopes is None else f"AND s.scope IN ({', '.join('?' * len(scopes))})"
        sql = f"""SELECT s.scope, s.root, o.id, o.pack, o.session, o.kind, o.time, o.cwd, o.text, o.origin, o.tool
                  FROM sessions s CROSS JOIN observations o ON o.session = s.id
                  WHERE o.kind = 'tool' AND NOT o.hidden {within} ORDER BY o.time DESC LIMIT ?"""
        found = rows(self._db, sql, *(scopes or ()), limit)
        calls = map(as_observation, Packs(self._db).filled_in(row[2:] for row in found))
        return [(row[0], row[1], call) for row, call in zip(found, calls, strict=True)]

    def forget(self, session: str) -> None:
        self._db.execute(
            "DELETE FROM showings WHERE session = ?; DELETE FROM relapses WHERE session = ?", (session, session)
        )

    def retract(self, session: str, time: str) -> None:
        self._db.execute("DELETE FROM relapses WHERE session = ? AND time = ?", (session, time))
