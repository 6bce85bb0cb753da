"""Each time that the user had to give a correction again."""

from collections import Counter
from typing import Literal, NamedTuple

from consolidator.model import Note
from consolidator.upkeep.effect import EntryEffect


class Repeat(NamedTuple):
    """A correction that was given again."""

    kind: Literal["early", "missed", "ignored"]
    """Before the entry was active; with no reminder in that session; or after one."""
    day: str
    session: str


def repeats_of(entry: Note, outcome: EntryEffect) -> list[Repeat]:
    found = [Repeat("missed", relapse.time[:10], relapse.session) for relapse in outcome.missed]
    found += [Repeat("ignored", relapse.time[:10], relapse.session) for relapse in outcome.ignored]
    # The entry quotes those too. Its other quotes are early repeats, except the oldest: the original correction.
    counted = Counter(repeat.session for repeat in found)
    early = []
    for cited in sorted(entry.evidence, key=lambda cited: cited.date, reverse=True):
        if counted[cited.session]:
            counted[cited.session] -= 1
        elif cited.session:
            early.append(Repeat("early", cited.date, cited.session))
    return found + early[:-1]
