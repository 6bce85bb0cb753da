"""Text for the agent that waits, because the client passes on the answers to only some events."""

import os

from consolidator.hooks.place import Place
from consolidator.text import quickjson

Recalled = tuple[str, list[str]]
"""Text, and the paths of the notes that it shows."""


def put_by(place: Place, session: str, items: list[Recalled]) -> None:
    if items:
        lines = "".join(f"{quickjson.dumps(item)}\n" for item in items)
        place.write(place.session_file("waiting", session), lines.encode(), append=True)


def collect(place: Place, session: str) -> list[Recalled]:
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
