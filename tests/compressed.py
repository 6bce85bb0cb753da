"""Reads a file of the home with all that is compressed in it, so that a search for some text misses nothing."""

import sqlite3
import sys
from contextlib import closing, suppress

import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def stored_bytes(path):
    data = path.read_bytes()
    if path.suffix == ".zst":
        data = zstd.decompress(data)
        with closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(data)
            return data + _packs_in(db)
    if path.name == "consolidator.sqlite3":
        with closing(sqlite3.connect(path)) as db:
            return data + _packs_in(db)
    return data


def show_packed_calls(db):
    """Puts a copy of `observations` with every call in its row in front of the real table, for this connection."""
    if not db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'packs'").fetchall():
        return
    db.execute("CREATE TEMP TABLE observations AS SELECT * FROM main.observations")
    for pack, data in db.execute("SELECT id, data FROM packs").fetchall():
        calls = [(*call, number, pack) for number, call in msgspec.msgpack.decode(zstd.decompress(data)).items()]
        db.executemany("UPDATE temp.observations SET cwd = ?, tool = ? WHERE id = ? AND pack = ? AND NOT hidden", calls)


def _packs_in(db):
    with suppress(sqlite3.OperationalError):  # an earlier schema has none
        return b"".join(zstd.decompress(data) for (data,) in db.execute("SELECT data FROM packs"))
    return b""
