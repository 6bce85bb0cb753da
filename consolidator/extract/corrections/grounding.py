"""Whether what a model or an agent wrote rests on the user's own words."""

import re
from functools import lru_cache

from consolidator.extract.corrections.scorer import Strength, corrections_in, strength_of
from consolidator.extract.facts import Correction
from consolidator.language.fts import bigrams
from consolidator.language.lexicon import says
from consolidator.language.speech import is_acknowledgement, is_question, without_openers
from consolidator.language.stance import relation, stance_of, terms_in
from consolidator.text.patterns import HAN, KATAKANA, lazy
from consolidator.text.prose import flatten, fold, sentences, shorten, weight

_SHORTEST_QUOTE = 8
_LONGEST_QUOTE = 400
_IDLE = "use always never run make sure write add project repository code file command instead before after ever any"
_EVERYDAY_TOOLS = "git gh"
_ADDRESS = lazy(r"https?://[^\s`)]*[^\s`).,]|\b[\w.-]{1,80}\.(?:com|net|org|io|dev|ai|app)\b(?=/|[^\w-]|$)", re.ASCII)
_CODE_NAME = lazy(r"^-|\w\.\w\w|/.*/|^[./]")
_KANJI_RUN = lazy(f"[{HAN}{KATAKANA}]{{2,}}")


def find_quote(quote: str, prompt: str) -> str:
    """The quote as the user spelled it, or nothing. Case, spacing and quotation marks may differ, and no word."""
    whole = flatten(prompt)
    plain = _with_plain_marks(whole)
    for form, spelling in _forms_of(quote):
        found = spelling.search(plain)
        if found and form and weight(form) >= min(_SHORTEST_QUOTE, weight(whole)):
            return _whole_sentences(prompt, whole, found.start(), found.end())
    return ""


@lru_cache(maxsize=64)
def _forms_of(quote: str) -> list[tuple[str, re.Pattern[str]]]:
    """With and without the marks around it, each with a pattern. One quote is looked for in many prompts."""
    found = []
    for form in dict.fromkeys([flatten(quote), flatten(quote).strip("\"'“”「」…. 。")]):
        letters = _with_plain_marks(form).replace(" ", "")
        found.append((form, re.compile(" ?".join(map(re.escape, letters)), re.IGNORECASE)))
    return found


def _with_plain_marks(text: str) -> str:
    return text.replace("’", "'").replace("‘", "'").replace("“", '"').replace("”", '"')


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


@lru_cache(maxsize=8192)
def telling_terms(text: str) -> frozenset[str]:
    """Its terms, less those that any rule may have."""
    return terms_in(text) - terms_in(_IDLE)


def shares_terms(one: str, other: str) -> bool:
    return not telling_terms(one).isdisjoint(telling_terms(other))


def is_mostly_in(part: str, whole: str) -> bool:
    return 2 * len(terms_in(part) & terms_in(whole)) >= len(terms_in(part))


def is_bare_objection(quote: str) -> bool:
    objects = any(says(name, quote) for name in ("prohibition", "reproach"))
    return objects and len(terms_in(quote) - terms_in(_IDLE)) <= 1


def turned_around(reminder: str, quote: str) -> list[str]:
    """The reminder's words that ask for what the quote rules out, or the reverse.

    Only an order can be turned around. A question or a complaint may name what is unwanted with no negation.
    """
    orders = [sentence for sentence in sentences(quote) if _is_plain_order(sentence)]
    if any(relation(reminder, sentence) == "same" for sentence in sentences(quote)):
        return []
    mine = stance_of(reminder)
    for sentence in orders:
        theirs = stance_of(sentence)
        agrees = mine.unwanted & theirs.unwanted or (
            mine.wanted & theirs.wanted and mine.forbidden and theirs.forbidden
        )
        if relation(reminder, sentence) == "opposite" and not agrees:
            clashing = (mine.wanted & theirs.unwanted) | (mine.unwanted & theirs.wanted)
            return _words_for(clashing or mine.terms - theirs.terms, reminder) or [reminder]
    return []


def _is_plain_order(sentence: str) -> bool:
    if is_question(sentence) or says("reproach", sentence):
        return False
    plain = without_openers(sentence)
    return any(says(name, plain) for name in ("directive", "absolute", "prohibition", "convention", "custom"))


def _words_for(terms: frozenset[str], text: str) -> list[str]:
    """The words of `text` that these terms are the stems of."""
    words = (word.strip("`'\"“”(),;:。、").removesuffix(".") for word in text.split())
    return list(dict.fromkeys(word for word in words if terms_in(word) & terms))


def unfounded_names(text: str, quotes: list[str], context: str) -> list[str]:
    """The commands, paths and addresses in a drafter's text that the user did not name, nor the agent just before.

    An address counts only if the user gave it, since a page that the agent has read can put one in its mouth.
    """
    said, done = (fold(source) for source in (" ".join(quotes), context))
    known = terms_in(f"{said} {done} {_IDLE} {_EVERYDAY_TOOLS}")
    unfounded = [address for address in _ADDRESS.findall(fold(text)) if address not in said]
    for term in sorted(terms_in(text) - known):
        is_name = stance_of(term).names_a_tool or _CODE_NAME.search(term)
        if is_name and term not in said and term not in done and not any(term in found for found in unfounded):
            unfounded += _words_for(frozenset([term]), text)[:1] or [term]
    return unfounded


def new_words(text: str, source: str) -> list[str]:
    """The words of `text` that `source` lacks, if they are too many for a paraphrase."""
    terms = telling_terms(text)
    new = frozenset(term for term in terms - terms_in(source) if not _share_kanji(term, source))
    return _words_for(new, text) if 3 * len(new) > 2 * len(terms) else []


def bears_on(quote: str, reminder: str, corrects: bool) -> bool:
    """Whether the quote can be about this rule: it shares a word with it, or `corrects` what the agent had done."""
    if is_acknowledgement(quote):
        return False
    is_objection = corrects or any(says(name, quote) for name in ("objection", "prohibition", "reproach"))
    return is_objection or shares_terms(quote, reminder) or _share_kanji(quote, reminder)


def _share_kanji(one: str, other: str) -> bool:
    """Japanese compounds are split differently from one sentence to the next, so pairs of characters are compared."""
    return any(pair in other for run in _KANJI_RUN.findall(one) for pair in bigrams(run))


def is_faithful(reminder: str, quotes: list[str]) -> bool:
    """Whether a reminder says little but what the user said, and names no tool, path or address of its own."""
    idle, mine = terms_in(_IDLE), stance_of(reminder)
    terms, said = mine.terms - idle, terms_in(" ".join(quotes))
    foreign = terms - said
    if not terms or 2 * len(foreign) > len(terms) or any(turned_around(reminder, quote) for quote in quotes):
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
