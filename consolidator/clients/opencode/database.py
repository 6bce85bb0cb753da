"""Reads sessions out of OpenCode's database, and changes neither it nor the files beside it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from consolidator.clients.databases import Connection, column, json_value, opened, rows, tables
from consolidator.clients.opencode.version_2 import as_version_1, directory_in
from consolidator.text.prose import digest

# Of each version: the table of sessions, and the tables of what they hold. An upgraded database has both.
_MESSAGE_TABLES = {"session": ("message", "part"), "session_v2": ("session_message",)}


def is_opencode_database(path: Path) -> bool:
    with opened(path) as db:
        return bool(_session_tables(db))


def _session_tables(db: Connection) -> list[str]:
    present = tables(db)
    return [table for table, others in _MESSAGE_TABLES.items() if {table, *others} <= present]


def changed_sessions(path: Path, seen: dict[str, str]) -> Iterator[bytes | dict[str, Any]]:
    """Each session that differs from its stamp in `seen`, which is brought up to date: a header, then its messages.

    A row that does not hold a JSON object is given as it is, for the caller to report.
    """
    with opened(path) as db:
        present = _session_tables(db)
        for table in present:
            for header in _changed_headers(db, table, seen):
                if table == "session":
                    yield header
                    yield from _messages(db, header["info"]["id"])
                else:
                    yield from _version_2_session(db, header, is_upgraded="session" in present)


def _changed_headers(db: Connection, table: str, seen: dict[str, str]) -> Iterator[dict[str, Any]]:
    """A session is stamped only once the caller has read it, and asks for the next."""
    progress = defaultdict[str, list[int]](list)
    for held in _MESSAGE_TABLES[table]:
        for session_id, *counts in rows(db, f"SELECT session_id, count(*), max(time_updated) FROM {held} GROUP BY 1"):
            progress[session_id] += counts
    has_rules = "permission" in column(db, "SELECT name FROM pragma_table_info(?)", table)
    fields = f"id, parent_id, directory, title, time_created, {'permission' if has_rules else 'NULL'}"
    sessions = rows(db, f"SELECT {fields} FROM {table} ORDER BY time_created, id")
    parents = {session_id: parent for session_id, parent, *_ in sessions}
    for session_id, _, directory, title, created, rules in sessions:
        name = digest(session_id) if table == "session" else digest(table, session_id)
        stamp = digest(title, progress[session_id])
        if seen.get(name) != stamp:
            parent = _root_session(parents, session_id)
            info = {"id": session_id, "parentID": parent, "directory": directory, "title": title}
            yield {"info": {**info, "time": {"created": created}, "permission": json_value(rules)}, "messages": []}
            seen[name] = stamp


def _version_2_session(db: Connection, header: dict[str, Any], is_upgraded: bool) -> Iterator[bytes | dict[str, Any]]:
    """The upgrade copies messages under their ids and rewords some, so those are read from version 1's tables alone."""

    def header_in(directory: str) -> dict[str, Any]:
        return {**header, "info": {**header["info"], "directory": directory}} if directory else header

    not_copied = "AND id NOT IN (SELECT id FROM message)" if is_upgraded else ""
    in_order = f"SELECT rowid, type FROM session_message WHERE session_id = ? {not_copied} ORDER BY seq"
    messages = rows(db, in_order, header["info"]["id"])
    # The session's row names only its last directory, and an earlier one may be an excluded project.
    moves = (_row(db, "session_message", number) for number, kind in messages if kind == "location-switched")
    first_move = next(moves, None)
    yield header_in(directory_in(first_move.get("previous")) if isinstance(first_move, dict) else "")
    for number, kind in messages:
        message = _row(db, "session_message", number)
        if isinstance(message, bytes):
            yield message
        elif kind == "location-switched":
            yield header_in(directory_in(message))
        elif converted := as_version_1(str(kind), message):
            yield converted


def _root_session(parents: dict[str, str | None], session_id: str) -> str:
    """A subagent's most distant ancestor, or nothing for a session that has no parent."""
    ancestry = [session_id]
    while (parent := parents.get(ancestry[-1])) and parent not in ancestry:
        ancestry.append(parent)
    return ancestry[-1] if len(ancestry) > 1 else ""


def _messages(db: Connection, session_id: str) -> Iterator[bytes | dict[str, Any]]:
    """One message is in memory at a time, since parts hold whole files and images."""
    part_rows = defaultdict(list)
    for number, owner in rows(db, "SELECT rowid, message_id FROM part WHERE session_id = ? ORDER BY id", session_id):
        part_rows[owner].append(number)
    in_order = "SELECT rowid, id FROM message WHERE session_id = ? ORDER BY time_created, id"
    for number, message_id in rows(db, in_order, session_id):
        message, parts = _row(db, "message", number), [_row(db, "part", part) for part in part_rows[message_id]]
        yield from (item for item in (message, *parts) if isinstance(item, bytes))
        if isinstance(message, dict):
            yield {"info": message, "parts": parts}


def _row(db: Connection, table: str, number: int) -> bytes | dict[str, Any]:
    row_id, data = rows(db, f"SELECT id, CAST(coalesce(data, '') AS BLOB) FROM {table} WHERE rowid = ?", number)[0]
    value = json_value(data)
    return {**value, "id": row_id} if isinstance(value, dict) else bytes(data)
