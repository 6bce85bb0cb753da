"""The queries behind search. Each ranking is a list of note numbers, best first."""

import json
from dataclasses import dataclass

from consolidator.store.database import Connection, column, rows

_DEPTH = 200


@dataclass(frozen=True)
class Hit:
    number: int
    kind: str
    state: str
    date: str


class Finder:
    """Searches the notes of some scopes, or of all. Retired entries are never found."""

    def __init__(self, db: Connection, scopes: list[str] | None) -> None:
        self._db = db
        self._scopes = json.dumps(scopes)
        self._visible = "n.state != 'retired' AND (?1 = 'null' OR n.scope IN (SELECT value FROM json_each(?1)))"

    def note_count(self) -> int:
        return int(column(self._db, f"SELECT count(*) FROM notes n WHERE {self._visible}", self._scopes)[0])

    def by_text(self, match: str, depth: int = _DEPTH) -> list[int]:
        sql = f"""SELECT n.number FROM note_text JOIN notes n ON n.number = note_text.rowid
                  WHERE note_text MATCH ?2 AND {self._visible} ORDER BY bm25(note_text, 6, 3, 1), n.path LIMIT ?3"""
        return column(self._db, sql, self._scopes, match, depth)

    def by_speech(self, match: str, depth: int = _DEPTH) -> dict[int, int]:
        """Session pages by the best message of their session, with that message's number."""
        sql = f"""WITH hits AS MATERIALIZED (SELECT rowid AS id, bm25(said) AS score FROM said WHERE said MATCH ?2)
                  SELECT n.number, o.id, min(score * iif(o.kind = 'prompt', 1.3, 1)) AS best
                  FROM hits CROSS JOIN observations o USING (id) CROSS JOIN notes n ON n.session = o.session
                  WHERE NOT o.hidden AND n.kind = 'session' AND {self._visible}
                  GROUP BY n.number ORDER BY best, n.path LIMIT ?3"""
        return {number: message for number, message, _ in rows(self._db, sql, self._scopes, match, depth)}

    def by_entity(self, names: list[str]) -> list[int]:
        sql = f"""SELECT n.number FROM note_entities e JOIN notes n ON n.number = e.note
                  WHERE e.entity IN (SELECT value FROM json_each(?2)) AND {self._visible}
                  GROUP BY n.number ORDER BY count(*) DESC, n.kind = 'overview', n.kind = 'session', n.date DESC, n.path
                  LIMIT {_DEPTH}"""
        return column(self._db, sql, self._scopes, json.dumps(names))

    def holding(self, match: str) -> set[int]:
        """Every note that has a term, on its page or in its session."""
        return {*self.by_text(match, -1), *self.by_speech(match, -1)}

    def hits(self, numbers: list[int]) -> list[Hit]:
        sql = (
            "SELECT number, kind, state, date FROM notes WHERE number IN (SELECT value FROM json_each(?)) ORDER BY path"
        )
        return [Hit(*row) for row in rows(self._db, sql, json.dumps(numbers))]

    def message(self, number: int) -> str:
        return str(column(self._db, "SELECT text FROM observations WHERE id = ?", number)[0])
