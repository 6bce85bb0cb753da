"""Judges, with no model, whether a statement of a rule file covers a reminder."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from consolidator.instructions.statements import Statement
from consolidator.language.lexicon import any_of, pattern, says
from consolidator.language.stance import relation, stance_of, terms_in
from consolidator.language.wordlists import words
from consolidator.text.patterns import CJK, lazy
from consolidator.text.prose import flatten, fold, sentences, shorten

_TOKEN = lazy(
    rf"[{CJK}]|(?<![\w-])--?[A-Za-z][\w-]*|[^\W{CJK}]+(?:[./][^\W{CJK}]+)*[+#]*|[<>=!]=|[<>=%≤≥^~$]|(?<!\S)/(?!\w)",
    re.UNICODE,
)
_LABEL = lazy(rf"^\W*{any_of('rule_labels')}(?: \d+)?\W*[:：]", re.IGNORECASE)
_HEADING_LABEL = lazy(r"\*\*[\w -]{2,20}(?::\*\*|\*\*:)|【[^】]{1,8}】")
_SHORT_OPTION = lazy(r"((?<![\w-])-[A-Za-z]{1,2}\b)")
_NEGATIVE = lazy(any_of("negative_imperative"))
_NEGATIVE_ENDING = lazy(rf"{any_of('negative_imperative_endings')}(?=[。.!！\s]*$)")
_IMPERATIVE_ENDING = lazy(rf"{any_of('imperative_endings')}(?=[。.!！\s]*$)")
_MUST = lazy(rf"^\W*{any_of('must')}")
_CONTRAST = lazy(any_of("opens_a_contrast"), re.IGNORECASE)
_THE_WORD_RULE = lazy(any_of("the_word_rule"), re.IGNORECASE)
_NOT = "not"
"""The token that stands for every way of forbidding, in any language."""


@dataclass(frozen=True)
class Match:
    """How far a rule file covers a reminder, and with which words."""

    verdict: Literal["full", "partial", "none"]
    quote: str = ""
    angle: str = ""
    """What the entry has that the statement lacks."""


@lru_cache(maxsize=16384)
def _tokens(sentence: str) -> tuple[str, ...]:
    """The words of a rule, less what changes nothing: case, punctuation, articles, politeness and its reason."""
    heading = _HEADING_LABEL.match(sentence)
    is_neutral = heading and not any(
        says(name, heading[0].strip("*:【】 ")) for name in ("withdrawn", "narrowing", "condition", "negation")
    )
    text = re.sub(
        r"(?<!\w)_+|_+(?!\w)", "", _LABEL.sub("", sentence[heading.end() :] if heading and is_neutral else sentence)
    )
    # `-f` and `-F` are different options.
    text = "".join(part if at % 2 else fold(part) for at, part in enumerate(_SHORT_OPTION.split(text)))
    text = _NEGATIVE.sub(_NOT, text.replace("’", "'"))
    reason = pattern("rationale").search(text)
    text = text[: reason.start()] if reason and not says("narrowing", reason[0]) else text
    text = _NEGATIVE_ENDING.sub(f" {_NOT}", text)
    text = _MUST.sub("", _IMPERATIVE_ENDING.sub("", text))
    return tuple(token for token in _TOKEN.findall(text) if token not in words("ignored_in_managed_rules"))


@lru_cache(maxsize=16384)
def sentences_of(text: str) -> list[str]:
    """Of a statement, with its wrapped lines and sub-items joined."""
    return sentences(flatten(re.sub(r"(?m)^[^\S\n]*+(?:[-*+•]\s+|・|\d{1,3}[.)]\s+)(?:\[[ xX]\] )?", "", text)))


def _all_tokens(reminder: str) -> tuple[str, ...]:
    return tuple(token for sentence in sentences(reminder) for token in _tokens(sentence))


def _word_for_word(reminder: tuple[str, ...], statement: Statement) -> Literal["", "alone", "narrowed", "withdrawn"]:
    """Whether a run of the statement's sentences is the reminder, and what the other sentences make of it."""
    said = sentences_of(statement.text)
    for start in range(len(said)):
        run: tuple[str, ...] = ()
        for end in range(start, min(start + 6, len(said))):
            run += _tokens(said[end])
            if run == reminder and not said[end].endswith(("?", "？")):
                others = said[:start] + said[end + 1 :]
                is_quoted = bool(others) and said[start].startswith(('"', "“", "「"))
                if is_quoted or any(says("withdrawn", other) for other in others):
                    return "withdrawn"
                has_exception = any(says("narrowing", other) or _CONTRAST.match(other) for other in others)
                has_condition = any(says("condition", before) for before in said[:start])
                return "narrowed" if has_exception or has_condition else "alone"
    return ""


def judge(reminder: str, statements: list[Statement]) -> Match:
    wanted, terms = _all_tokens(reminder), terms_in(reminder)
    near = [statement for statement in statements if not terms.isdisjoint(_terms(statement.text))]
    if not wanted:
        return Match("none")
    is_negative = (bool(stance_of(reminder).forbidden) and not stance_of(reminder).wanted) or wanted[0] == _NOT
    full, partial, is_qualified = None, None, False
    for statement in near:
        found, force = _word_for_word(wanted, statement), statement.force
        if force == "forbidden":
            force = "binding" if is_negative or not found else "withdrawn"
        if found and "withdrawn" in (found, force):
            return Match("none")
        if force != "withdrawn" and not found and _takes_back(reminder, wanted, statement):
            return Match("none")
        is_qualified = is_qualified or (force != "withdrawn" and not found and _qualifies(terms, statement))
        if found == "alone" and force == "binding":
            full = full or Match("full", _quote(statement))
        elif found and partial is None:
            beyond = holds_beyond(statement.condition) if force == "narrowed" and statement.condition else ""
            partial = Match("partial", _quote(statement), beyond or "it makes no exception")
    if full:
        return Match("partial", full.quote, "it makes no exception") if is_qualified else full
    if partial:
        return partial
    for statement in near:
        if statement.force in ("binding", "narrowed") and (overlap := _overlap(reminder, statement)):
            return overlap
    return Match("none")


def holds_beyond(condition: str) -> str:
    """The angle of an entry whose rule is stated only under a condition."""
    return f"it also holds beyond “{shorten(condition, 60)}”"


def is_taken_back(reminder: str, statements: list[Statement]) -> bool:
    """Whether a file opposes the rule, or has it only to withdraw it."""
    wanted, terms = _all_tokens(reminder), terms_in(reminder)
    for statement in statements:
        if terms.isdisjoint(_terms(statement.text)):
            continue
        found = _word_for_word(wanted, statement)
        if found and "withdrawn" in (found, statement.force):
            return True
        if not found and statement.force != "withdrawn" and _takes_back(reminder, wanted, statement):
            return True
    return False


@lru_cache(maxsize=16384)
def _terms(text: str) -> frozenset[str]:
    return terms_in(text)


def _quote(statement: Statement) -> str:
    return re.sub(r"^(?:[-*+•]|\d{1,3}[.)])\s+", "", statement.text)


def _takes_back(reminder: str, wanted: tuple[str, ...], statement: Statement) -> bool:
    """Whether another statement opposes the rule, or cites it to withdraw it."""
    for sentence in sentences_of(statement.text):
        cites = _names(reminder, sentence) and says("withdrawn", sentence) and not says("withdrawn", reminder)
        is_weaker = says("narrowing", sentence) or _contains(_tokens(sentence), wanted)
        if cites or (not is_weaker and relation(reminder, sentence) == "opposite"):
            return True
    return False


def _names(reminder: str, sentence: str) -> bool:
    """In full, or as in `the pnpm rule`."""
    terms = terms_in(reminder)
    return terms <= _terms(sentence) or bool(_THE_WORD_RULE.search(sentence) and terms & _terms(sentence))


def _qualifies(terms: frozenset[str], statement: Statement) -> bool:
    """Whether another statement makes an exception to the rule."""
    return says("narrowing", statement.text) and len(terms & _terms(statement.text)) >= max(2, 0.6 * len(terms))


def _contains(tokens: tuple[str, ...], part: tuple[str, ...]) -> bool:
    return tokens[: len(part)] == part and tokens[len(part) :] != (_NOT,)


def _overlap(reminder: str, statement: Statement) -> Match | None:
    """The statement is a part of the rule, or the rule with a condition added."""
    mine = stance_of(reminder)
    for sentence in sentences_of(statement.text):
        theirs = stance_of(sentence)
        shared = mine.terms & theirs.terms
        numbers = [{term for term in stance.terms - shared if term[0].isdigit()} for stance in (mine, theirs)]
        agrees = not (mine.wanted & theirs.unwanted or theirs.wanted & mine.unwanted) or _contains(
            _tokens(sentence), _tokens(reminder)
        )
        is_swapped = sorted(_tokens(sentence)) == sorted(_tokens(reminder))
        if len(shared) < 2 or all(numbers) or is_swapped or not agrees or says("withdrawn", sentence):
            continue
        if len(shared) >= 0.75 * len(mine.terms) or len(shared) >= 0.7 * len(theirs.terms):
            own = [word for word in re.findall(r"[^\s,.;、。]+", reminder) if terms_in(word) - theirs.terms]
            span = reminder[reminder.find(own[0]) : reminder.rfind(own[-1]) + len(own[-1])] if own else ""
            return Match("partial", _quote(statement), f"“{span}”" if span else "it holds with no condition")
    return None
