"""Prunes old observations. A session's facts stay, and its pages are drawn from those."""

import msgspec

from consolidator.extract.facts import SessionFacts
from consolidator.store.db.database import Connection, column
from consolidator.text.prose import flatten


class Retention:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def prune(self, before: str) -> int:
        """Takes the sessions that ended before that day, and returns their number."""
        db = self._db
        old = """SELECT session FROM facts f WHERE kind = 'session' AND time < ?1 AND data ->> 'end' < ?1
                 AND NOT EXISTS (SELECT 1 FROM pruned WHERE session = f.session AND events = f.data ->> 'events')"""
        sessions = [{"session": session} for session in column(db, old, before)]
        # The rows stay, empty, so that the same events are not taken again.
        db.executemany(
            """REPLACE INTO pruned SELECT session, data ->> 'events', data FROM facts
               WHERE session = :session AND kind = 'session';
               UPDATE observations SET hidden = 1, cwd = '', text = '', tool = NULL
               WHERE session = :session AND NOT hidden""",
            sessions,
        )
        return len(sessions)

    def facts(self, session: str) -> SessionFacts | None:
        found = column(self._db, "SELECT facts FROM pruned WHERE session = ?", session)
        return msgspec.json.decode(found[0], type=SessionFacts) if found else None

    def was_quoted(self, session: str, pieces: list[str], by_user: bool) -> bool:
        """Whether the facts of a pruned session hold a quote. They were taken from its observations."""
        facts = self.facts(session)
        if facts is None:
            return False
        quotes = [*facts.asked, facts.last_prompt, *(item.quote for item in facts.decisions)]
        quotes += [item.quote for item in facts.corrections]
        quotes += [] if by_user else [*facts.closing, *(fix.explanation for fix in facts.fixes)]
        return any(all(flatten(piece) in flatten(quote) for piece in pieces) for quote in quotes)

    def count(self) -> int:
        return int(column(self._db, "SELECT count(*) FROM pruned")[0])

    def forget(self, session: str) -> None:
        self._db.execute("DELETE FROM pruned WHERE session = ?", (session,))
