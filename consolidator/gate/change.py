"""What the gate hands to the landing, for one file."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Change:
    """What a landing does to one file. None stands for a file that does not exist."""

    path: Path
    before: bytes | None
    """The content that the change was planned on. For a move, that of `moved_from`."""
    after: bytes | None
    moved_from: Path | None = None
