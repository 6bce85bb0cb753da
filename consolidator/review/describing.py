"""What the user needs to know of an entry to rule on it."""

from consolidator.model import Note


def session_count(entry: Note) -> int:
    """In how many sessions the rule was given."""
    return len({said.session for said in entry.evidence if said.session})


def moment_of(entry: Note) -> str:
    """When the agent is reminded of it, in words."""
    moments = []
    if entry.triggers:
        moments.append("before " + ", ".join(f"`{trigger}`" for trigger in entry.triggers))
    if entry.keywords:
        moments.append("when a prompt mentions " + ", ".join(entry.keywords))
    return "; ".join(moments)
