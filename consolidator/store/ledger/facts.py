"""The facts of each session, filed under the pages that they feed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from consolidator.extract.facts import Entity, SessionFacts
from consolidator.extract.steps import OUTSIDE
from consolidator.notes.pages.base import PageKey, Reference, file_name
from consolidator.notes.pages.project import fix_title
from consolidator.store.db.database import Connection, column, rows

T = TypeVar("T")
_SUMMED = "facts INDEXED BY facts_for_overview WHERE kind IN ('command', 'file')"
_FEED_PAGES = "kind NOT IN ('file', 'command')"


@dataclass(frozen=True)
class Origin:
    """The first fact of a page, which names it, and how many sessions feed the page."""

    title: str
    date: str
    sessions: int


class Facts:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def replace(self, session: str, scope: str, facts: SessionFacts | None) -> None:
        self._db.execute("DELETE FROM facts WHERE session = ?", (session,))
        self._db.executemany(
            "INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    session,
                    scope,
                    page.kind,
                    page.key,
                    time,
                    title,
                    file_name(page.kind, time, title),
                    msgspec.json.encode(data).decode(),
                )
                for page, time, title, data in (_filed(facts) if facts else ())
            ],
        )

    def pages_of(self, session: str) -> set[tuple[str, PageKey]]:
        """With their namesakes, whose file names depend on them."""
        sql = f"""SELECT DISTINCT f.scope, f.kind, coalesce(other.key, f.key) FROM facts f LEFT JOIN facts other
                  ON f.kind != 'topic' AND (other.scope, other.kind, other.name) = (f.scope, f.kind, f.name)
                  WHERE f.session = ? AND f.{_FEED_PAGES}"""
        found = rows(self._db, sql, session)
        return {(scope, PageKey(kind, key)) for scope, kind, key in found}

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

    def last_active(self, scope: str, limit: int) -> list[str]:
        sql = "SELECT session FROM facts WHERE scope = ? AND kind = 'session' ORDER BY data ->> 'end' DESC LIMIT ?"
        return column(self._db, sql, scope, limit)

    def extents(self) -> list[tuple[str, str, str, int, int, str]]:
        """Id, scope, folder, prompts, events and end of each session that has a page, newest first."""
        sql = """SELECT f.session, f.scope, s.cwd, f.data ->> 'prompts', f.data ->> 'events', f.data ->> 'end' AS end_
                 FROM sessions s CROSS JOIN facts f ON f.session = s.id AND f.kind = 'session'
                 WHERE EXISTS (SELECT 1 FROM notes WHERE id = 'session:' || s.id) ORDER BY end_ DESC, f.session"""
        return rows(self._db, sql)

    def session_count(self, scope: str) -> int:
        return int(column(self._db, "SELECT count(*) FROM facts WHERE scope = ? AND kind = 'session'", scope)[0])

    def latest(self, scope: str, kind: str, limit: int) -> list[Reference]:
        sql = (
            "SELECT kind, key FROM facts WHERE scope = ? AND kind = ? GROUP BY key ORDER BY max(time) DESC, key LIMIT ?"
        )
        return self._references(scope, rows(self._db, sql, scope, kind, limit))

    def _references(self, scope: str, keys: list[tuple[str, str]]) -> list[Reference]:
        pages = [PageKey(*key) for key in keys]
        return [Reference(page, origin.title, origin.date) for page in pages if (origin := self.origin(scope, page))]

    def lessons_about(self, scope: str, topic: PageKey, limit: int) -> list[Reference]:
        """The decisions and fixes that name an entity, in the sessions that were about it."""
        sql = """SELECT l.kind, l.key FROM facts t
                 JOIN facts l ON l.session = t.session AND l.kind IN ('decision', 'fix')
                 WHERE t.scope = ? AND t.kind = 'topic' AND t.key = ?
                   AND (EXISTS (SELECT 1 FROM json_each(l.data, '$.entities') WHERE lower(value) = t.key)
                        OR (t.data ->> 'kind' = 'term' AND instr(lower(l.title), t.key)))
                 GROUP BY l.kind, l.key ORDER BY max(l.time) DESC, l.key LIMIT ?"""
        return self._references(scope, rows(self._db, sql, scope, topic.key, limit))

    def most_changed_files(self, scope: str, limit: int) -> list[tuple[str, int]]:
        sql = f"""SELECT key, count(*) FROM {_SUMMED} AND scope = ? AND kind = 'file'
                 GROUP BY key ORDER BY count(*) DESC, sum(data) DESC, key LIMIT ?"""
        return rows(self._db, sql, scope, limit)

    def working_commands(self, scope: str, for_each_kind: int) -> list[tuple[str, str, str]]:
        """Kind, command and the day of its last pass. Whole runs come before narrow ones."""
        sql = f"""SELECT title, key, substr(last, 1, 10) FROM (
                     SELECT title, key, max(time) AS last, row_number() OVER (
                         PARTITION BY title
                         ORDER BY min(data ->> 'narrow'), count(*) DESC, sum(data ->> 'runs') DESC, key
                     ) AS place, min(data ->> 'narrow') AS narrow
                     FROM {_SUMMED} AND scope = ? AND kind = 'command' GROUP BY key
                 ) WHERE place <= iif(narrow, 1, ?) ORDER BY title != 'test', title, place"""
        return rows(self._db, sql, scope, for_each_kind)

    def main_topics(self, scope: str, limit: int) -> list[Entity]:
        sql = """SELECT title, data ->> 'kind' FROM (
                     SELECT key AS topic, count(*) AS sessions FROM facts WHERE scope = ?1 AND kind = 'topic'
                     GROUP BY key HAVING sessions > 1 ORDER BY sessions DESC, key LIMIT ?2
                 ) JOIN facts ON facts.rowid = (
                     SELECT rowid FROM facts WHERE scope = ?1 AND kind = 'topic' AND key = topic
                     ORDER BY time DESC, session DESC LIMIT 1
                 ) ORDER BY sessions DESC, topic"""
        return [Entity(*row) for row in rows(self._db, sql, scope, limit)]


def _filed(facts: SessionFacts) -> Iterable[tuple[PageKey, str, str, Any]]:
    yield PageKey("session", facts.id), facts.start, facts.title, facts
    for entity in facts.entities:
        yield PageKey.of("topic", entity.name), facts.start, entity.name, entity
    for fix in facts.fixes:
        yield PageKey.of("fix", fix.signature), fix.time, fix_title(fix), fix
    for decision in facts.decisions:
        yield PageKey.of("decision", decision.title), decision.time, decision.title, decision
    for file in facts.files:
        if not file.path.startswith(OUTSIDE) and file.action != "delete":
            yield PageKey("file", file.path), facts.end, "", file.edits
    for check in facts.checks:
        if check.outcome == "passed" and len(check.command) < 200:
            yield PageKey("command", check.command), facts.end, check.kind, {"narrow": check.narrow, "runs": check.runs}
