"""What a rule asks for and what it forbids, to tell whether two rules are the same, opposed or unrelated.

It errs towards `unrelated`: two entries for one rule cost little, while a wrong merge loses a rule.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal

from consolidator.language.lexicon import any_of, pairs, pattern, phrases, says, technologies
from consolidator.language.stems import is_unspaced, stem
from consolidator.language.wordlists import words
from consolidator.text.patterns import HAN, HANGUL, KATAKANA, lazy
from consolidator.text.prose import fold

Relation = Literal["same", "opposite", "unrelated"]

_TERM = lazy(
    rf"-{{0,2}}[a-z0-9\u00c0-\u052f_][a-z0-9\u00c0-\u052f_'+#]*(?:[./-][a-z0-9_]+)*|[{KATAKANA}]{{2,}}|[{HAN}]+|[{HANGUL}]+"
)
_CLAUSE_BREAK = lazy(
    r"[,;:、。!?]{1,20}(?=\s|$|[^\x00-\x7f])|[、。，；]|\.(?:\s|$)| [—–-] "
    f"|{any_of('joins_two_rules')}"
)
_LEADING_NO = lazy(any_of("leading_no"))
_DO_NOT_FORGET = lazy(any_of("do_not_forget"))
_RULED_OUT_AFTER = lazy(any_of("rules_out_what_follows"))
_RULED_OUT_BEFORE = lazy(any_of("rules_out_what_precedes"))
_ORDER = lazy(any_of("order"))
_SYNONYMS = dict(pairs("synonyms"))
# Japanese has no spaces, so these are cut out of the text around them.
_LOANWORDS = lazy("|".join(word for word in _SYNONYMS if len(word) > 1 and is_unspaced(word)))


@dataclass(frozen=True)
class Stance:
    """The terms of a rule, sorted by whether it asks for them or forbids them."""

    wanted: frozenset[str]
    forbidden: tuple[frozenset[str], ...]
    """The terms of each clause that rules something out."""
    terms: frozenset[str]
    sets_a_limit: bool
    clauses: tuple[frozenset[str], ...]
    sides: tuple[frozenset[str], ...]
    """The terms on either side of `before`, `into` and the like."""

    @cached_property
    def unwanted(self) -> frozenset[str]:
        return frozenset().union(*self.forbidden) - self.wanted

    @cached_property
    def bans(self) -> list[tuple[frozenset[str], frozenset[str]]]:
        """Each clause that rules something out, with those of its terms that the rule does not also ask for."""
        return [(clause, core) for clause in self.forbidden if (core := clause - self.wanted)]

    @cached_property
    def names_a_tool(self) -> bool:
        return not self.terms.isdisjoint(_tools())

    @cached_property
    def choices(self) -> list[frozenset[str]]:
        """The groups of rivals, such as tabs and spaces, of which it names one."""
        return [group for group in _rivals() if group & self.terms]

    @cached_property
    def likenesses(self) -> frozenset[Hashable]:
        """Two rules share one of these if they are the same, or differ in one choice. Most pairs share none."""
        found: set[Hashable] = {*self.choices, *(self.unwanted & _tools()), self.terms - _idle_terms()}
        found.update(core for clause in self.clauses if (core := clause - _idle_terms()))
        if len(self.sides) == 2:
            found.add(self.sides)
        if self.sets_a_limit:
            found.add(("limit", frozenset(term for term in self.terms if not term[0].isdigit())))
        return frozenset(found)


def as_term(word: str) -> str:
    """The form in which a word is compared: the stem of its usual synonym."""
    return stem(_SYNONYMS.get(word, word).removesuffix("'s"))


@cache
def _tools() -> frozenset[str]:
    return frozenset(map(as_term, technologies().programs.keys() - words("also_programs")))


@cache
def _rivals() -> list[frozenset[str]]:
    return [frozenset(map(as_term, line.split())) for line in phrases("rivals")]


@cache
def _idle_terms() -> frozenset[str]:
    return terms_in(" ".join(words("adds_nothing")))


def _respelled(text: str, table: str) -> str:
    for spelling, replacement in _replacements(table):
        text = spelling.sub(replacement, text)
    return text


@cache
def _replacements(table: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(source), replacement) for source, replacement in pairs(table)]


@lru_cache(maxsize=64)  # a rule's clauses and sides are mostly the same text
def terms_in(text: str) -> frozenset[str]:
    text = _respelled(fold(text).replace("’", "'"), "compound_terms")
    found = _TERM.findall(text if text.isascii() else _LOANWORDS.sub(r" \g<0> ", text))
    kept, ignored = words("meaningful_in_rules"), words("function_words", "filler_words")
    return frozenset(as_term(word) for word in found if word in kept or word not in ignored)


@lru_cache(maxsize=32768)
def stance_of(rule: str) -> Stance:
    text = _LEADING_NO.sub("", fold(rule[:600]).replace("’", "'"))
    if not pattern("none_of").match(text):
        text = pattern("objection").sub("", text)
    text = _DO_NOT_FORGET.sub(" ", pattern("rationale").sub("", text))
    text = _respelled(text, "preference_as_choice")
    wanted: set[str] = set()
    forbidden: list[frozenset[str]] = []
    for clause in _CLAUSE_BREAK.split(text):
        *ruled_out, rest = _RULED_OUT_BEFORE.split(clause)
        rest, *after = _RULED_OUT_AFTER.split(rest)
        if says("negation", rest):
            ruled_out.append(rest)
        else:
            wanted |= terms_in(rest)
        for part in (*ruled_out, *after):
            if part_terms := terms_in(part):
                forbidden.append(part_terms)
    terms = frozenset(wanted).union(*forbidden)
    clauses = tuple(map(terms_in, _CLAUSE_BREAK.split(text)))
    sides = tuple(map(terms_in, _ORDER.split(text, 1)))
    return Stance(frozenset(wanted), tuple(forbidden), terms, says("limit", text), clauses, sides)


@lru_cache(maxsize=8192)  # the gate asks twice about a new rule and each entry
def relation(first: str, second: str) -> Relation:
    one, other = stance_of(first), stance_of(second)
    if not one.terms or not other.terms:
        return "same" if fold(first).strip(".。") == fold(second).strip(".。") else "unrelated"
    if one.terms.isdisjoint(other.terms) and not (one.names_a_tool and other.names_a_tool):
        return "unrelated"
    if (one.bans and _forbids(one, other)) or (other.bans and _forbids(other, one)):
        return "opposite"
    if one.likenesses.isdisjoint(other.likenesses):
        return "unrelated"
    if _differ_in_one_choice(one, other):
        return "opposite"
    if one.wanted & other.unwanted or other.wanted & one.unwanted:
        return "unrelated"
    return "same" if _same_choice(one, other) or _same_terms(one, other) else "unrelated"


def _forbids(one: Stance, other: Stance) -> bool:
    """Whether `one` rules out just what `other` asks for."""
    for clause, core in one.bans:
        if core <= other.wanted and len(clause - other.wanted) <= (len(clause) - 1) // 3:
            rest = other.wanted - one.terms
            if len(rest) <= len(clause) - 1 or (len(rest) <= 2 and any(core & group for group in _rivals())):
                return True
    return False


def _differ_in_one_choice(one: Stance, other: Stance) -> bool:
    """`Indent with tabs` against `Indent with spaces`; `within 50 characters` against `within 72`."""
    mine, theirs = one.wanted - other.wanted, other.wanted - one.wanted
    shared = one.wanted & other.wanted
    for group in one.choices:
        if mine & group and theirs & group and not shared & group:
            extra = (mine - group, theirs - group)
            return not all(extra) and max(map(len, extra)) <= max(2, len(shared))
    mine, theirs = one.terms - other.terms, other.terms - one.terms
    only_numbers = all(term[0].isdigit() for term in mine | theirs)
    return bool(mine and theirs and only_numbers and one.sets_a_limit and other.sets_a_limit)


def _same_choice(one: Stance, other: Stance) -> bool:
    """`pnpm, not npm` is one rule, however the rest is worded."""
    if one.wanted & other.wanted & _tools() and one.unwanted & other.unwanted & _tools():
        return True
    small, large = sorted((one, other), key=lambda stance: len(stance.terms))
    chooses = any(len(large.terms & group) > 1 and small.terms <= group for group in small.choices)
    return chooses and small.terms <= large.terms


def _same_terms(one: Stance, other: Stance) -> bool:
    if len(one.sides) == len(other.sides) == 2 and one.sides[0] & other.sides[1] and one.sides[1] & other.sides[0]:
        return one.sides == other.sides
    small, large = sorted((one, other), key=lambda stance: len(stance.terms))
    if small.terms == large.terms:
        return True
    # `Never push to main, open a PR` repeats `Never push to main`; `Never force push to main` does not.
    idle = _idle_terms()
    core = small.terms - idle
    return len(small.terms) > 1 and bool(core) and any(terms - idle == core for terms in (large.terms, *large.clauses))
