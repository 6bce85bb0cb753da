"""Finds damage in a database, and copies out a ledger that the damage has spared."""

import apsw

from consolidator.store.db.schema import INDEX_TABLES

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


def _garbled(db: apsw.Connection, table: str) -> list[str]:
    if table not in _JSON_COLUMNS:
        return []
    sql = f"SELECT 'a value in {table} is garbled' FROM {table} WHERE NOT json_valid({_JSON_COLUMNS[table]}) LIMIT 1"
    return _findings(db, sql)


def seems_sound(db: apsw.Connection) -> bool:
    """The quick check. A text index that disagrees with its content does not count: `rebuild` remakes it."""
    return all("fts5" in finding.lower() for finding in _findings(db, "PRAGMA quick_check"))


def damage(db: apsw.Connection) -> list[str]:
    """The full check, of every table, index and text index."""
    return _findings(db, "PRAGMA integrity_check(5)") or [f for table in _JSON_COLUMNS for f in _garbled(db, table)]


def copy_ledger(damaged: apsw.Connection, empty: apsw.Connection) -> bool:
    """Copies all but the index, which the files can remake. False if any of that is damaged too."""
    sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'"
    tables = [str(name) for (name,) in empty.execute(sql).fetchall() if name not in INDEX_TABLES]
    if any(_findings(damaged, f"PRAGMA quick_check({table})") or _garbled(damaged, table) for table in tables):
        return False
    empty.execute("PRAGMA foreign_keys = OFF")
    try:
        with empty:
            for table in [*tables, "sqlite_sequence"]:
                marks = ", ".join("?" for _ in empty.execute(f"PRAGMA table_info({table})"))
                empty.execute(f"DELETE FROM {table}")
                empty.executemany(f"INSERT INTO {table} VALUES ({marks})", damaged.execute(f"SELECT * FROM {table}"))
    except (*UNREADABLE, apsw.ConstraintError):
        return False
    return True
