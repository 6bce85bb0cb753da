"""The observations: each prompt, reply and tool call of each session."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from consolidator.clients.registry import clients_that_omit_headless
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.tool_calls import changed_files
from consolidator.store.db.database import Connection, column, rows
from consolidator.store.db.schema import INDEX_MESSAGES, SEARCHED
from consolidator.store.ledger.cursors import Cursors
from consolidator.store.ledger.frequencies import Frequencies
from consolidator.store.ledger.packs import WORTH_PACKING, Calls, Packs
from consolidator.store.ledger.sessions import Sessions
from consolidator.text.prose import digest, flatten
from consolidator.tool_calls.questions import questions_in

_CHUNK = 500
_TOOL = msgspec.json.Decoder(ToolCall)
_OBSERVATION_COLUMNS = "session, kind, time, cwd, text, origin, tool"
_MESSAGES = "kind IN ('prompt', 'reply') AND NOT hidden"


class Ledger:
    """The table `observations`. Whatever changes a session's observations marks the session as dirty."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._sessions = Sessions(db)
        self.packs = Packs(db)

    def mark(self) -> int:
        """Every observation added from now on has a higher number."""
        return int(column(self._db, "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'observations'")[0])

    def add(self, observations: Iterable[Observation]) -> None:
        stream = iter(observations)
        while chunk := list(islice(stream, _CHUNK)):
            self._insert(chunk)
            replaced = [(observation.replaces,) for observation in chunk if observation.replaces]
            self._db.executemany("DELETE FROM observations WHERE key = ?", replaced)
            for observation in chunk:
                for key in observation.rewinds:
                    self._set_origin(observation.session, key, "rewound")
                for key, origin in observation.restores:
                    self._restore(observation.session, key, origin)
                if observation.kind == "prompt" and observation.origin in ("headless", "imported"):
                    # An earlier release may have stored this prompt as typed.
                    self._set_origin(observation.session, observation.key, observation.origin)

    def _insert(self, chunk: list[Observation]) -> None:
        """Many calls at once go straight into a pack. Not those from hooks, which their transcript's will replace."""
        db, new = self._db, list(map(_as_row, chunk))
        if chunk[0].spooled or sum(len(tool) for *_, tool in new if tool) < WORTH_PACKING:
            db.executemany(_INSERT.format(tool="?13", pack="NULL"), new)
            return
        mark, pack = self.mark(), self.packs.next_id()
        calls: dict[tuple[str, int], tuple[str, str]] = {}
        for row in new:
            if row[-1]:
                calls.setdefault(row[:2], row[-2:])
        sql = _INSERT.format(tool="NULL", pack="?13")
        db.executemany(sql, [(*row[:-2], "", pack) if row[-1] else row for row in new])
        # Only what was taken: an event that is read again may be one that was forgotten.
        taken = rows(db, "SELECT id, key, rank FROM observations WHERE id > ? AND pack = ?", mark, pack)
        packed: Calls = {number: calls[key, rank] for number, key, rank in taken}
        if packed:
            self.packs.save(pack, packed)

    def _set_origin(self, session: str, key: str, origin: str) -> None:
        """Only within the session: a fork that goes back takes nothing back from the session that it copied."""
        sql = "UPDATE observations SET origin = ?1 WHERE key = ?2 AND session = ?3 AND origin NOT IN (?1, 'rewound')"
        self._db.execute(sql, (origin, key, session))
        if self._db.changes():
            self._sessions.mark_dirty([session])

    def _restore(self, session: str, key: str, origin: str) -> None:
        sql = "UPDATE observations SET origin = ? WHERE key = ? AND session = ? AND origin = 'rewound'"
        self._db.execute(sql, (origin, key, session))
        self._sessions.mark_dirty([session])

    def settle(self, mark: int) -> Counter[str]:
        """Hides replays among the observations added since `mark`, indexes the rest, and counts them by kind."""
        db = self._db
        db.execute("UPDATE sessions SET dirty = 1 WHERE id IN (SELECT session FROM observations WHERE id > ?)", (mark,))
        for parent in column(db, _PARENTS_LEFT_EMPTY):
            db.execute(_HAND_OVER, {"parent": parent})
        for fork in column(db, _FORKS_TO_CHECK):
            db.execute(_HIDE_REPLAYS, {"fork": fork})
            if db.changes():
                self._sessions.mark_dirty([fork])
        for session in column(db, _SESSIONS_FROM_SPOOL_AND_TRANSCRIPT):
            db.execute(_KEEP_HEADLESS, {"session": session, "clients": json.dumps(clients_that_omit_headless())})
            db.execute(_HIDE_TWINS, {"session": session})
        self.index_messages(mark)
        db.execute(_TALLY)
        return Counter(
            dict(rows(db, "SELECT kind, count(*) FROM observations WHERE id > ? AND NOT hidden GROUP BY 1", mark))
        )

    def index_messages(self, mark: int = 0) -> None:
        self._db.execute(INDEX_MESSAGES, (mark,))

    def unindexed_messages(self) -> int:
        sql = f"SELECT count(*) FROM observations WHERE {SEARCHED} AND id NOT IN (SELECT rowid FROM said)"
        return int(column(self._db, sql)[0])

    def rows_of(self, session: str, after: str = "") -> Iterator[Any]:
        """A session's observations in order, as plain rows that are cheap to send to a worker. See `as_observation`."""
        sql = f"""SELECT id, pack, {_OBSERVATION_COLUMNS} FROM observations
                  WHERE session = ? AND time > ? AND NOT hidden ORDER BY time, id"""
        return self.packs.filled_in(self._db.execute(sql, (session, after)))

    def was_said(self, session: str, pieces: list[str], by_user: bool) -> bool:
        # The longest word narrows the search in SQL; white space is compared here.
        word = max((word for piece in pieces for word in piece.split()), key=len, default="")
        sql = f"SELECT kind, text FROM observations WHERE session = ? AND {_MESSAGES} AND instr(text, ?)"
        found: Iterable[Any] = self._db.execute(sql, (session, word))
        texts = (flatten(text) for kind, text in found if kind == "prompt" or not by_user)
        if any(all(flatten(piece) in text for piece in pieces) for text in texts):
            return True
        # A label that the user picked from a menu was worded by the agent.
        return not by_user and any(all(flatten(piece) in text for piece in pieces) for text in self._picks(session))

    def _picks(self, session: str) -> Iterator[str]:
        menus = (tool for *_, tool in self.rows_of(session) if tool and '"questions"' in tool)
        for tool in map(_TOOL.decode, menus):
            for question in questions_in(tool.name, tool.input, tool.output):
                yield flatten(", ".join(question.picked))

    def replies_before(self, session: str, time: str, limit: int = 3) -> list[str]:
        """The agent's last words up to that time, newest first."""
        sql = f"""SELECT text FROM observations WHERE session = ? AND {_MESSAGES} AND kind = 'reply' AND time <= ?
                  ORDER BY time DESC, id DESC LIMIT ?"""
        return column(self._db, sql, session, time, limit)

    def prompts_of(self, session: str) -> list[Observation]:
        sql = f"""SELECT {_OBSERVATION_COLUMNS} FROM observations
                  WHERE session = ? AND {_MESSAGES} AND kind = 'prompt' ORDER BY time, id"""
        return [as_observation(row) for row in rows(self._db, sql, session)]

    def prompts_holding(self, word: str) -> Iterator[Observation]:
        """Newest first."""
        sql = f"""SELECT {_OBSERVATION_COLUMNS} FROM observations
                  WHERE {_MESSAGES} AND kind = 'prompt' AND instr(lower(text), lower(?)) ORDER BY time DESC"""
        return map(as_observation, rows(self._db, sql, word))

    def frequencies(self) -> Frequencies:
        return Frequencies(self._db)

    def sharers(self, session: str) -> list[str]:
        """The sessions that hold events of this one, because a fork copied them without a mark."""
        return column(
            self._db,
            "SELECT DISTINCT o.session FROM shared s JOIN observations o USING (key) WHERE s.session = ?",
            session,
        )

    def forget(self, session: str) -> int:
        db, values = self._db, {"session": session}
        its_own = "(session = :session OR key IN (SELECT key FROM shared WHERE session = :session)) AND NOT hidden"
        db.execute(f"UPDATE observations SET hidden = 1, cwd = '', text = '', tool = NULL WHERE {its_own}", values)
        count = db.changes()
        self._drop(session)
        return count

    def exclude_folder(self, folder: str, url: str) -> None:
        """Remembers that a folder is a checkout of an excluded URL, and drops what this run already read from it."""
        for session in self._sessions.exclude_folder(folder, url):
            self._db.execute("DELETE FROM observations WHERE session = ?", (session,))
            self._drop(session)

    def _drop(self, session: str) -> None:
        self.packs.unpack_stale()
        self._sessions.remove(session)
        Cursors(self._db).forget(session)

    def counts(self) -> tuple[int, dict[str, int], int]:
        """The sessions with a prompt or a tool call, the observations by kind, and how many of those are empty."""
        db = self._db
        has = "EXISTS (SELECT 1 FROM observations WHERE session = s.id AND kind = '{}' AND NOT hidden)".format
        sql = f"""SELECT count(*) FROM sessions s
                  WHERE {has("prompt")} OR s.id IN (SELECT session FROM pruned) OR {has("tool")}"""
        kinds = rows(db, _COUNTS)
        return column(db, sql)[0], {kind: count for kind, count, _ in kinds}, sum(empty for *_, empty in kinds)


def as_observation(row: Any) -> Observation:
    session, kind, time, cwd, text, origin, tool = row
    return Observation(session, kind, time, cwd, text, origin, tool and _TOOL.decode(tool))


def _as_row(seen: Observation) -> tuple[Any, ...]:
    tool = seen.tool
    # Of two records of one event, the ledger keeps the higher rank: finished first, then not copied from a fork.
    rank = (0 if seen.copied else 1) + (0 if tool and tool.status == "unfinished" else 2)
    empty = tool is not None and tool.status == "done" and not tool.output
    text = changed_files(tool.name, tool.input) if tool else seen.text
    encoded = tool and msgspec.json.encode(tool).decode()
    return (
        seen.key,
        rank,
        seen.session,
        seen.kind,
        seen.time,
        seen.origin,
        seen.echo,
        seen.spooled,
        seen.twin or (tool.id if tool else digest(seen.text.split())),
        empty,
        text,
        seen.cwd,
        encoded,
    )


_INSERT = """
INSERT OR IGNORE INTO observations
(key, rank, session, kind, time, origin, echo, spooled, twin, empty, text, cwd, tool, pack)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, {tool}, {pack})
"""
_NOT_TALLIED = """
SELECT kind, count(*) AS count, sum(empty) AS empty, max(id) FROM observations NOT INDEXED
WHERE id > (SELECT coalesce(max(counted), 0) FROM tallies) AND NOT hidden GROUP BY kind
"""
_TALLY = f"""
INSERT INTO tallies {_NOT_TALLIED}
ON CONFLICT DO UPDATE SET count = count + excluded.count, empty = empty + excluded.empty, counted = excluded.counted
"""
_COUNTS = f"""
SELECT kind, sum(count), sum(empty) FROM (SELECT * FROM tallies UNION ALL {_NOT_TALLIED})
GROUP BY kind HAVING sum(count)
"""
# If all of a session's events are filed under another, that other is its fork, and hands them back.
_PARENTS_LEFT_EMPTY = """
SELECT id FROM sessions WHERE id IN (SELECT session FROM shared)
AND NOT EXISTS (SELECT 1 FROM observations WHERE session = sessions.id AND kind != 'context')
"""
_HAND_OVER = """
UPDATE sessions SET dirty = 1
WHERE id = :parent OR id IN (SELECT o.session FROM shared s JOIN observations o USING (key) WHERE s.session = :parent);
UPDATE observations SET session = :parent WHERE key IN (SELECT key FROM shared WHERE session = :parent);
DELETE FROM shared WHERE session = :parent
"""
_SESSIONS_FROM_SPOOL_AND_TRANSCRIPT = """
SELECT id FROM sessions WHERE dirty
AND EXISTS (SELECT 1 FROM observations WHERE session = sessions.id AND spooled AND NOT hidden)
AND EXISTS (SELECT 1 FROM observations WHERE session = sessions.id AND NOT spooled)
"""
# Some clients' transcripts do not always say that a script sent a prompt, and their hooks do.
_KEEP_HEADLESS = """
UPDATE observations SET origin = 'headless' WHERE session = :session AND kind = 'prompt' AND origin = 'typed'
AND NOT spooled AND (SELECT agent FROM sessions WHERE id = :session) IN (SELECT value FROM json_each(:clients))
AND twin IN (SELECT twin FROM observations WHERE session = :session AND spooled AND origin = 'headless')
"""
# Hides a hook's record of an event that the transcript has too. Records pair off in order, so a prompt that was
# really typed twice stays twice while the transcript lags.
_HIDE_TWINS = """
UPDATE observations SET hidden = 1, text = '', tool = NULL WHERE NOT hidden AND id IN (
    SELECT id FROM (
        SELECT id, spooled, row_number() OVER (PARTITION BY kind, twin, spooled ORDER BY time, id) AS place,
               sum(NOT spooled) OVER (PARTITION BY kind, twin) AS in_transcript
        FROM observations WHERE session = :session AND twin != ''
    ) WHERE spooled AND place <= in_transcript
)
"""
_FORKS_TO_CHECK = """
WITH RECURSIVE family (id) AS (
    SELECT id FROM sessions WHERE dirty
    UNION SELECT s.id FROM sessions s JOIN family ON s.forked_from = family.id WHERE s.forked_from != ''
)
SELECT id FROM family JOIN sessions USING (id) WHERE forked_from != ''
"""
_HIDE_REPLAYS = """
UPDATE observations SET hidden = 1, text = '', tool = NULL
WHERE session = :fork AND NOT hidden AND echo != '' AND echo IN (
    WITH RECURSIVE ancestors (id) AS (
        SELECT forked_from FROM sessions WHERE id = :fork
        UNION SELECT forked_from FROM sessions JOIN ancestors USING (id)
    )
    SELECT echo FROM observations WHERE session IN ancestors AND session != :fork
)
"""
