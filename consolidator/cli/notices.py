"""What `run` says of the entries that became active without the user."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from consolidator.cli.output import say
from consolidator.entries import notices
from consolidator.model import Note
from consolidator.notes.entry import activation_in
from consolidator.store.store import Store
from consolidator.text.prose import count_of


def activations_json(store: Store, changed: Collection[Path]) -> list[dict[str, Any]]:
    return [
        {
            "path": entry.path,
            "reminder": entry.reminder,
            "because": activation_in(entry.body),
            "take_back": notices.take_back_command(store, entry),
        }
        for entry in _take(store, changed)
    ]


def print_activations(store: Store, changed: Collection[Path]) -> None:
    entries = _take(store, changed)
    if not store.is_dry_run:
        for line in notices.notice_lines(store, entries):
            say(line)
    elif entries:
        say(f"{count_of(len(entries), 'rule')} would have become active.")


def _take(store: Store, changed: Collection[Path]) -> list[Note]:
    """Only what reaches a terminal counts as told. Of the rest, a hook still tells."""
    if store.is_dry_run:
        return [entry for entry in notices.untold(store, or_printed=False) if entry.path in changed]
    if store.pause or os.environ.get("CONSOLIDATOR_STARTED_BY"):  # a log would keep words that may be forgotten
        return []
    is_watched = sys.stdout.isatty()
    entries = notices.untold(store, or_printed=is_watched)
    notices.mark(store, entries, "told" if is_watched else "printed")
    return entries
