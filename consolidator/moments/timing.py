"""When one entry is due: what it states, what its triggers are, or else what its words imply."""

from typing import NamedTuple

from consolidator.model import Note
from consolidator.moments import table
from consolidator.moments.inference import infer, is_path, moments_of_trigger


class Timing(NamedTuple):
    """The moments, commands and paths that bring an entry up."""

    whole: list[str]
    """It is due whenever one of these moments comes."""
    narrowed: list[str]
    """Of these, only what the triggers name."""
    triggers: list[str]
    early: list[str]
    """The narrowed moments whose act a trigger names, and which are therefore announced like the whole moment."""

    @property
    def moments(self) -> list[str]:
        return list(dict.fromkeys(self.whole + self.narrowed))

    def in_words(self) -> str:
        parts = [table.meaning(moment) for moment in self.whole]
        if self.triggers:
            parts.append("before " + ", ".join(f"`{trigger}`" for trigger in self.triggers))
        return "; ".join(parts)


def timing_of(entry: Note) -> Timing:
    if not (entry.when or entry.triggers):
        inferred = infer(entry.reminder or entry.description, tuple(entry.keywords))
        whole, triggers = list(inferred.moments), list(inferred.triggers)
        return Timing(whole, [] if whole else _moments_of(triggers), triggers, [])
    triggered = _moments_of(entry.triggers)
    early = [moment for moment in triggered if moment in table.acts()]
    if not entry.when:
        return Timing([], triggered, entry.triggers, early)
    kinds = {"edit" if is_path(trigger) else "command" for trigger in entry.triggers}
    narrowed = [moment for moment in entry.when if moment in {*triggered, *table.general(triggered), *kinds}]
    if entry.triggers and not narrowed:
        narrowed = [moment for moment in entry.when if moment != table.ALWAYS]
    return Timing([moment for moment in entry.when if moment not in narrowed], narrowed, entry.triggers, early)


def _moments_of(triggers: list[str]) -> list[str]:
    return list(dict.fromkeys(moment for trigger in triggers for moment in moments_of_trigger(trigger)))
