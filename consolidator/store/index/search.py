"""The queries behind search. Each ranking is a list of note numbers, best first."""

import json
from typing import Any, NamedTuple

from consolidator.language.lexicon import technologies
from consolidator.notes.pages.kinds import KINDS
from consolidator.store.db.database import Connection, column
from consolidator.store.db.schema import TEAM_KIND
from consolidator.text.prose import fold

_DEPTH = 200
_AS_RECENT = """(n.date >= :since
    OR EXISTS (SELECT 1 FROM json_each(n.data, '$.evidence') WHERE value ->> 'date' >= :since)
    OR n.kind = 'session' AND EXISTS (SELECT 1 FROM observations WHERE session = n.session AND time >= :since
                                      AND kind IN ('prompt', 'reply') AND NOT hidden))"""
_HAS_ENTITY = "n.number IN (SELECT note FROM note_entities WHERE entity IN (SELECT value FROM json_each(:{0})))"
# A page lists only its main files, so a session's changes are read from its facts.
_ABOUT_FILE = """(
    EXISTS (SELECT 1 FROM note_entities WHERE note = n.number AND instr('/' || entity || '/', :{0}_folded || '/'))
    OR n.kind = 'session' AND EXISTS (
        SELECT 1 FROM facts f, json_each(f.data, '$.files') changed WHERE f.session = n.session AND f.kind = 'session'
        AND instr('/' || lower(changed.value ->> 'path') || '/', lower(:{0}) || '/'))
    OR EXISTS (SELECT 1 FROM json_each(n.data, '$.triggers')
               WHERE :{0} GLOB '*/' || ltrim(replace(value, '**/', ''), '/') || iif(value LIKE '%/', '*', '')))"""


class Filters(NamedTuple):
    """A note must be of one of the kinds, and meet all the rest."""

    kinds: tuple[str, ...] = ()
    since: str = ""
    """YYYY-MM-DD."""
    entities: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """Whole parts of a path inside the project: a file's name, its path, or a folder."""
    retired: bool = False
    """Lets retired entries in."""

    @property
    def narrows(self) -> bool:
        return bool(self.kinds or self.since or self.entities or self.files)


class Hit(NamedTuple):
    """A note that a search found, before its text is read."""

    number: int
    key: str
    kind: str
    state: str


class Finder:
    """Searches the notes that pass the filters, in some scopes or in all."""

    def __init__(self, db: Connection, scopes: list[str] | None, filters: Filters, hidden: list[str]) -> None:
        """`hidden` are the keys of notes that are never found."""
        self._db = db
        kinds = [kind.lower() for kind in filters.kinds]
        self._values: dict[str, Any] = {
            "scopes": json.dumps(scopes),
            "kinds": json.dumps([*kinds, TEAM_KIND] if "feedback" in kinds else kinds),
            "since": filters.since,
        }
        conditions = ["1" if filters.retired else "n.state != 'retired'"]
        if scopes is not None:
            conditions.append("n.scope IN (SELECT value FROM json_each(:scopes))")
        if hidden:
            conditions.append("n.path NOT IN (SELECT value FROM json_each(:hidden))")
            self._values["hidden"] = json.dumps(hidden)
        if filters.kinds:
            conditions.append("n.kind IN (SELECT value FROM json_each(:kinds))")
        if filters.since:
            conditions.append(_AS_RECENT)
        for index, name in enumerate(filters.entities):
            conditions.append(_HAS_ENTITY.format(f"entity{index}"))
            self._values[f"entity{index}"] = json.dumps([fold(name), fold(technologies().canonical(name))])
        for index, file in enumerate(filters.files):
            conditions.append(_ABOUT_FILE.format(f"file{index}"))
            path = "/" + file.strip("/")
            self._values |= {f"file{index}": path, f"file{index}_folded": fold(path)}
        self._visible = " AND ".join(conditions)
        if filters.narrows:  # judged once, and not again for each term
            self._values["passed"] = json.dumps(self.newest_first())
            self._visible = "+n.number IN (SELECT value FROM json_each(:passed))"

    def _rows(self, sql: str, **values: Any) -> list[Any]:
        return self._db.execute(sql, self._values | values).fetchall()

    def _column(self, sql: str, **values: Any) -> list[int]:
        return [number for (number,) in self._rows(sql, **values)]

    def note_count(self) -> int:
        return self._column(f"SELECT count(*) FROM notes n WHERE {self._visible}")[0]

    def newest_first(self) -> list[int]:
        return self._column(f"SELECT number FROM notes n WHERE {self._visible} ORDER BY date DESC, path")

    def by_text(self, match: str) -> list[int]:
        sql = f"""SELECT n.number FROM note_text JOIN notes n ON n.number = note_text.rowid
                  WHERE note_text MATCH :match AND {self._visible}
                  ORDER BY bm25(note_text, 6, 3, 1), n.path LIMIT {_DEPTH}"""
        return self._column(sql, match=match)

    def by_speech(self, match: str) -> dict[int, int]:
        """Session pages by the best message of their session, with that message's number."""
        sql = f"""WITH hits AS MATERIALIZED (SELECT rowid AS id, bm25(said) AS score FROM said WHERE said MATCH :match)
                  SELECT n.number, o.id, min(score * iif(o.kind = 'prompt', 1.3, 1)) AS best
                  FROM hits CROSS JOIN observations o USING (id) CROSS JOIN notes n ON n.session = o.session
                  WHERE NOT o.hidden AND n.kind = 'session' AND {self._visible}
                  GROUP BY n.number ORDER BY best, n.path LIMIT {_DEPTH}"""
        return {number: message for number, message, _ in self._rows(sql, match=match)}

    def by_entity(self, names: list[str]) -> list[int]:
        ranks = " ".join(f"WHEN '{kind.name}' THEN {kind.entity_rank}" for kind in KINDS.values())
        sql = f"""SELECT n.number FROM note_entities e JOIN notes n ON n.number = e.note
                  WHERE e.entity IN (SELECT value FROM json_each(:names)) AND {self._visible}
                  GROUP BY n.number ORDER BY count(*) DESC, CASE n.kind {ranks} ELSE 0 END, n.date DESC, n.path
                  LIMIT {_DEPTH}"""
        return self._column(sql, names=json.dumps(names))

    def holding(self, match: str) -> set[int]:
        """Every note that has a term, on its page or in its session."""
        sql = f"""SELECT n.number FROM note_text JOIN notes n ON n.number = note_text.rowid
                  WHERE note_text MATCH :match AND {self._visible}
                  UNION ALL SELECT n.number FROM (
                      SELECT DISTINCT session FROM said CROSS JOIN observations ON id = said.rowid
                      WHERE said MATCH :match AND NOT hidden
                  ) CROSS JOIN notes n USING (session) WHERE n.kind = 'session' AND {self._visible}"""
        return set(self._column(sql, match=match))

    def hits(self, numbers: list[int]) -> list[Hit]:
        sql = """SELECT number, path, kind, state FROM notes
                 WHERE number IN (SELECT value FROM json_each(:numbers)) ORDER BY path"""
        return [Hit(*row) for row in self._rows(sql, numbers=json.dumps(numbers))]

    def message(self, number: int) -> str:
        return str(column(self._db, "SELECT text FROM observations WHERE id = ?", number)[0])
