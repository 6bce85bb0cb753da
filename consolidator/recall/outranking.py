"""Project entries outrank team rules, which outrank user entries.

A rule that opposes a higher one is not served. One that repeats it is, unless both would be shown together: its own
keywords and moments may bring it up where the higher one's do not.
"""

from collections.abc import Iterable

from consolidator.language.stance import relation


def opposes(reminder: str, higher: Iterable[str]) -> bool:
    return any(relation(reminder, other) == "opposite" for other in higher)


def repeats(reminder: str, shown: Iterable[str]) -> bool:
    return any(reminder == other or relation(reminder, other) == "same" for other in shown)
