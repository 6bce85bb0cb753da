"""Prunes old observations. A session's facts stay, and its pages are drawn from those."""

from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from consolidator.extract.facts import SessionFacts
from consolidator.files.text import read_text, replace_text
from consolidator.store.db.database import Connection, column
from consolidator.store.ledger.cursors import Cursors
from consolidator.store.ledger.packs import Packs
from consolidator.text.prose import flatten

_LONGEST_CLOCK_STEP = timedelta(days=7)
CLOCK_PROBATION = timedelta(days=3)
_WHOLLY_PRUNED = """SELECT session FROM pruned JOIN facts f USING (session)
                    WHERE kind = 'session' AND events = f.data ->> 'events'"""


def trusted_time(file: Path, now: datetime, save: bool) -> datetime:
    """The time to prune by, so that a clock that has jumped ahead does not prune what is not old.

    It is `now`, unless that lies far beyond the last run. Such a reading is believed once the clock has gone on from it
    for `CLOCK_PROBATION`. `file` keeps the last trusted reading and the doubted one.
    """
    try:
        trusted, doubted = (datetime.fromisoformat(line).astimezone() for line in (read_text(file) or "").split())
    except ValueError:
        trusted = doubted = now
    if doubted > trusted and now - doubted >= CLOCK_PROBATION:
        trusted = doubted
    if now - trusted <= _LONGEST_CLOCK_STEP:
        trusted = doubted = now
    elif doubted == trusted or now < doubted:
        doubted = now
    if save:
        replace_text(file, f"{trusted.isoformat()}\n{doubted.isoformat()}\n")
    return trusted


class Retention:
    """The table `pruned`: the facts of the sessions whose observations are gone."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def prune(self, before: str) -> int:
        """Prunes the sessions that ended before that day, and returns their number."""
        db = self._db
        old = """SELECT session FROM facts f WHERE kind = 'session' AND time < ?1 AND data ->> 'end' < ?1
                 AND NOT EXISTS (SELECT 1 FROM pruned WHERE session = f.session AND events = f.data ->> 'events')"""
        sessions = column(db, old, before)
        # The rows stay, empty, so that the same events are not taken again.
        db.executemany(
            """REPLACE INTO pruned SELECT session, data ->> 'events', data FROM facts
               WHERE session = :session AND kind = 'session';
               UPDATE observations SET hidden = 1, cwd = '', text = '', tool = NULL
               WHERE session = :session AND (NOT hidden OR cwd != '')""",
            [{"session": session} for session in sessions],
        )
        # A cursor can hold a waiting call. That comes back whenever its file is read again.
        Cursors(db).blank(column(db, _WHOLLY_PRUNED))
        Packs(db).unpack_stale()
        return len(sessions)

    def facts(self, session: str) -> SessionFacts | None:
        found = column(self._db, "SELECT facts FROM pruned WHERE session = ?", session)
        return msgspec.json.decode(found[0], type=SessionFacts) if found else None

    def was_quoted(self, session: str, pieces: list[str], by_user: bool) -> bool:
        """Whether the facts of a pruned session hold a quote. They were taken from its observations."""
        facts = self.facts(session)
        if facts is None:
            return False
        quotes = [*facts.asked, facts.last_prompt]
        quotes += [item.quote for item in facts.decisions if item.form != "menu" or not by_user]
        quotes += [item.quote for item in facts.corrections]
        quotes += [words for fix in facts.fixes for words in (fix.report, fix.confirmation)]
        if not by_user:
            quotes += [
                *facts.closing,
                *(request.report for request in facts.requests),
                *(fix.explanation for fix in facts.fixes),
            ]
        return any(all(flatten(piece) in flatten(quote) for piece in pieces) for quote in quotes)

    def count(self) -> int:
        return int(column(self._db, "SELECT count(*) FROM pruned")[0])

    def forget(self, session: str) -> None:
        self._db.execute("DELETE FROM pruned WHERE session = ?", (session,))
