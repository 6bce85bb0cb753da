"""Which calls `--hold` stops for an entry. It is worked out when the check is switched on, not in the hook."""

from consolidator.model import Note
from consolidator.moments import table
from consolidator.moments.timing import timing_of


def held_at(entry: Note) -> tuple[list[str], list[str]]:
    """Those of its moments that a command or an edit can be, and its triggers."""
    timing = timing_of(entry)
    are_calls = {"edit", *table.column("runs"), *table.column("edits"), *table.column("includes")}
    return [moment for moment in timing.whole if moment in are_calls], timing.triggers
