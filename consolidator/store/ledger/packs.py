"""Keeps the bulk of tool calls compressed, a few hundred to a pack, since one call alone is too short to shrink.

A packed observation names its pack, and its `cwd` and `tool` are blank. When one is hidden or deleted, a trigger marks
the pack as stale. Whoever forgets something must then call `unpack_stale`, in the same transaction.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import apsw
import msgspec

from consolidator.store.db.compression import compress, decompress
from consolidator.store.db.database import Connection, column, rows

Calls = dict[int, tuple[str, str]]
"""The `cwd` and `tool` of observations, by their id."""

WORTH_PACKING = 4096
"""Fewer characters than this stay in their rows."""
_CALLS_IN_A_PACK = 300
_PACKS_KEPT_OPEN = 16  # the calls of subagents alternate in time, and each subagent has packs of its own
_CALLS = msgspec.msgpack.Decoder(Calls)
_UNPACKED = "tool NOT NULL AND NOT hidden"


class Packs:
    """The table `packs`."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def next_id(self) -> int:
        return int(column(self._db, "SELECT coalesce(max(id), 0) + 1 FROM packs")[0])

    def save(self, pack: int, calls: Calls, freed: int = 0) -> None:
        """`freed` is the room that the calls leave empty in their rows, which tells when a VACUUM is worth it."""
        data = compress(msgspec.msgpack.encode(calls))
        self._db.execute("INSERT INTO packs (id, freed, data) VALUES (?, ?, ?)", (pack, freed, data))

    def calls_in(self, pack: int) -> Calls:
        found = column(self._db, "SELECT data FROM packs WHERE id = ?", pack)
        if not found:
            raise apsw.CorruptError("a pack of tool calls is missing")
        return _CALLS.decode(decompress(found[0]))

    def ids(self) -> list[int]:
        return column(self._db, "SELECT id FROM packs ORDER BY id")

    def filled_in(self, found: Iterable[Any]) -> Iterator[Any]:
        """Turns rows of id, pack and the columns of `as_observation` into rows of those columns alone."""
        calls_in = lru_cache(_PACKS_KEPT_OPEN)(self.calls_in)
        for number, pack, session, kind, time, cwd, text, origin, tool in found:
            if pack:
                cwd, tool = calls_in(pack)[number]
            yield session, kind, time, cwd, text, origin, tool

    def sessions_to_pack(self) -> list[str]:
        sql = f"""SELECT session FROM observations NOT INDEXED WHERE {_UNPACKED}
                  GROUP BY session HAVING sum(length(tool)) >= ?"""
        return column(self._db, sql, WORTH_PACKING)

    def pack(self, session: str) -> None:
        """Packs the calls that arrived a few at a time, or that an earlier release stored."""
        db = self._db
        sql = f"SELECT id FROM observations WHERE session = ? AND {_UNPACKED} ORDER BY time, id"
        numbers = column(db, sql, session)
        is_chosen = "id IN (SELECT value FROM json_each(?1))"
        for start in range(0, len(numbers), _CALLS_IN_A_PACK):
            pack, chosen = self.next_id(), json.dumps(numbers[start : start + _CALLS_IN_A_PACK])
            found = rows(db, f"SELECT id, cwd, tool FROM observations WHERE {is_chosen}", chosen)
            calls = {number: (cwd, tool) for number, cwd, tool in found}
            self.save(pack, calls, freed=sum(len(cwd) + len(tool) for cwd, tool in calls.values()))
            db.execute(f"UPDATE observations SET pack = ?2, cwd = '', tool = NULL WHERE {is_chosen}", (chosen, pack))

    def unpack_stale(self) -> None:
        """Deletes the stale packs. The calls that are still visible go back into their rows."""
        for pack in column(self._db, "SELECT id FROM packs WHERE stale"):
            self._unpack(pack, self.calls_in(pack))

    def unpack_where(self, is_wanted: Callable[[str], bool]) -> None:
        """Unpacks each pack in which a `cwd` or a `tool` is wanted, so that SQL can change it."""
        for pack in self.ids():
            calls = self.calls_in(pack)
            if any(is_wanted(text) for call in calls.values() for text in call):
                self._unpack(pack, calls)

    def _unpack(self, pack: int, calls: Calls) -> None:
        sql = "UPDATE observations SET pack = NULL, cwd = ?, tool = ? WHERE id = ? AND pack = ? AND NOT hidden"
        self._db.executemany(sql, [(cwd, tool, number, pack) for number, (cwd, tool) in calls.items()])
        self._db.execute("DELETE FROM packs WHERE id = ?", (pack,))
