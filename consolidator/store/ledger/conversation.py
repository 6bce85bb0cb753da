"""Reads what was said in one session. It is quick to import, for `show`."""

from typing import NamedTuple

from consolidator.store.db.database import Connection, column, rows

_SPEAKERS = {"prompt": "user", "reply": "agent", "tool": "files changed"}


class Message(NamedTuple):
    """A prompt, a reply, or the names of the files that a tool call changed."""

    speaker: str
    time: str
    text: str

    @property
    def is_speech(self) -> bool:
        return self.speaker != _SPEAKERS["tool"]


class Conversation:
    """The observations of a session that search can find."""

    def __init__(self, db: Connection, session: str) -> None:
        self._db = db
        self._session = session

    def messages(self) -> dict[int, Message]:
        """In their order, by number."""
        sql = """SELECT id, kind, origin, time, text FROM observations WHERE session = ? AND NOT hidden
                 AND kind IN ('prompt', 'reply', 'tool') AND text != '' ORDER BY time, id"""
        return {
            number: Message(_SPEAKERS[kind] + ", taken back" * (origin == "rewound"), time, text)
            for number, kind, origin, time, text in rows(self._db, sql, self._session)
        }

    def best_matches(self, match: str) -> list[int]:
        """Ranked as search ranks them, so that its query opens the message that it showed."""
        sql = """WITH hits AS MATERIALIZED (SELECT rowid AS id, bm25(said) AS score FROM said WHERE said MATCH ?)
                 SELECT id FROM hits CROSS JOIN observations USING (id) WHERE session = ? AND NOT hidden
                 ORDER BY score * iif(kind = 'prompt', 1.3, 1), time, id"""
        return column(self._db, sql, match, self._session)
