"""The backup's format: an SQLite file with the ledger's bare tables, compressed. `zstd -d` gives that file back."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from consolidator.files.disk import replace, sync
from consolidator.store.db.compression import compress_file, decompress_file
from consolidator.store.db.integrity import ledger_tables

_ROWS_KEPT = {
    # A restored store cannot undo, so it needs only the changes that have yet to land.
    "landings": "id IN (SELECT landing FROM live.changes WHERE pending)",
    "changes": "pending",
    # These are worked out again.
    **dict.fromkeys(("checkpoints", "lesson_surveys", "split_notes", "passages"), "FALSE"),
}
# SQLite makes its table of counters only along with a table that needs it.
_COPY_COUNTERS = """
CREATE TABLE counted (id INTEGER PRIMARY KEY AUTOINCREMENT);
INSERT INTO main.sqlite_sequence SELECT * FROM live.sqlite_sequence
"""


def write(db: apsw.Connection, backup: Path) -> None:
    """The earlier backup stays until the new one is whole."""
    with _scratch_file(backup, "plain") as plain, _scratch_file(backup, "compressed") as compressed:
        with closing(apsw.Connection(str(plain))) as copy:
            copy.set_busy_timeout(30_000)
            copy.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF").fetchall()
            copy.execute("ATTACH ? AS live; BEGIN", (db.filename,))
            for table in ledger_tables(db):
                condition = _ROWS_KEPT.get(table, "TRUE")
                copy.execute(f"CREATE TABLE {table} AS SELECT * FROM live.{table} WHERE {condition}")
            copy.execute(f"{_COPY_COUNTERS}; PRAGMA user_version = {db.pragma('user_version')}; COMMIT")
        compress_file(plain, compressed)
        sync(compressed)
        replace(compressed, backup)


@contextmanager
def opened(backup: Path) -> Iterator[apsw.Connection]:
    """Raises `apsw.CorruptError` if it cannot be decompressed."""
    with _scratch_file(backup, "plain") as plain:
        decompress_file(backup, plain)
        with closing(apsw.Connection(str(plain))) as db:
            yield db


@contextmanager
def _scratch_file(backup: Path, name: str) -> Iterator[Path]:
    """Always the same name, so that the next backup removes what a killed one left. Needs the store's lock."""
    path = backup.with_name(f"{name}.partial")
    path.unlink(missing_ok=True)
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)  # on a full disk, it holds the last of the space
