"""Saves the lines that another program appends to a file at the moment when we replace it."""

import os
from pathlib import Path

from consolidator.files.disk import replace, sync_folder


def replace_if_unchanged(source: Path, target: Path, seen: bytes) -> bool:
    """Puts `source` in the place of `target`, unless that is no longer what was `seen` with more at its end.

    A writer that has opened the old file goes on writing to that, so we keep it open too, and carry its end over.
    """
    with open(target, "rb", buffering=0) as old:
        current = old.read()
        if not current.startswith(seen):
            return False
        if os.name == "nt":  # which replaces no file that anybody has open
            old.close()
        replace(source, target)
        _append(target, current.removeprefix(seen))
        if not old.closed:
            _append(target, old.read())
            sync_folder(target.parent)  # also gives such a writer the time to finish
            _append(target, old.read())
    return True


def _append(path: Path, data: bytes) -> None:
    if data:
        with open(path, "ab", buffering=0) as file:
            file.write(data)
            os.fsync(file.fileno())
