"""Finds Cursor's histories. A chat may be in a database and in a transcript, and only the database has its results."""

import os
from contextlib import suppress
from pathlib import Path

from consolidator.clients.cursor import editor_database
from consolidator.home.config import Home


def editor_databases(home: Home) -> list[Path]:
    """Where Linux, macOS and Windows keep an application's data."""
    places = (
        home.folder("XDG_CONFIG_HOME", ".config"),
        home.user / "Library" / "Application Support",
        home.folder("APPDATA", "AppData/Roaming"),
    )
    files = (place / "Cursor" / "User" / "globalStorage" / "state.vscdb" for place in places)
    return [file for file in files if os.path.isfile(file)]


def cli_databases(home: Home) -> list[Path]:
    """One for each chat, in a folder named by its id."""
    places = {home.folder("CURSOR_CONFIG_DIR", ".cursor"), home.folder("XDG_CONFIG_HOME", ".config") / "cursor"}
    return sorted(file for place in places for file in place.glob("chats/*/*/store.db"))


def transcripts_in_no_database(home: Home) -> list[Path]:
    """Each is a folder named by its chat's id, or in older versions a file."""
    transcripts = sorted(home.folder("CURSOR_DATA_DIR", ".cursor").glob("projects/*/agent-transcripts/*"))
    if not transcripts:
        return []
    stored = {file.parent.name for file in cli_databases(home)}
    for file in editor_databases(home):
        with suppress(OSError):  # the import reports it
            stored.update(editor_database.chat_ids(file))
    return [path for path in transcripts if path.name.removesuffix(".jsonl") not in stored]
