"""Copies real transcripts under new ids and dates, so that a few dozen can stand for a year of sessions."""

import hashlib
import re
import uuid
from datetime import datetime
from pathlib import Path

_CHANGING = re.compile(
    r'([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b(?:toolu|call|msg|req)_\w{12,}|"timestamp": ?"\d[^"]+")'
)
_ID_CHARACTERS = (b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" * 5)[:256]


class Original:
    """One transcript, cut where its ids and times stand."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._parts = _CHANGING.split(path.read_text("utf-8"))
        changing = set(self._parts[1::2])
        self._times = {part: datetime.fromisoformat(part.split('"')[3]) for part in changing if part[0] == '"'}
        self._ids = changing - self._times.keys()

    def write_copy(self, folder: Path, number: int, start: datetime) -> None:
        shift = start - min(self._times.values(), default=start)
        new = {old: _new_id(old, number) for old in self._ids}
        for old, time in self._times.items():
            new[old] = f'"timestamp":"{(time + shift).isoformat(timespec="milliseconds").replace("+00:00", "Z")}"'
        parts = self._parts.copy()
        parts[1::2] = [new[old] for old in parts[1::2]]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number:05}-{self.name}").write_text("".join(parts), "utf-8")


def _new_id(old: str, number: int) -> str:
    """As long and as random as the old one, so that it takes as much room."""
    noise = hashlib.shake_128(f"{number} {old}".encode())
    prefix, underscore, rest = old.partition("_")
    if underscore:
        return f"{prefix}_{noise.digest(len(rest)).translate(_ID_CHARACTERS).decode()}"
    return str(uuid.UUID(bytes=noise.digest(16)))
