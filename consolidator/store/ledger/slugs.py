"""Gives projects other slugs in the tables that the index does not make again."""

from consolidator.store.db.database import Connection
from consolidator.store.folders import Folders
from consolidator.store.landing.generated import GeneratedNotes

_TABLES = ("sessions", "facts", "sightings", "refusals")
_SURVEYED = ("belongings", "surveys", "flags")


def change_slugs(db: Connection, folders: Folders, slugs: dict[str, str]) -> None:
    """All at once, so that two projects can swap their slugs. Call it in the landing that moves their notes."""
    steps = [(old, f"{old}?") for old in slugs] + [(f"{old}?", new) for old, new in slugs.items()]
    for old, new in steps:
        for table in _TABLES:
            db.execute(f"UPDATE {table} SET scope = ? WHERE scope = ?", (new, old))
        for table in _SURVEYED:  # the next run surveys the project again
            db.execute(f"DELETE FROM {table} WHERE scope = ?", (old,))
        GeneratedNotes(db, folders).move_scope(old, new)
