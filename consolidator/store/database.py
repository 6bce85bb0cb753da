"""Opens the database, migrates it, backs it up, and brings it back when it is lost."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import apsw

from consolidator.config import Home
from consolidator.errors import UserError
from consolidator.store.schema import VERSION, migration
from consolidator.text.files import sync
from consolidator.text.tokens import index_text

Connection = apsw.Connection
DatabaseError = apsw.Error
_DAMAGED = (apsw.CorruptError, apsw.NotADBError)
_DAY = 24 * 3600


def rows(db: Connection, sql: str, *values: Any) -> list[Any]:
    return db.execute(sql, values).fetchall()


def column(db: Connection, sql: str, *values: Any) -> list[Any]:
    return [row[0] for row in rows(db, sql, *values)]


@contextmanager
def transaction(db: Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    except BaseException:
        if db.in_transaction:
            db.execute("ROLLBACK")
        raise


def _connect(path: Path | str) -> Connection:
    db = apsw.Connection(str(path))
    db.set_busy_timeout(30_000)
    db.create_scalar_function("index_text", index_text, 1, deterministic=True)  # type: ignore[arg-type]
    return db


def _version(db: Connection, path: Path) -> int:
    version: int = column(db, "PRAGMA user_version")[0]
    if version > VERSION:
        raise UserError(
            f"{path} was written by a newer consolidator (schema version {version}; this one reads up to "
            f"{VERSION}). Upgrade consolidator. Nothing was changed."
        )
    return version


def _prepare(db: Connection, path: Path) -> Connection:
    version = _version(db, path)
    db.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON").fetchall()
    db.execute("PRAGMA secure_delete = ON; PRAGMA cache_size = -16000").fetchall()
    for number in range(version + 1, VERSION + 1):
        with transaction(db):
            db.execute(f"{migration(number)}; PRAGMA user_version = {number}")
    return db


def open_if_current(home: Home) -> Connection | None:
    """For a reader that does not hold the lock, and so may not create, migrate or restore."""
    if not home.database.exists():
        return None
    db = _connect(home.database)
    try:
        if _version(db, home.database) == VERSION:
            return db
    except _DAMAGED:
        pass
    db.close()
    return None


def is_older(home: Home) -> bool:
    if not home.database.exists():
        return False
    with closing(_connect(home.database)) as db, suppress(*_DAMAGED):
        return 0 < _version(db, home.database) < VERSION
    return False


def open_database(home: Home, notices: list[str], verify: bool = False) -> tuple[Connection, bool]:
    """Also says whether the database is new or restored, so that its index is to be rebuilt. Needs the lock."""
    if home.database.exists():
        db = _connect(home.database)
        try:
            version = _version(db, home.database)
            rows(db, "SELECT count(*) FROM sqlite_schema")
            sound = not verify or _ledger_is_sound(db)
            if version and sound:
                return _prepare(db, home.database), False
        except _DAMAGED:
            sound = False
        db.close()
        if not sound:
            kept = home.database.with_suffix(".damaged")
            os.replace(home.database, kept)
            notices.append(f"The database was damaged; it is kept as {kept}.")
    for suffix in ("-wal", "-shm", ""):
        Path(f"{home.database}{suffix}").unlink(missing_ok=True)
    if _usable_backup(home):
        _copy_into_place(home.backup, home.database)
        notices.append("The database was restored from its backup. The next `run` reads newer transcripts again.")
    return _prepare(_connect(home.database), home.database), True


def _ledger_is_sound(db: Connection) -> bool:
    # A text index that disagrees with its content is no reason to fall back on a backup: `rebuild` remakes it.
    return all(finding == "ok" or "fts5" in finding.lower() for finding in column(db, "PRAGMA quick_check"))


def _usable_backup(home: Home) -> bool:
    if not home.backup.exists():
        return False
    db = _connect(home.backup)
    try:
        return bool(_version(db, home.backup)) and _ledger_is_sound(db)
    except _DAMAGED:
        return False
    finally:
        db.close()


def _copy_into_place(source: Path, target: Path) -> None:
    import shutil

    partial = target.with_suffix(".partial")
    shutil.copyfile(source, partial)
    sync(partial)
    os.replace(partial, target)


def scratch(home: Home, filled: bool) -> Connection:
    """A private database that vanishes on closing: a copy of the real one for a dry run, or an empty one."""
    copy = _connect("")
    if original := next((path for path in (home.database, home.backup) if filled and path.exists()), None):
        source = _connect(original)
        with copy.backup("main", source, "main") as backup:
            backup.step()
        source.close()
    return _prepare(copy, home.database)


def backup_is_due(home: Home, now: datetime) -> bool:
    return not home.backup.exists() or abs(now.timestamp() - home.backup.stat().st_mtime) > _DAY


def back_up(db: Connection, home: Home) -> None:
    home.backup.parent.mkdir(exist_ok=True)
    partial = home.backup.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    copy = _connect(partial)
    copy.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF").fetchall()
    with copy.backup("main", db, "main") as backup:
        backup.step()
    copy.close()
    sync(partial)
    os.replace(partial, home.backup)


def scrub(db: Connection, home: Home) -> None:
    """Leaves no trace of deleted rows in the text index, the log or the backup."""
    db.execute("INSERT INTO said (said) VALUES ('optimize'); INSERT INTO note_text (note_text) VALUES ('optimize')")
    db.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    back_up(db, home)


def explain(error: DatabaseError) -> str:
    if isinstance(error, _DAMAGED):
        return "The database is damaged. Run `consolidator rebuild` to bring it back from its backup."
    if isinstance(error, apsw.FullError):
        return "The disk is full. Nothing was lost; free some space and run again."
    return f"The database failed: {error}. If this goes on, run `consolidator rebuild`."
