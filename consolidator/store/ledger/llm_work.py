"""What the model has dealt with, what it failed on, and what is under way."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from typing import Any

import msgspec

from consolidator.store.db.database import Connection, column, rows

MOST_FAILURES = 5
"""In as many runs. After that, input waits for `--retry` or for other settings."""


@dataclass
class Task:
    """One request. It holds only the keys of its input, so its reply is applied to the store as it is by then."""

    id: str
    job: str
    session: str
    pieces: dict[str, str]
    """The key behind each id that the model is shown."""
    entries: dict[str, str] = field(default_factory=dict)
    """Likewise, for the existing entries that it may refer to."""
    refused: list[dict[str, Any]] = field(default_factory=list)
    """In a redraft: the first drafts, with the gate's reasons."""
    credit: str = ""
    request: str = ""
    """New each time that it is sent."""
    more_sessions: list[str] = field(default_factory=list)
    """The short sessions that share the request with `session`."""

    @property
    def sessions(self) -> list[str]:
        return [self.session, *self.more_sessions] if self.session else []

    @property
    def keys(self) -> list[str]:
        """What its success or failure is recorded under."""
        return [self.id] if self.refused else list(self.pieces.values())


@dataclass(frozen=True)
class Submission:
    """A batch of requests that was sent, and whose replies are yet to be fetched."""

    id: str
    remote: str
    server: str
    time: float
    size: int


class LlmTasks:
    """The tables `llm_pieces` (input that is done or failed), `llm_tasks` (requests) and `llm_batches`."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def is_done(self, key: str) -> bool:
        return bool(rows(self._db, "SELECT 1 FROM llm_pieces WHERE key = ? AND done", key))

    def count_not_done(self, keys: list[str]) -> int:
        sql = """SELECT count(*) FROM json_each(?) wanted
                 WHERE NOT EXISTS (SELECT 1 FROM llm_pieces WHERE key = wanted.value AND done)"""
        return int(column(self._db, sql, msgspec.json.encode(keys).decode())[0])

    def failures(self, key: str, settings: str) -> int:
        sql = "SELECT total(failures) FROM llm_pieces WHERE key = ? AND settings = ?"
        return int(column(self._db, sql, key, settings)[0])

    def mark_done(self, keys: Iterable[str]) -> None:
        self._db.executemany("REPLACE INTO llm_pieces VALUES (?, 1, 0, '', '')", [(key,) for key in keys])

    def mark_failed(self, keys: Iterable[str], settings: str, cause: str) -> None:
        self._db.executemany(
            """INSERT INTO llm_pieces VALUES (?, 0, 1, ?, ?) ON CONFLICT DO UPDATE SET cause = excluded.cause,
               failures = iif(settings = excluded.settings, failures + 1, 1), settings = excluded.settings""",
            [(key, settings, cause) for key in keys],
        )

    def failed(self, at_least: int = 1) -> dict[str, int]:
        """How many pieces have failed that often, by their last cause."""
        sql = "SELECT cause, count(*) FROM llm_pieces WHERE NOT done AND failures >= ? GROUP BY 1 ORDER BY 2 DESC"
        return dict(rows(self._db, sql, at_least))

    def forgive(self) -> None:
        """Forgets the failures, so that their input is tried again."""
        self._db.execute("DELETE FROM llm_pieces WHERE NOT done")

    def keep(self, task: Task, batch: str = "", reply: str | None = None) -> None:
        values = (task.id, task.session, batch, msgspec.json.encode(task).decode(), reply)
        self._db.execute("REPLACE INTO llm_tasks VALUES (?, ?, ?, ?, ?)", values)

    def drop(self, task: str) -> None:
        self._db.execute("DELETE FROM llm_tasks WHERE id = ?", (task,))

    def _tasks(self, condition: str, *values: str) -> list[tuple[Task, Any]]:
        found = rows(self._db, f"SELECT task, reply FROM llm_tasks WHERE {condition} ORDER BY rowid", *values)
        return [(msgspec.json.decode(task, type=Task), reply) for task, reply in found]

    def answered(self) -> list[tuple[Task, str]]:
        return self._tasks("reply IS NOT NULL")

    def waiting(self, batch: str = "") -> list[Task]:
        """In that batch; or with none, the redrafts that are yet to be sent."""
        return [task for task, _ in self._tasks("reply IS NULL AND batch = ?", batch)]

    def under_way(self) -> set[str]:
        """The keys of the input that is in a batch, or whose reply has not been applied yet."""
        return {key for task, _ in self._tasks("reply IS NOT NULL OR batch != ''") for key in task.keys}

    def save_batch(self, batch: Submission) -> None:
        self._db.execute("REPLACE INTO llm_batches VALUES (?, ?, ?, ?, ?)", astuple(batch))

    def batches(self) -> list[Submission]:
        return [Submission(*row) for row in rows(self._db, "SELECT * FROM llm_batches ORDER BY time")]

    def drop_batch(self, batch: str) -> None:
        self._db.execute("DELETE FROM llm_batches WHERE id = ?", (batch,))

    def forget(self, session: str) -> None:
        """A draft or reply about entries may quote the session too."""
        holds_text = "(reply IS NOT NULL OR json_array_length(task, '$.refused'))"
        shares_it = "?1 IN (SELECT value FROM json_each(task, '$.more_sessions'))"
        sql = f"DELETE FROM llm_tasks WHERE session = ?1 OR {shares_it} OR (session = '' AND {holds_text})"
        self._db.execute(sql, (session,))
