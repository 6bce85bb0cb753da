"""Whether two sentences are likely to be one rule in other words, where `stance.relation` is not sure of it."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from consolidator.language.lexicon import any_of, pairs, pattern, says
from consolidator.language.phrase_search import FLAGS, PhraseSearch
from consolidator.language.stance import Stance, relation, stance_of
from consolidator.text.patterns import lazy
from consolidator.text.prose import has_cjk

_CLAUSE_BREAK = lazy(f"{any_of('between_clauses')}|{any_of('joins_two_rules')}|[、。]", re.IGNORECASE)
_LEAST_SHARED_TERMS = 2
_LEAST_OF_THE_SHORTER = 0.8
_LEAST_OF_THE_LONGER = 0.3


@cache
def _table(name: str, is_ascii: bool) -> list[tuple[str, re.Pattern[str]]]:
    """For ASCII text, without the wordings in CJK characters."""
    return [(rule, re.compile(source, FLAGS)) for rule, source in pairs(name) if not (is_ascii and has_cjk(source))]


@cache
def _any_in(name: str) -> PhraseSearch:
    return PhraseSearch([source for _, source in pairs(name)])


@lru_cache(maxsize=4096)
def usual_rules_in(sentence: str) -> frozenset[str]:
    """The names of the well-known rules that a sentence gives. Its opposite gives none."""
    found = set()
    for clause in _CLAUSE_BREAK.split(pattern("do_not_forget").sub("", pattern("leading_no").sub("", sentence))):
        for table, is_ban in (("usual_requests", False), ("usual_bans", True)):
            if not _any_in(table).finds(clause):
                continue
            for rule, wording in _table(table, clause.isascii()):
                if (match := wording.search(clause)) and _is_meant(clause, match, is_ban):
                    found.add(rule)
    return frozenset(found)


def _is_meant(clause: str, match: re.Match[str], is_ban: bool) -> bool:
    """Japanese negates what comes before, and English what follows."""
    around = clause[match.start() :] if has_cjk(clause) else clause[: match.start()]
    is_negated = says("negation", around) or says("rules_out_next_act", around)
    return is_negated == is_ban and not says("turns_a_rule_around", around)


def share_a_usual_rule(first: str, second: str) -> bool:
    return bool(usual_rules_in(first) & usual_rules_in(second)) and relation(first, second) != "opposite"


def are_alike(first: str, second: str, rarity: Callable[[str], float]) -> bool:
    """Whether one says little that the other does not, counting each term by its rarity, and they do not disagree."""
    one, other = stance_of(first), stance_of(second)
    shared = one.terms & other.terms
    if len(shared) < _LEAST_SHARED_TERMS:
        return False
    shorter, longer = sorted([sum(map(rarity, sorted(stance.terms))) for stance in (one, other)])
    in_common = sum(map(rarity, sorted(shared)))
    if in_common < _LEAST_OF_THE_SHORTER * shorter or in_common < _LEAST_OF_THE_LONGER * longer:
        return False
    if _disagree(one, other) or relation(first, second) == "opposite":
        return False
    return says("turns_a_rule_around", first) == says("turns_a_rule_around", second)


def _disagree(one: Stance, other: Stance) -> bool:
    if one.wanted & other.unwanted or other.wanted & one.unwanted:
        return True
    if len(one.sides) == len(other.sides) == 2 and one.sides[0] & other.sides[1] and one.sides[1] & other.sides[0]:
        return True
    # `Run the tests first` and `run the linter first` put one thing in the place of another.
    return len(one.terms - other.terms) == len(other.terms - one.terms) == 1
