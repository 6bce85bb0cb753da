"""Opens a client's SQLite file so that neither it nor the files beside it change, and no writer has to wait."""

import errno
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

Connection = apsw.Connection


def rows(db: Connection, sql: str, *values: Any) -> list[Any]:
    return db.execute(sql, values).fetchall()


def column(db: Connection, sql: str, *values: Any) -> list[Any]:
    return [row[0] for row in rows(db, sql, *values)]


@contextmanager
def opened(path: Path) -> Iterator[apsw.Connection]:
    # SQLite makes a log and its index even for a reader, unless it is told that there is no writer.
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if not log.exists():
        options = "immutable=1"
    elif index.exists():
        options = "readonly_shm=1"
    else:
        options = "vfs=unix-none"
    try:
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        with closing(apsw.Connection(f"{path.as_uri()}?{options}", flags)) as db:
            db.set_busy_timeout(5000)
            if options == "vfs=unix-none":  # a copy without the index, which is then made in memory
                db.execute("PRAGMA locking_mode = EXCLUSIVE").fetchall()
            db.execute("BEGIN")
            yield db
    except (apsw.Error, UnicodeDecodeError) as error:
        raise OSError(errno.EIO, f"the database is damaged or busy ({error})", str(path)) from None


def json_value(text: str | bytes | None) -> Any:
    try:
        return json.loads(text.decode(errors="replace") if isinstance(text, bytes) else text or "null")
    except (ValueError, RecursionError):
        return None


def tables(db: Connection) -> set[str]:
    return set(column(db, "SELECT name FROM sqlite_schema"))
