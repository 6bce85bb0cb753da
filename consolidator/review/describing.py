"""What the user needs to know of an entry to rule on it."""

from consolidator.model import Note
from consolidator.moments.table import TOPIC
from consolidator.moments.timing import timing_of


def session_count(entry: Note) -> int:
    """In how many sessions the rule was given."""
    return len({said.session for said in entry.evidence if said.session})


def moment_of(entry: Note) -> str:
    """When the agent is reminded of it, in words."""
    timing = timing_of(entry)
    moments = [] if timing.whole == [TOPIC] and entry.keywords else [timing.in_words()]
    if entry.keywords:
        moments.append("when a prompt mentions " + ", ".join(entry.keywords))
    return "; ".join(moments)
