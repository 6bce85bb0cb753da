"""Holds text for the agent until the next event whose answer the client passes on to the model."""

import os

from consolidator.files import quickjson
from consolidator.home import paths
from consolidator.hooks.state import HookState

Recalled = tuple[str, list[str]]
"""Text, and the paths of the notes that it shows."""


def defer(state: HookState, session: str, items: list[Recalled]) -> None:
    if items:
        lines = "".join(f"{quickjson.dumps(item)}\n" for item in items)
        state.write(state.session_file(paths.WAITING, session), lines.encode(), append=True)


def collect(state: HookState, session: str) -> list[Recalled]:
    """Takes all that waits. The file is renamed first, so that of hooks that run at once only one gets it."""
    path = state.session_file(paths.WAITING, session)
    taken = f"{path}.{os.getpid()}"
    try:
        os.rename(path, taken)
    except OSError:  # nothing waits, or the disk is full
        return []
    with open(taken, "rb") as file:
        lines = file.read().decode().splitlines()
    os.unlink(taken)
    items = []
    for line in dict.fromkeys(lines):
        try:
            text, notes = quickjson.loads(line)
        except ValueError:  # a full disk cut it short
            continue
        items.append((text, notes))
    return items
