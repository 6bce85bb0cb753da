"""Whether what a model or an agent wrote rests on the user's own words."""

import re

from consolidator.extract.corrections.scorer import Strength, corrections_in, strength_of
from consolidator.extract.facts import Correction
from consolidator.language.lexicon import says
from consolidator.language.stance import relation, stance_of, terms_in
from consolidator.text.prose import flatten, sentences, shorten, weight

_SHORTEST_QUOTE = 8
_LONGEST_QUOTE = 400
_APOSTROPHES = str.maketrans("’‘“”", "''\"\"")
_IDLE = "use always never run make sure write add project repository code file command instead before after ever any"


def find_quote(quote: str, prompt: str) -> str:
    """The quote as the user spelled it, or nothing. Case, spacing and quotation marks may differ, and no word."""
    whole = flatten(prompt)
    for form in (flatten(quote), flatten(quote).strip("\"'“”「」…. 。")):
        found = re.search(re.escape(form.translate(_APOSTROPHES)), whole.translate(_APOSTROPHES), re.IGNORECASE)
        if found and form and weight(form) >= min(_SHORTEST_QUOTE, weight(whole)):
            return _whole_sentences(prompt, whole, found.start(), found.end())
    return ""


def _whole_sentences(prompt: str, whole: str, start: int, end: int) -> str:
    """`push to main` is in `never push to main`, so a quote is widened to the sentences that it touches."""
    first, last, position = start, end, 0
    for sentence in map(flatten, sentences(prompt)):
        at = whole.find(sentence, position)
        position = at + len(sentence) if at >= 0 else position
        if at >= 0 and at < end and position > start:
            first, last = min(first, at), max(last, position)
    if last - first > _LONGEST_QUOTE:
        first = max(first, whole.find(" ", max(0, start - 80), start) + 1 or start - 80)
    return shorten(whole[first:last], _LONGEST_QUOTE)


def overlap(one: str, other: str) -> bool:
    one, other = (flatten(text).strip("…") for text in (one, other))
    return one in other or other in one


def shares_terms(one: str, other: str) -> bool:
    return bool((terms_in(one) & terms_in(other)) - terms_in(_IDLE))


def is_mostly_in(part: str, whole: str) -> bool:
    return 2 * len(terms_in(part) & terms_in(whole)) >= len(terms_in(part))


def is_bare_objection(quote: str) -> bool:
    objects = any(says(name, quote) for name in ("prohibition", "reproach"))
    return objects and len(terms_in(quote) - terms_in(_IDLE)) <= 1


def turns_around(reminder: str, quote: str) -> bool:
    """Whether the reminder asks for what the quote rules out, or the reverse."""
    related = [relation(reminder, sentence) for sentence in sentences(quote)]
    return "opposite" in related and "same" not in related


def is_faithful(reminder: str, quotes: list[str]) -> bool:
    """Whether a reminder says little but what the user said, and names no tool, path or address of its own."""
    idle, mine = terms_in(_IDLE), stance_of(reminder)
    terms, said = mine.terms - idle, terms_in(" ".join(quotes))
    foreign = terms - said
    if not terms or 2 * len(foreign) > len(terms) or any(turns_around(reminder, quote) for quote in quotes):
        return False
    theirs = [stance_of(sentence) for quote in quotes for sentence in sentences(quote)]
    wanted = frozenset().union(*(stance.wanted for stance in theirs))
    unwanted = frozenset().union(*(stance.unwanted for stance in theirs))
    if (mine.wanted - idle) & (unwanted - wanted) or (mine.unwanted - idle) & (wanted - unwanted):
        return False
    return not any(stance_of(term).names_a_tool or re.search(r"[./]|^-", term) for term in foreign)


def cues_in(quote: str, prompt: str, origin: str) -> list[Correction]:
    """What the rules alone make of the quoted part of a prompt."""
    found = corrections_in(prompt, "", origin)
    return [item for item in found if strength_of(item) >= Strength.FAINT and overlap(item.sentence, quote)]
