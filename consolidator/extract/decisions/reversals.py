"""Tells when the user takes back a decision of the same session."""

from consolidator.extract.decisions.statements import has, is_open
from consolidator.extract.facts import Decision
from consolidator.language.lexicon import pattern, says
from consolidator.language.names import named_in


def taken_back(said: list[str]) -> set[str]:
    """The names that a prompt turns away from, if it says that the user has changed their mind."""
    if not any(has("changes_ones_mind", sentence) for sentence in said):
        return set()
    return {name for sentence in said if not is_open(sentence) for name in _turned_down(sentence)}


def _turned_down(text: str) -> set[str]:
    found = pattern("turns_away_from").finditer(text)
    kept = (one for one in found if not says("doubts_an_option", text[: one.start()]))
    return {name for one in kept for name in named_in(one[one.lastindex or 0])}


def chose(decision: Decision, names: set[str]) -> bool:
    """Whether it was for one of these. `NATS instead of Redis` was not for Redis."""
    if has("gives_up", decision.quote):
        return False
    named = set(named_in(decision.context or decision.title))
    return bool(names & named - _turned_down(decision.title) - _turned_down(decision.quote))


def picks_again(new: Decision, old: Decision) -> bool:
    """Whether the user took another option of the same list, and not one more."""
    is_same_list = new.context in old.alternatives and old.context in new.alternatives
    return is_same_list and new.form == old.form == "option" and has("changes_ones_mind", new.quote)
