"""Finds damage in a database, and copies out a ledger that the damage has spared."""

import apsw

from consolidator.store.db.compression import decompress
from consolidator.store.db.schema import INDEX_MESSAGES, INDEX_TABLES

DAMAGE = (apsw.CorruptError, apsw.NotADBError)
# A damaged schema gives an SQL error, and damaged text a decoding error.
UNREADABLE = (*DAMAGE, apsw.SQLError, UnicodeDecodeError)
# SQLite checks its own structures, and would not notice garbage in the middle of a value.
_JSON_COLUMNS = {"observations": "tool", "cursors": "cursor", "facts": "data", "sightings": "data", "notes": "data"}


def _findings(db: apsw.Connection, sql: str) -> list[str]:
    try:
        return [str(finding).splitlines()[-1] for (finding,) in db.execute(sql).fetchall() if finding != "ok"]
    except UNREADABLE as error:
        return ["some text is not UTF-8" if isinstance(error, UnicodeDecodeError) else str(error)]


def garbled_packs(db: apsw.Connection) -> list[str]:
    """Each pack has a checksum. A database of schema 5 or earlier has no packs."""
    try:
        for (data,) in db.execute("SELECT data FROM packs") if db.table_exists("main", "packs") else ():
            decompress(data)
    except UNREADABLE:
        return ["a pack of tool calls is garbled"]
    return []


def _garbled(db: apsw.Connection, table: str) -> list[str]:
    if table == "packs":
        return garbled_packs(db)
    if not db.table_exists("main", table):  # a backup has no index
        return []
    if table not in _JSON_COLUMNS:
        return []
    sql = f"SELECT 'a value in {table} is garbled' FROM {table} WHERE NOT json_valid({_JSON_COLUMNS[table]}) LIMIT 1"
    return _findings(db, sql)


def seems_sound(db: apsw.Connection) -> bool:
    """The quick check. A text index that disagrees with its content does not count: `rebuild` remakes it."""
    return all("fts5" in finding.lower() for finding in _findings(db, "PRAGMA quick_check"))


def damage(db: apsw.Connection) -> list[str]:
    """The full check, of every table, index and text index."""
    tables = [*_JSON_COLUMNS, "packs"]
    return _findings(db, "PRAGMA integrity_check(5)") or [found for table in tables for found in _garbled(db, table)]


def ledger_tables(db: apsw.Connection) -> list[str]:
    """All but the index, which the files can remake."""
    sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'"
    return [str(name) for (name,) in db.execute(sql).fetchall() if name not in INDEX_TABLES]


def copy_ledger(damaged: apsw.Connection, empty: apsw.Connection) -> bool:
    """Copies the ledger's tables into a new database of the same version. False if any of them is damaged."""
    tables = ledger_tables(empty)
    if any(_findings(damaged, f"PRAGMA quick_check({table})") or _garbled(damaged, table) for table in tables):
        return False
    empty.execute("PRAGMA foreign_keys = OFF")
    try:
        with empty:
            for table in [*tables, "sqlite_sequence"]:
                marks = ", ".join("?" for _ in empty.execute(f"PRAGMA table_info({table})"))
                empty.execute(f"DELETE FROM {table}")
                empty.executemany(f"INSERT INTO {table} VALUES ({marks})", damaged.execute(f"SELECT * FROM {table}"))
            # If the rebuild that follows is cut short, the next command indexes the notes, but not these.
            empty.execute(INDEX_MESSAGES, (0,))
    except (*UNREADABLE, apsw.ConstraintError):
        return False
    return True
