"""An inverted index of rules, so that each is compared with a few others and not with all."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import islice
from typing import Generic, TypeVar

from consolidator.language.paraphrase import usual_rules_in
from consolidator.language.stance import Relation, relation, stance_of
from consolidator.text.prose import fold

Key = TypeVar("Key", bound=Hashable)

# A term that more rules share tells little. A rule's rarer terms, or all of its terms together, still find it.
_LATEST_FOR_A_TERM = 50


class RuleIndex(Generic[Key]):
    """Finds the keys whose rules may be the same as a rule, like it or opposed to it."""

    def __init__(self) -> None:
        self._keys: dict[Hashable, dict[Key, None]] = defaultdict(dict)
        self._tokens: dict[Key, set[Hashable]] = {}
        self._rules: dict[Key, list[str]] = {}

    def add(self, key: Key, rules: Iterable[str]) -> None:
        self.remove(key)
        self._rules[key] = list(dict.fromkeys(rules))
        self._tokens[key] = {token for rule in self._rules[key] for token in _tokens_of(rule)}
        for rule in self._rules[key]:
            stance = stance_of(rule)
            self._tokens[key].update(("like", likeness) for likeness in stance.likenesses)
            self._tokens[key].update(("bans", self._rarest(core)) for _, core in stance.bans)
        for token in self._tokens[key]:
            self._keys[token][key] = None

    def remove(self, key: Key) -> None:
        self._rules.pop(key, None)
        for token in self._tokens.pop(key, ()):
            del self._keys[token][key]

    def near(self, rule: str) -> set[Key]:
        found: set[Key] = set()
        for token in _tokens_of(rule):
            found.update(islice(reversed(self._keys[token]), _LATEST_FOR_A_TERM))
        return found

    def related(self, rule: str, wanted: Relation) -> set[Key]:
        """Those of the near keys that have a rule that is the `same` as this one, or its `opposite`."""
        stance = stance_of(rule)
        # `relation` finds nothing unless two rules share a likeness, or one asks for all of what the other bans.
        tokens: list[Hashable] = [("like", likeness) for likeness in stance.likenesses]
        if wanted == "opposite":
            tokens += [("bans", term) for term in stance.wanted]
            tokens += [self._rarest(core) for _, core in stance.bans]
        possible = {key for token in tokens for key in self._keys.get(token, ())}
        keys = possible & self.near(rule) if possible else possible
        return {key for key in keys for other in self._rules[key] if relation(rule, other) == wanted}

    def _rarest(self, terms: frozenset[str]) -> str:
        return min(terms, key=lambda term: len(self._keys.get(term, ())))


def _tokens_of(rule: str) -> list[Hashable]:
    stance = stance_of(rule)
    tokens: list[Hashable] = [*stance.terms, stance.terms or fold(rule).strip(".。")]
    tokens += [("usual", name) for name in usual_rules_in(rule)]
    return tokens + [("rivals", group) for group in stance.choices]
