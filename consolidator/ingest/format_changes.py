"""Notices that a client has changed its format, so that its sessions or its prompts no longer arrive.

It looks only at a client's latest sessions, so one odd file raises no alarm, and an alarm ends with the first good one.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from consolidator.clients import all_clients
from consolidator.clients.base import Client
from consolidator.home.config import Home
from consolidator.ingest.reading import Cursor
from consolidator.ingest.sources import Source
from consolidator.privacy.clip import redact_field
from consolidator.store.db.database import Connection
from consolidator.store.ledger.arrivals import prompts_have_stopped
from consolidator.store.ledger.cursors import Cursors

_LOST_FILES = 3
_SESSIONS_WITHOUT_PROMPTS = 5
_QUIET_SECONDS = 24 * 60 * 60
_SIDE_FILE_SECONDS = 60 * 60
_NO_TRANSCRIPTS = (".md", ".txt", ".log", ".lock", ".tmp", ".meta.json")
_ADVICE = "It may have changed its format. Upgrade consolidator, or report this if you have the latest version."


def format_changes(home: Home, db: Connection, sources: list[Source], now: float) -> Iterator[tuple[str, str]]:
    """The name of each such client, with a message. `sources` are all that `find_sources` finds with no paths."""
    cursors = Cursors(db)
    for client in all_clients():
        if example := _lost_database(client, home, cursors) or _lost_transcript(client, home, cursors, sources, now):
            what = f"The latest sessions of {client.title} cannot be read, as in {redact_field(example)}."
            yield client.name, f"{what} {_ADVICE}"
        elif prompts_have_stopped(db, client.name, _SESSIONS_WITHOUT_PROMPTS):
            what = f"The last {_SESSIONS_WITHOUT_PROMPTS} sessions of {client.title} have replies and no prompts"
            yield client.name, f"{what}, so no rule is learned from them. {_ADVICE}"


def _lost_database(client: Client, home: Home, cursors: Cursors) -> str:
    """The one that was changed last, if no reader knows its tables or understood its latest sessions."""
    with suppress(OSError):
        if files := [file.resolve() for file in client.transcript_files(home) if file.stat().st_size]:
            latest = max(files, key=os.path.getmtime)
            return str(latest) if _was_understood(cursors, latest) is False else ""
    return ""


def _lost_transcript(client: Client, home: Home, cursors: Cursors, sources: list[Source], now: float) -> str:
    """One of the files that gave nothing, if several are newer than the last transcript that was understood."""
    folders = tuple(f"{folder.resolve()}{os.sep}" for folder in client.transcript_folders(home))
    own = [source for source in sources if source.name.startswith(folders)]
    lost, last_understood = [], 0.0
    for source in sorted(own, key=lambda source: source.modified, reverse=True):
        was_understood = _was_understood(cursors, source.path)
        if was_understood:
            last_understood = source.modified
            break
        if was_understood is False and not source.name.endswith(_NO_TRANSCRIPTS):
            lost.append(source.name)
    if now - last_understood > _QUIET_SECONDS:  # spares a client in daily use a second walk
        lost += _of_other_kinds(client, folders, last_understood + _SIDE_FILE_SECONDS)
    return lost[0] if len(lost) >= _LOST_FILES else ""


def _was_understood(cursors: Cursors, file: Path) -> bool | None:
    """None if the file does not tell: it has not been read yet, or nothing was said in it."""
    stamp, format_name, stored = cursors.of(file)
    if not format_name:
        return False if stamp else None
    state = msgspec.json.decode(stored, type=Cursor).state
    if state.get("has_skipped") and not state.get("has_conversation"):
        return False
    is_excluded = not state
    return True if is_excluded or state.get("has_turns") else None


def _of_other_kinds(client: Client, folders: tuple[str, ...], since: float) -> Iterator[str]:
    """Files changed after `since` whose names end in a way that keeps them from being read at all."""
    known = client.transcript_suffixes + client.transcript_side_files + _NO_TRANSCRIPTS
    for top in folders:
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if not name.startswith(".") and name not in ("memory", "tool-results")]
            inner[:] = [name for name in inner if not name.endswith(client.transcript_side_files)]
            for name in names:
                if not name.startswith(".") and not name.endswith(known):
                    with suppress(OSError):
                        if os.path.getmtime(path := os.path.join(folder, name)) > since:
                            yield path
