"""Where the extraction of each of the latest long sessions can go on from."""

from consolidator.extract.facts import Checkpoint
from consolidator.store.db.database import Connection, column, rows

_KEPT = 20


class Checkpoints:
    """The table `checkpoints`. Triggers drop one as soon as any observation up to its time comes, changes or goes."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def of(self, session: str) -> Checkpoint | None:
        found = rows(self._db, "SELECT through, basis, state FROM checkpoints WHERE session = ?", session)
        return Checkpoint(*found[0]) if found else None

    def save(self, session: str, checkpoint: Checkpoint) -> None:
        self._db.execute("REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", (session, *checkpoint))
        older = "SELECT session FROM checkpoints ORDER BY through DESC, session LIMIT -1 OFFSET ?"
        self._db.execute(f"DELETE FROM checkpoints WHERE session IN ({older})", (_KEPT,))

    def clear(self) -> None:
        self._db.execute("DELETE FROM checkpoints")

    def last_turn(self, session: str) -> str:
        """The time of the session's last prompt, if it has one."""
        sql = """SELECT time FROM observations INDEXED BY observations_in_order
                 WHERE session = ? AND kind = 'prompt' AND NOT hidden ORDER BY time DESC LIMIT 1"""
        found = column(self._db, sql, session)
        return str(found[0]) if found else ""
