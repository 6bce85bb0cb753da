"""The text that the ledger holds, for a search for credentials."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from consolidator.files.text import decode
from consolidator.store.db.database import Connection, rows
from consolidator.store.ledger.packs import Packs


class StoredText(NamedTuple):
    """A piece of text in the ledger, and where it is, in words for the user."""

    session: str
    where: str
    text: str


_JSON = {
    "its facts": "SELECT session, data FROM facts UNION ALL SELECT session, facts FROM pruned",
    "a correction": "SELECT session, data FROM sightings",
    "a call that has no result yet": "SELECT cursor ->> '$.state.session', cursor FROM cursors",
    "the model's work": "SELECT session, task FROM llm_tasks UNION ALL SELECT session, data FROM llm_findings",
}


def session_texts(db: Connection) -> Iterator[StoredText]:
    found: Iterator[Any] = db.execute("SELECT session, kind, time, cwd, text, tool FROM observations")
    for session, kind, time, cwd, text, tool in chain(found, _packed_calls(db)):
        yield from (
            StoredText(session, f"the {kind} of {time}", piece) for piece in (cwd, text, *_strings(tool)) if piece
        )
    for where, sql in _JSON.items():
        found = db.execute(sql)
        for session, data in found:
            yield from (StoredText(session or "", where, piece) for piece in _strings(data))


def _packed_calls(db: Connection) -> Iterator[tuple[str, ...]]:
    """All that the packs hold. A call whose row is gone is put down to a session that shares its pack."""
    packs = Packs(db)
    for pack in packs.ids():
        calls = packs.calls_in(pack)
        sql = "SELECT id, session, time FROM observations WHERE id IN (SELECT value FROM json_each(?))"
        known = {number: (session, time) for number, session, time in rows(db, sql, json.dumps(list(calls)))}
        nearest = next(iter(known.values()), ("", "an unknown time"))
        for number, (cwd, tool) in calls.items():
            session, time = known.get(number, nearest)
            yield session, "tool", time, cwd, "", tool


def undo_texts(db: Connection) -> Iterator[tuple[str, str]]:
    """The path key and content of each version of a file that is kept for `undo`."""
    found: Iterator[Any] = db.execute("SELECT path, before, after FROM changes")
    for key, *versions in found:
        yield from ((key, decode(data)) for data in versions if data)


def _strings(data: str | None) -> Iterator[str]:
    """One by one, as they were redacted: JSON's own quotes and escapes would hide some secrets and feign others."""
    waiting = [json.loads(data or "null")]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | dict):
            waiting += value.values() if isinstance(value, dict) else value
