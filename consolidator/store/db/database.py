"""Opens the database, migrates it, backs it up, and brings it back when it is lost."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import apsw

from consolidator.errors import UserError
from consolidator.files.disk import NO_SPACE, replace, sync
from consolidator.home import paths
from consolidator.home.config import Home
from consolidator.language.fts import index_text
from consolidator.store.db import backup, integrity
from consolidator.store.db.schema import VERSION, migration

Connection = apsw.Connection
DatabaseError = apsw.Error
_DISK_FAILURES = (apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError)
_IMPOSSIBLE_VERSION = 1000
_DAY = 24 * 3600
_SHARE_WORTH_SHRINKING = 0.05
_LEAST_WORTH_SHRINKING = 256 << 10


def rows(db: Connection, sql: str, *values: Any) -> list[Any]:
    return db.execute(sql, values).fetchall()


def column(db: Connection, sql: str, *values: Any) -> list[Any]:
    return [row[0] for row in rows(db, sql, *values)]


def sql_list(names: Iterable[str]) -> str:
    """For `IN (...)`. Only for names written in our own code, since nothing is escaped."""
    return ", ".join(f"'{name}'" for name in names)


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


@contextmanager
def journals_in_memory(db: Connection) -> Iterator[None]:
    """For many small writes. Each insert with a trigger has a journal of its own, and on disk that doubles its time.

    It is not for a statement that changes a whole table, whose journal is as large as the table.
    """
    earlier = db.pragma("temp_store")
    db.pragma("temp_store", "MEMORY")
    try:
        yield
    finally:
        db.pragma("temp_store", earlier)


def _connect(path: Path | str) -> Connection:
    db = apsw.Connection(str(path))
    db.set_busy_timeout(30_000)
    db.create_scalar_function("index_text", index_text, 1, deterministic=True)  # type: ignore[arg-type]
    return db


def _version(db: Connection, path: Path) -> int:
    version: int = column(db, "PRAGMA user_version")[0]
    if not 0 <= version < _IMPOSSIBLE_VERSION:
        raise apsw.CorruptError("the schema version is garbled")
    if version > VERSION:
        raise UserError(
            f"{path} was written by a newer consolidator (schema version {version}; this one reads up to "
            f"{VERSION}). Upgrade consolidator. Nothing was changed."
        )
    return version


def _prepare(db: Connection, path: Path, up_to: int = VERSION) -> Connection:
    version = _version(db, path)
    db.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON").fetchall()
    # On macOS only `fullfsync` empties the drive's cache, and with it goes what was staged before the commit.
    db.execute("PRAGMA secure_delete = ON; PRAGMA cache_size = -16000; PRAGMA fullfsync = ON").fetchall()
    for number in range(version + 1, up_to + 1):
        with transaction(db):
            db.execute(f"{migration(number)}; PRAGMA user_version = {number}")
    return db


def open_if_current(home: Home) -> Connection | None:
    """For a reader that does not hold the lock, and so may not create, migrate or restore."""
    if not home.database.exists() or (home.root / paths.CHECK_DUE).exists():
        return None
    db = _connect(home.database)
    try:
        if _version(db, home.database) == VERSION:
            return db
    except (*integrity.DAMAGE, *_DISK_FAILURES):  # even a reader needs space, for the log's index
        pass
    db.close()
    return None


def is_older(home: Home) -> bool:
    return _older_version(home) is not None


def _older_version(home: Home) -> int | None:
    """The schema version of a database that an earlier release left."""
    if not home.database.exists():
        return None
    with closing(_connect(home.database)) as db, suppress(*integrity.DAMAGE, *_DISK_FAILURES):
        if 0 < (version := _version(db, home.database)) < VERSION:
            return version
    return None


def open_for_quotes(home: Home) -> Connection:
    """Opens a database of any version without migrating it. Temporary tables stand in for those that it lacks."""
    db = _connect(home.database)
    db.execute("PRAGMA temp_store = MEMORY; BEGIN")  # one view of it, even if a run migrates it meanwhile
    if not rows(db, "SELECT 1 FROM sqlite_schema WHERE name = 'packs'"):
        db.execute("CREATE TEMP VIEW observations AS SELECT *, NULL AS pack FROM main.observations")
    if not rows(db, "SELECT 1 FROM sqlite_schema WHERE name = 'pruned'"):
        db.execute("CREATE TEMP TABLE pruned (session, facts)")
    return db


def suspect(home: Home) -> None:
    """Has the next command check the database in full, and replace it if it is damaged."""
    if home.database.exists():
        (home.root / paths.CHECK_DUE).touch()


def open_database(home: Home, notices: list[str], verify: bool = False) -> tuple[Connection, bool]:
    """Also says whether the database is new or restored, so that its index is to be rebuilt. Needs the lock."""
    mark, partial = home.root / paths.CHECK_DUE, home.database.with_suffix(".partial")
    is_damaged = False
    if home.database.exists():
        db = _connect(home.database)
        if _is_usable(db, home.database, mark.exists(), verify):
            mark.unlink(missing_ok=True)
            return _prepare(db, home.database), False
        is_damaged = not _is_blank(db)
        db.close()
    # The replacement is whole before the old file is touched, so a crash or a full disk here costs nothing.
    notice = _make_replacement(home, partial, is_damaged)
    if is_damaged:
        kept = home.database.with_suffix(".damaged")
        replace(home.database, kept)
        notices.append(f"The database was damaged; it is kept as {kept}.")
    _remove(home.database)
    if partial.exists():
        replace(partial, home.database)
    mark.unlink(missing_ok=True)
    if notice:
        notices.append(notice)
    return _prepare(_connect(home.database), home.database), True


def _is_usable(db: Connection, path: Path, is_suspect: bool, verify: bool) -> bool:
    with suppress(*integrity.UNREADABLE):
        if _version(db, path) and rows(db, "SELECT count(*) FROM sqlite_schema"):
            if db.readonly("main") and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
                return False  # a garbled header can mark the file as read-only
            if is_suspect:
                return not integrity.damage(db)
            return not verify or integrity.seems_sound(db)
    return False


def _is_blank(db: Connection) -> bool:
    """Whether it has no tables, as after a crash while it was first being made."""
    with suppress(*integrity.UNREADABLE):
        return not rows(db, "SELECT 1 FROM sqlite_schema")
    return False


def _remove(database: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{database}{suffix}").unlink(missing_ok=True)


def _make_replacement(home: Home, partial: Path, is_damaged: bool) -> str:
    """Leaves the best ledger that there is at `partial`, if any, and says where it came from."""
    _remove(partial)
    if is_damaged:
        version = _older_version(home) or VERSION  # the damage may be what stopped its migration
        with closing(_connect(home.database)) as damaged, closing(_connect(partial)) as empty:
            is_whole = integrity.copy_ledger(damaged, _prepare(empty, partial, up_to=version))
        if is_whole:
            return "Its ledger was whole and is still in use. The index was remade."
        _remove(partial)
    again = "The notes are whole, and the next `run` reads the transcripts again."
    if not has_backup(home):
        was_in_use = is_damaged or home.memory.exists()
        return f"The database had no backup, so it starts empty. {again}" if was_in_use else ""
    if not _restore(home, partial):
        _remove(partial)
        os.utime(backup_file(home), (0, 0))  # so that the next run renews it
        return f"The backup of the database is damaged, so the database starts empty. {again}"
    sync(partial)
    return "The database was restored from its backup. The next `run` reads newer transcripts again."


def backup_file(home: Home) -> Path:
    """That of an earlier release, until the first run has replaced it."""
    plain = home.root / paths.PLAIN_BACKUP
    return plain if plain.exists() and not home.backup.exists() else home.backup


def has_backup(home: Home) -> bool:
    return backup_file(home).exists()


def _open_backup(home: Home) -> AbstractContextManager[Connection]:
    file = backup_file(home)
    return backup.opened(file) if file == home.backup else closing(_connect(file))


def _restore(home: Home, partial: Path) -> bool:
    """Leaves the backup's ledger at `partial`, in the schema version that it was saved in. False if it is damaged."""
    with suppress(*integrity.UNREADABLE), _open_backup(home) as saved, closing(_connect(partial)) as empty:
        version = _version(saved, backup_file(home))
        return version > 0 and integrity.copy_ledger(saved, _prepare(empty, partial, up_to=version))
    return False


def damage_in_backup(home: Home) -> list[str]:
    try:
        with _open_backup(home) as saved:
            return integrity.damage(saved)
    except integrity.UNREADABLE as error:
        return [str(error)]


def scratch(home: Home, filled: bool) -> Connection:
    """A private database that vanishes on closing: a copy of the real one for a dry run, or an empty one."""
    copy = _connect("" if filled else ":memory:")  # the empty one also serves readers on a full disk
    copy.execute(f"PRAGMA temp_store = {'DEFAULT' if filled else 'MEMORY'}")
    if filled and home.database.exists():
        with closing(_connect(home.database)) as source, copy.backup("main", source, "main") as copying:
            copying.step()
    return _prepare(copy, home.database)


def backup_is_due(home: Home, now: datetime) -> bool:
    if not home.backup.exists() or (home.root / paths.SCRUB_DUE).exists():
        return True
    return abs(now.timestamp() - home.backup.stat().st_mtime) > _DAY


def back_up(db: Connection, home: Home, notices: list[str]) -> None:
    """Does a scrub first if one is due."""
    mark, plain = home.root / paths.SCRUB_DUE, home.root / paths.PLAIN_BACKUP
    is_log_in_use = False
    if mark.exists():
        home.database.with_suffix(".damaged").unlink(missing_ok=True)
        _vacuum(db)
        is_log_in_use = bool(column(db, "PRAGMA wal_checkpoint(TRUNCATE)")[0])
    # Damage that no query has met yet must not overwrite the last good copy.
    if has_backup(home) and (not integrity.seems_sound(db) or integrity.garbled_packs(db)):
        raise apsw.CorruptError("the database failed its check before the backup")
    home.backup.parent.mkdir(exist_ok=True)
    backup.write(db, home.backup)
    _remove(plain)
    _remove(plain.with_suffix(".partial"))
    if is_log_in_use:
        notices.append(
            "Another program is reading the database, so its files may still hold what was removed. "
            "Close that program, and the next `run` clears them."
        )
    else:
        mark.unlink(missing_ok=True)


def shrink(db: Connection) -> None:
    """Gives unused room back to the disk, once there is enough to be worth writing the whole file again."""
    page_size = db.pragma("page_size")
    unused = db.pragma("freelist_count") * page_size + column(db, "SELECT total(freed) FROM packs")[0]
    if unused > max(_LEAST_WORTH_SHRINKING, _SHARE_WORTH_SHRINKING * db.pragma("page_count") * page_size):
        with suppress(apsw.FullError):  # it needs room for a second copy, and can wait
            _vacuum(db)


def _vacuum(db: Connection) -> None:
    db.execute("INSERT INTO said (said) VALUES ('optimize'); INSERT INTO note_text (note_text) VALUES ('optimize')")
    db.execute("VACUUM; UPDATE packs SET freed = 0 WHERE freed")


def scrub(db: Connection, home: Home, notices: list[str]) -> None:
    """Leaves no trace of deleted rows in the text index, the log or the backup. If cut short, `run` finishes it."""
    (home.root / paths.SCRUB_DUE).touch()
    back_up(db, home, notices)


def is_damage(error: Exception) -> bool:
    return isinstance(error, integrity.DAMAGE)


def is_disk_failure(error: Exception) -> bool:
    return isinstance(error, _DISK_FAILURES) or (isinstance(error, OSError) and error.errno in NO_SPACE)


def explain(error: DatabaseError | OSError) -> str:
    if is_damage(error):
        return "The database is damaged. Run `consolidator rebuild` to mend it, or to bring it back from its backup."
    if isinstance(error, apsw.FullError | OSError):
        return "The disk is full. Nothing was lost; free some space and run again."
    if is_disk_failure(error):
        return f"The database could not be written ({error}). Nothing was lost; see if the disk is full or read-only."
    return f"The database failed: {error}. If this goes on, run `consolidator rebuild`."
