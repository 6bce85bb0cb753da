"""The facts of each session, filed under the pages that they feed."""

from dataclasses import dataclass
from typing import TypeVar

import msgspec

from consolidator.extract.facts import Decision, Entity, SessionFacts
from consolidator.notes.pages.base import Reference, file_name
from consolidator.notes.pages.kinds import KINDS, LESSON_KINDS, OVERVIEW, PageKey
from consolidator.store.db.database import Connection, column, rows, sql_list

T = TypeVar("T")
# SQLite uses a partial index only if the query repeats its condition.
_OVERVIEW_FACTS = "facts INDEXED BY facts_for_overview WHERE kind IN ('command', 'file')"
_HUBS = sql_list(kind.name for kind in KINDS.values() if kind.is_hub)
_LESSONS = sql_list(kind.name for kind in LESSON_KINDS)


@dataclass(frozen=True)
class Origin:
    """The title and date of a page's oldest fact, and how many sessions contribute to the page."""

    title: str
    date: str
    sessions: int


class Facts:
    """The table `facts`: one row for each session and page that it contributes to."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def replace(self, session: str, scope: str, facts: SessionFacts | None) -> None:
        self._db.execute("DELETE FROM facts WHERE session = ?", (session,))
        if facts is None:
            return
        values = []
        for kind in KINDS.values():
            for page, time, title, data in kind.module.facts_in(facts):
                name, encoded = file_name(page.kind, time, title), msgspec.json.encode(data).decode()
                values.append((session, scope, page.kind, page.key, time, title, name, encoded))
        self._db.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)

    def pages_of(self, session: str) -> set[tuple[str, PageKey]]:
        """The pages that a session contributes to, and those that want the same file names, each with its scope."""
        # A hub's name is set to NULL, or SQLite would read every session's row for it only to drop them all.
        sql = f"""SELECT DISTINCT f.scope, f.kind, coalesce(other.key, f.key) FROM facts f LEFT JOIN facts other
                  ON (other.scope, other.kind, other.name) = (f.scope, f.kind, iif(f.kind IN ({_HUBS}), NULL, f.name))
                  WHERE f.session = ? AND +f.kind IN ({sql_list(KINDS)})"""
        return {(scope, PageKey(kind, key)) for scope, kind, key in rows(self._db, sql, session)}

    def decisions_of(self, session: str) -> list[Decision]:
        sql = "SELECT data FROM facts WHERE session = ? AND +kind = 'decision' ORDER BY time, key"
        return [msgspec.json.decode(data, type=Decision) for data in column(self._db, sql, session)]

    def namesakes(self, scope: str, kind: str, name: str) -> list[PageKey]:
        """The pages that want one file name. The first, which is the oldest, gets it."""
        sql = "SELECT key FROM facts WHERE scope = ? AND kind = ? AND name = ? GROUP BY key ORDER BY min(time), key"
        return [PageKey(kind, key) for key in column(self._db, sql, scope, kind, name)]

    def sessions_of(self, scope: str, page: PageKey) -> list[str]:
        return column(
            self._db, "SELECT session FROM facts WHERE scope = ? AND kind = ? AND key = ?", scope, page.kind, page.key
        )

    def origin(self, scope: str, page: PageKey) -> Origin | None:
        where = "FROM facts WHERE scope = ?1 AND kind = ?2 AND key = ?3"
        sql = f"SELECT title, substr(time, 1, 10), (SELECT count(*) {where}) {where} ORDER BY time, session LIMIT 1"
        found = rows(self._db, sql, scope, page.kind, page.key)
        return Origin(*found[0]) if found else None

    def occurrences(self, scope: str, page: PageKey, kind: type[T], limit: int) -> list[tuple[Reference, T]]:
        """The latest `limit` facts of a page, oldest first, each with its session."""
        sql = """SELECT f.session, s.title, s.time, f.data FROM facts f
                 JOIN facts s ON s.session = f.session AND s.kind = 'session'
                 WHERE f.scope = ? AND f.kind = ? AND f.key = ? ORDER BY f.time DESC, f.session DESC LIMIT ?"""
        return [
            (Reference(PageKey("session", session), title, time[:10]), msgspec.json.decode(data, type=kind))
            for session, title, time, data in reversed(rows(self._db, sql, scope, page.kind, page.key, limit))
        ]

    def last_active(self, scope: str) -> list[tuple[str, str, str]]:
        """Id, checkout and branch of each session of a project, the one that ended last first."""
        sql = """SELECT session, root, data ->> 'branch'
                 FROM facts f INDEXED BY session_extents CROSS JOIN sessions ON id = session
                 WHERE f.scope = ? AND kind = 'session' ORDER BY data ->> 'end' DESC, session"""
        return rows(self._db, sql, scope)

    def extents(self) -> list[tuple[str, str, str, int, int, str]]:
        """Id, scope, folder, prompts, events and end of each session that has a page, newest first."""
        sql = """SELECT f.session, f.scope, s.cwd, f.data ->> 'prompts', f.data ->> 'events', f.data ->> 'end' AS end_
                 FROM facts f INDEXED BY session_extents CROSS JOIN sessions s ON s.id = f.session
                 WHERE f.kind = 'session' AND EXISTS (SELECT 1 FROM notes WHERE id = 'session:' || s.id)
                 ORDER BY end_ DESC, f.session"""
        return rows(self._db, sql)

    def session_count(self, scope: str, page: PageKey = OVERVIEW) -> int:
        """How many sessions contribute to a page. All of a project's contribute to its overview."""
        if page == OVERVIEW:
            return int(column(self._db, "SELECT count(*) FROM facts WHERE scope = ? AND kind = 'session'", scope)[0])
        sql = "SELECT count(*) FROM facts WHERE scope = ? AND kind = ? AND key = ?"
        return int(column(self._db, sql, scope, page.kind, page.key)[0])

    def latest(self, scope: str, kind: str, limit: int) -> list[Reference]:
        """The pages of a kind that were last contributed to, newest first."""
        sql = """SELECT kind, key FROM facts WHERE scope = ? AND kind = ?
                 GROUP BY key ORDER BY max(time) DESC, key LIMIT ?"""
        return self._references(scope, rows(self._db, sql, scope, kind, limit))

    def _references(self, scope: str, keys: list[tuple[str, str]]) -> list[Reference]:
        pages = [PageKey(*key) for key in keys]
        return [Reference(page, origin.title, origin.date) for page in pages if (origin := self.origin(scope, page))]

    def lessons_about(self, scope: str, topic: PageKey, limit: int) -> list[Reference]:
        """The lessons that name an entity, in the sessions that were about it."""
        sql = f"""SELECT l.kind, l.key FROM facts t
                 JOIN facts l ON l.session = t.session AND l.kind IN ({_LESSONS})
                 WHERE t.scope = ? AND t.kind = ? AND t.key = ?
                   AND (EXISTS (SELECT 1 FROM json_each(l.data, '$.entities') WHERE lower(value) = t.key)
                        OR (t.data ->> 'kind' = 'term' AND instr(lower(l.title), t.key)))
                 GROUP BY l.kind, l.key ORDER BY max(l.time) DESC, l.key LIMIT ?"""
        return self._references(scope, rows(self._db, sql, scope, topic.kind, topic.key, limit))

    def fix_headers(self, scope: str) -> list[tuple[PageKey, str, str]]:
        """Each fix page whose error came under a generic header, with that header and its first day, oldest first."""
        sql = """SELECT key, data ->> 'header' AS header, substr(min(time), 1, 10) FROM facts
                 WHERE scope = ? AND kind = 'fix' AND header != '' GROUP BY key, header ORDER BY min(time), key"""
        return [(PageKey("fix", key), header, date) for key, header, date in rows(self._db, sql, scope)]

    def most_changed_files(self, scope: str, limit: int) -> list[tuple[str, int]]:
        """Each path with the number of sessions that changed it."""
        sql = f"""SELECT key, count(*) FROM {_OVERVIEW_FACTS} AND scope = ? AND kind = 'file'
                 GROUP BY key ORDER BY count(*) DESC, sum(data) DESC, key LIMIT ?"""
        return rows(self._db, sql, scope, limit)

    def working_commands(self, scope: str, for_each_kind: int) -> list[tuple[str, str, str]]:
        """Kind, command and the day of its last pass, the most used first. None that was last seen to fail."""
        # With max(), SQLite takes the other columns from the row that has the maximum. Schema 5 stored only passes.
        sql = f"""SELECT title, key, substr(last, 1, 10) FROM (
                     SELECT *, row_number() OVER (PARTITION BY title ORDER BY uses DESC, runs DESC, key) AS place FROM (
                         SELECT title, key, max(time) AS last, count(*) AS uses, sum(data ->> 'runs') AS runs,
                                coalesce(data ->> 'passed', NOT data ->> 'narrow') AS passed
                         FROM {_OVERVIEW_FACTS} AND scope = ? AND kind = 'command' GROUP BY key
                     ) WHERE passed
                 ) WHERE place <= ? ORDER BY title != 'test', title, place"""
        return rows(self._db, sql, scope, for_each_kind)

    def most_mentioned(self, scope: str, kind: str, limit: int) -> list[Entity]:
        """For a kind whose facts are entities: those of several sessions, as they were last spelled."""
        sql = """SELECT title, data ->> 'kind' FROM (
                     SELECT key AS topic, count(*) AS sessions FROM facts WHERE scope = ?1 AND kind = ?3
                     GROUP BY key HAVING sessions > 1 ORDER BY sessions DESC, key LIMIT ?2
                 ) JOIN facts ON facts.rowid = (
                     SELECT rowid FROM facts WHERE scope = ?1 AND kind = ?3 AND key = topic
                     ORDER BY time DESC, session DESC LIMIT 1
                 ) ORDER BY sessions DESC, topic"""
        return [Entity(*row) for row in rows(self._db, sql, scope, limit, kind)]
