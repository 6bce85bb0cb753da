"""Foresees whether one of our commands would switch a check on or off, so that an agent can be kept from it."""

from itertools import pairwise

from consolidator.enforcement.lines import stated_checks
from consolidator.errors import UserError
from consolidator.files.text import decode
from consolidator.model import Note
from consolidator.review.concerns import Ineffective
from consolidator.review.queue import review_queue
from consolidator.search.by_name import note_called
from consolidator.store.store import Store

_NAMING_OPTIONS = ("--accept", "--reject", "--edit", "--replace")


def would_switch_checks(store: Store, command: str, arguments: list[str], cwd: str) -> bool:
    """Also true for a move of an entry with checks, which changes where they hold."""
    if command == "undo":
        landed = store.undo_log.last_undoable()
        versions = [data for change in landed.changes for data in (change.before, change.after)] if landed else []
        return any(stated_checks(decode(data or b"")) for data in versions)
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    if command == "promote" and not {"--user", "user"}.intersection(words):
        return False
    if command in ("review", "remember"):
        names = [name for option, name in pairwise(words) if option in _NAMING_OPTIONS]
    else:
        names = [word for word in words if not word.startswith("-")]
    entries = [entry for name in names if (entry := _note_or_none(store, name, cwd))]
    for item in review_queue(store) if command == "review" and names else ():
        if item.id in names or item.entry in entries:
            if "--accept" in words and isinstance(item, Ineffective) and item.advice.checks:
                return True
            entries.append(item.entry)
    return any(store.enforced.of(entry) or stated_checks(entry.body) for entry in entries)


def _note_or_none(store: Store, name: str, cwd: str) -> Note | None:
    try:
        return note_called(store, name, cwd)
    except UserError:
        return None
