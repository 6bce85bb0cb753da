"""Text for the agent that waits, because the client passes on the answers to only some events."""

import os

from consolidator.files import quickjson
from consolidator.hooks.state import HookState

Recalled = tuple[str, list[str]]
"""Text, and the paths of the notes that it shows."""


def defer(place: HookState, session: str, items: list[Recalled]) -> None:
    if items:
        lines = "".join(f"{quickjson.dumps(item)}\n" for item in items)
        place.write(place.session_file("waiting", session), lines.encode(), append=True)


def collect(place: HookState, session: str) -> list[Recalled]:
    """Of hooks that run at once, one gets it all."""
    path = place.session_file("waiting", session)
    mine = f"{path}.{os.getpid()}"
    try:
        os.rename(path, mine)
    except FileNotFoundError:
        return []
    with open(mine, "rb") as file:
        lines = file.read().decode().splitlines()
    os.unlink(mine)
    return [(text, notes) for text, notes in map(quickjson.loads, dict.fromkeys(lines))]
