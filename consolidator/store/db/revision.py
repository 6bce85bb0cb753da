"""A token that changes whenever the notes, the facts or the stale flags do. A hook reads it, so this imports little."""

import apsw

from consolidator.store.db.schema import VERSION

_HAS_FACTS = "EXISTS (SELECT 1 FROM facts WHERE session = ? AND kind = 'session')"


def renew(db: apsw.Connection) -> None:
    db.execute("UPDATE revision SET token = random()")


def revision_for(db: apsw.Connection, session: str) -> int | None:
    """None if the store knows that session, whose brief is then not the one that any new session would get."""
    token: int | None = db.execute(f"SELECT token FROM revision WHERE NOT {_HAS_FACTS}", (session,)).get
    return token


def read_revision(database: str, session: str) -> int | None:
    """The same from the file. None too if that cannot be read at once, or is of another version."""
    try:
        db = apsw.Connection(database, flags=apsw.SQLITE_OPEN_READWRITE)
    except apsw.Error:
        return None
    try:
        return revision_for(db, session) if db.execute("PRAGMA user_version").get == VERSION else None
    except apsw.Error:
        return None
    finally:
        db.close()
