"""Shortens a rule to a title that still says what to do, or what not to."""

from consolidator.language.lexicon import any_of, pattern, says
from consolidator.language.wordlists import words
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, has_cjk

LONGEST_HEADLINE = 60
_MOST_BYTES = 99
"""What a file name has room for."""
_SHORTEST_TAIL = 8
_ASIDE = lazy(r" ?[(（][^()（）]{1,150}[)）]")
_CLAUSE_BREAK = lazy(any_of("between_clauses"))


def headline(rule: str) -> str:
    text = flatten(rule[:600]).rstrip(".。!！ ")
    if has_cjk(text):
        return _unspaced(text)
    if len(text) > LONGEST_HEADLINE:
        text = pattern("rationale").sub("", _ASIDE.sub("", text)) or text
    if len(text) <= LONGEST_HEADLINE:
        return text
    # A long condition or a first order must not crowd the prohibition out.
    starts = [0, *(gap.end() for gap in _CLAUSE_BREAK.finditer(text))]
    ban = pattern("opens_a_ban")
    start = next((at for at in starts if ban.match(text[at:]) and not says("completes_an_order", text[at:])), 0)
    if not start and len(starts) > 1 and says("opens_a_condition", text):
        start = starts[1]
    if not start and (negation := pattern("negative_imperative").search(text)):
        start = negation.start() if negation.start() > LONGEST_HEADLINE // 2 else 0
    return _cut(text[start:])


def _cut(text: str) -> str:
    if len(text) <= LONGEST_HEADLINE:
        return text
    ends = [gap.start() for gap in _CLAUSE_BREAK.finditer(text) if 20 <= gap.start() <= LONGEST_HEADLINE]
    if ends:
        return text[: ends[-1]]
    text = " ".join(word for word in text.split() if word not in words("articles"))
    if len(text) <= LONGEST_HEADLINE:
        return text
    kept = text[: LONGEST_HEADLINE + 1].split(" ")[:-1] or [text[:LONGEST_HEADLINE]]
    while len(kept) > 2 and kept[-1].lower() in words("function_words"):
        kept.pop()
    return " ".join(kept).rstrip(",;:")


def _unspaced(text: str) -> str:
    """Japanese ends with its verb and its negation, so the beginning goes, up to the end of a phrase."""
    if not _fits(text):
        text = _ASIDE.sub("", text)
    starts = [0, *(gap.end() for gap in pattern("ends_a_phrase").finditer(text))]
    tails = (text[at:] for at in starts if len(text) - at >= min(_SHORTEST_TAIL, len(text)))
    return next(filter(_fits, tails), text[-_MOST_BYTES // 3 :])


def _fits(text: str) -> bool:
    return len(text) <= LONGEST_HEADLINE and len(text.encode(errors="replace")) <= _MOST_BYTES
