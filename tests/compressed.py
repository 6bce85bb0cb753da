"""Reads a file of the home with all that is compressed in it, so that a search for some text misses nothing."""

import sqlite3
import sys
from contextlib import closing, suppress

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


def _packs_in(db):
    with suppress(sqlite3.OperationalError):  # an earlier schema has none
        return b"".join(zstd.decompress(data) for (data,) in db.execute("SELECT data FROM packs"))
    return b""
