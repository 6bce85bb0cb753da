"""Reads sessions out of OpenCode's database, and changes neither it nor the files beside it."""

import errno
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

from consolidator.text.prose import digest

_PROGRESS = """
SELECT session_id, count(*), max(time_updated) FROM message GROUP BY 1
UNION ALL SELECT session_id, count(*), max(time_updated) FROM part GROUP BY 1
"""


def _rows(db: apsw.Connection, sql: str, *values: Any) -> list[Any]:
    return db.execute(sql, values).fetchall()


def _column(db: apsw.Connection, sql: str, *values: Any) -> list[Any]:
    return [row[0] for row in _rows(db, sql, *values)]


@contextmanager
def _opened(path: Path) -> Iterator[apsw.Connection]:
    # SQLite makes a log and its index even for a reader, unless it is told that there is no writer.
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if not log.exists():
        options = "immutable=1"
    elif index.exists():
        options = "readonly_shm=1"
    else:
        options = "vfs=unix-none"
    try:
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        with closing(apsw.Connection(f"{path.as_uri()}?{options}", flags)) as db:
            db.set_busy_timeout(5000)
            if options == "vfs=unix-none":  # a copy without the index, which is then made in memory
                db.execute("PRAGMA locking_mode = EXCLUSIVE").fetchall()
            db.execute("BEGIN")
            yield db
    except apsw.Error as error:
        raise OSError(errno.EIO, f"the database is damaged or busy ({error})", str(path)) from None


def is_opencode_database(path: Path) -> bool:
    with _opened(path) as db:
        return {"session", "message", "part"} <= set(_column(db, "SELECT name FROM sqlite_schema"))


def changed_sessions(path: Path, seen: dict[str, str]) -> Iterator[bytes | dict[str, Any]]:
    """Each session that differs from its stamp in `seen`, which is brought up to date: a header, then its messages.

    A row that does not hold a JSON object is given as it is, for the caller to report.
    """
    with _opened(path) as db:
        progress = defaultdict[str, list[int]](list)
        for session_id, *counts in _rows(db, _PROGRESS):
            progress[session_id] += counts
        has_rules = "permission" in _column(db, "SELECT name FROM pragma_table_info('session')")
        fields = f"id, parent_id, directory, title, time_created, {'permission' if has_rules else 'NULL'}"
        sessions = _rows(db, f"SELECT {fields} FROM session ORDER BY time_created, id")
        parents = {session_id: parent for session_id, parent, *_ in sessions}
        for session_id, _, directory, title, created, rules in sessions:
            name, stamp = digest(session_id), digest(title, progress[session_id])
            if seen.get(name) != stamp:
                parent = _root_session(parents, session_id)
                info = {"id": session_id, "parentID": parent, "directory": directory, "title": title}
                yield {"info": {**info, "time": {"created": created}, "permission": _value(rules)}, "messages": []}
                yield from _messages(db, session_id)
                seen[name] = stamp


def _root_session(parents: dict[str, str | None], session_id: str) -> str:
    """A subagent's most distant ancestor, or nothing for a session that has no parent."""
    ancestry = [session_id]
    while (parent := parents.get(ancestry[-1])) and parent not in ancestry:
        ancestry.append(parent)
    return ancestry[-1] if len(ancestry) > 1 else ""


def _messages(db: apsw.Connection, session_id: str) -> Iterator[bytes | dict[str, Any]]:
    """One message is in memory at a time, since parts hold whole files and images."""
    part_rows = defaultdict(list)
    for number, owner in _rows(db, "SELECT rowid, message_id FROM part WHERE session_id = ? ORDER BY id", session_id):
        part_rows[owner].append(number)
    in_order = "SELECT rowid, id FROM message WHERE session_id = ? ORDER BY time_created, id"
    for number, message_id in _rows(db, in_order, session_id):
        message, parts = _row(db, "message", number), [_row(db, "part", part) for part in part_rows[message_id]]
        yield from (item for item in (message, *parts) if isinstance(item, bytes))
        if isinstance(message, dict):
            yield {"info": message, "parts": parts}


def _row(db: apsw.Connection, table: str, number: int) -> bytes | dict[str, Any]:
    row_id, data = _rows(db, f"SELECT id, CAST(coalesce(data, '') AS BLOB) FROM {table} WHERE rowid = ?", number)[0]
    value = _value(data)
    return {**value, "id": row_id} if isinstance(value, dict) else bytes(data)


def _value(text: str | bytes | None) -> Any:
    try:
        return json.loads(text.decode(errors="replace") if isinstance(text, bytes) else text or "null")
    except (ValueError, RecursionError):
        return None
