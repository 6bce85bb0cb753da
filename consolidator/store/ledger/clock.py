"""Keeps a clock that has jumped ahead from pruning what is not old."""

from datetime import datetime, timedelta
from pathlib import Path

from consolidator.files.text import read_text, replace_text

_LONGEST_STEP = timedelta(days=7)
PROBATION = timedelta(days=3)


def trusted_time(file: Path, now: datetime, save: bool) -> datetime:
    """`now`, unless it lies far beyond the last run. Such a reading is believed once the clock has gone on from it."""
    try:
        trusted, doubted = (datetime.fromisoformat(line).astimezone() for line in (read_text(file) or "").split())
    except ValueError:
        trusted = doubted = now
    if doubted > trusted and now - doubted >= PROBATION:
        trusted = doubted
    if now - trusted <= _LONGEST_STEP:
        trusted = doubted = now
    elif doubted == trusted or now < doubted:
        doubted = now
    if save:
        replace_text(file, f"{trusted.isoformat()}\n{doubted.isoformat()}\n")
    return trusted
