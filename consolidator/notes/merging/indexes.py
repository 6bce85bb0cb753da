"""Merges two versions of a `MEMORY.md` or `OLD-MEMORY.md`, in which a line is known by the entry that it lists."""

from pathlib import Path

from consolidator.notes.memory_index import RETIRED_INDEX, listed
from consolidator.notes.merging.three_way import Merger


class IndexMerger(Merger):
    """For one index file."""

    def __init__(self, index: Path, rules: tuple[str, ...]) -> None:
        """A line that ends in one of the entries' `rules` only repeats it, and is not the user's writing."""
        self._index = index
        self._endings = tuple(f" — {rule}" for rule in rules)

    def name_of(self, text: str) -> str:
        entries = listed(text, self._index)
        return str(min(entries)) if len(entries) == 1 else ""

    def settle(self, base: str, ours: str, theirs: str) -> str | None:
        is_retired_twice = self._index.name == RETIRED_INDEX and not base
        if is_retired_twice or ours.endswith(self._endings):
            return theirs
        return ours if theirs.endswith(self._endings) else None
