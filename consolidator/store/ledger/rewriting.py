"""Changes text that the ledger already holds, in order to forget something."""

from collections.abc import Callable
from functools import lru_cache, partial

from consolidator.privacy.json_strings import change_text_or_json
from consolidator.store.db.database import Connection, column, rows
from consolidator.store.db.schema import INDEX_TABLES
from consolidator.store.ledger.packs import Packs
from consolidator.text.prose import digest

# These mirror files, and must change only in step with them.
_OF_FILES = (*INDEX_TABLES, "written", "changes", "uncommitted", "consumed")


def rewrite_ledger(db: Connection, change: Callable[[str], str]) -> tuple[int, set[str]]:
    """Applies `change` to each text of each table. Returns how many observations changed, and the sessions concerned.

    The facts stay for now, since they name the pages that have to be drawn again. Call `rewrite_facts` after that.
    """
    _define(db, change)
    Packs(db).unpack_where(lambda text: change_text_or_json(text, change) != text)
    # A hook's record of a message and the transcript's are paired by their text, which is about to change.
    db.create_scalar_function("twin_of", lambda *values: digest(str(values[0]).split()), 1)
    db.execute("""UPDATE observations SET twin = twin_of(changed(text))
                  WHERE kind IN ('prompt', 'reply') AND text != changed(text) AND twin = twin_of(text)""")
    # The tables are asked of SQLite, so that a new one cannot be missed.
    sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'"
    changed = {table: _rewrite(db, table) for table in column(db, sql) if table not in (*_OF_FILES, "facts")}
    sessions = set(column(db, "SELECT session FROM facts WHERE data != changed(data)")).union(*changed.values())
    return len(changed["observations"]), sessions - {"", None}


def rewrite_facts(db: Connection, change: Callable[[str], str]) -> None:
    """For those that extraction could not replace."""
    _define(db, change)
    _rewrite(db, "facts")


def _define(db: Connection, change: Callable[[str], str]) -> None:
    db.create_scalar_function("changed", lru_cache(maxsize=4096)(partial(change_text_or_json, change=change)), 1)


def _rewrite(db: Connection, table: str) -> list[str]:
    """Returns the session of each row that changed."""
    names = column(db, "SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", table)
    if not names:
        return []
    new = {f'"{name}"': f"""iif(typeof("{name}") = 'text', changed("{name}"), "{name}")""" for name in names}
    assignments = ", ".join(f"{name} = {value}" for name, value in new.items())
    differs = " OR ".join(f"{name} IS NOT {value}" for name, value in new.items())
    session = "session" if "session" in names else "''"
    return column(db, f"UPDATE OR REPLACE {table} SET {assignments} WHERE {differs} RETURNING {session}")


def rewrite_generated(db: Connection, change: Callable[[str, str], tuple[str, str]]) -> None:
    """`change` takes and gives the key and the text of a note as we last generated it."""
    for number, key, text in rows(db, "SELECT rowid, path, text FROM written"):
        if (new := change(key, text)) != (key, text):
            db.execute("UPDATE written SET path = ?, text = ? WHERE rowid = ?", (*new, number))


def drop_mentions(db: Connection, is_gone: Callable[[str], bool]) -> None:
    """Removes the paths of notes that are gone from the record of what hooks showed. A path repeats a note's words."""
    for number, text in rows(db, "SELECT id, text FROM observations WHERE kind = 'shown' AND text != ''"):
        kept = "\n".join(path for path in text.split("\n") if not is_gone(path))
        if kept != text:
            db.execute("UPDATE observations SET text = ? WHERE id = ?", (kept, number))
    for table, name in (("showings", "note"), ("relapses", "note"), ("skips", "item")):
        paths = column(db, f"SELECT DISTINCT {name} FROM {table} WHERE {name} LIKE '%.md'")
        db.executemany(f"DELETE FROM {table} WHERE {name} = ?", [(path,) for path in paths if is_gone(path)])


def drop_folders(db: Connection, session: str) -> None:
    """A row that was hidden as a duplicate has lost its text, but still names the folder that the agent was in."""
    db.execute("UPDATE observations SET cwd = '' WHERE session = ? AND hidden AND cwd != ''", (session,))


def sighting_fates(db: Connection, sessions: set[str]) -> list[tuple[str, str, str]]:
    """Session, time and fate of each correction in these sessions."""
    return [row for row in rows(db, "SELECT session, time, fate FROM sightings") if row[0] in sessions]


def restore_fates(db: Connection, fates: list[tuple[str, str, str]]) -> None:
    """A correction whose words were changed would look like one that was withdrawn, and another that is new."""
    for session, time, fate in fates:
        if fate == "done":
            db.execute("DELETE FROM sightings WHERE session = ? AND time = ? AND fate = 'gone'", (session, time))
            db.execute(
                "UPDATE sightings SET fate = 'done' WHERE session = ? AND time = ? AND fate = 'new'", (session, time)
            )
