"""Turns any text into search terms. Every term is quoted, so nothing in a query is ever FTS5 syntax."""

import re
from itertools import pairwise
from typing import NamedTuple

from consolidator.language.fts import bigrams, name_parts, normalize
from consolidator.language.lexicon import technologies
from consolidator.language.wordlists import word_list, words
from consolidator.text.patterns import CJK, HAN, HANGUL, HIRAGANA, KATAKANA, lazy
from consolidator.text.prose import fold
from consolidator.text.unicode import printable

_MAX_TERMS = 32
_LATIN = rf"[^\W{CJK}]+(?:[-./:@'’]+[^\W{CJK}]+)*"
_PIECE = lazy(
    rf"(?P<han>[{HAN}]+)|(?P<kana>[{KATAKANA}]+)|(?P<hiragana>[{HIRAGANA}]+)|(?P<hangul>[{HANGUL}]+)|(?P<latin>{_LATIN})"
)
_PARTICLES = lazy("|".join(word_list("query_particles")))
_ANY_PARTICLE = lazy("|".join(word_list("inner_particles")))


class Term(NamedTuple):
    """A word or phrase of a query."""

    text: str
    match: str
    """An FTS5 expression."""
    weight: float = 1.0


def _phrase(tokens: list[str]) -> str:
    return '"' + " ".join(tokens).replace('"', '""') + '"'


def _either(parts: list[str], camel_parts: list[str]) -> str:
    return f"({_phrase(parts)} OR {_phrase(camel_parts)})" if len(camel_parts) > len(parts) else _phrase(parts)


def _cjk_term(run: str, weight: float = 1.0) -> Term:
    # Every character begins an indexed token, so a one-character word is a prefix search.
    return Term(run, _phrase(bigrams(run)) if len(run) > 1 else _phrase([run]) + "*", weight)


def _with_synonyms(term: Term) -> Term:
    known = technologies()
    name = known.spellings.get(term.text.lower())
    if name is None:
        return term
    others = [form for form, canonical in known.spellings.items() if canonical == name and form.isascii()]
    return Term(term.text, f"({' OR '.join([term.match, *(_phrase([normalize(form)]) for form in [name, *others])])})")


def terms_of(query: str) -> list[Term]:
    """The words that carry the query's meaning or, if it has none, all of its words."""
    meaningful: list[Term] = []
    rest: list[Term] = []
    for piece in _PIECE.finditer(normalize(printable(query[:4000]))):
        text, script = piece[0], piece.lastgroup
        if script == "latin":
            parts = re.findall(r"[^\W_]+", text)
            if parts:
                is_function_word = text.lower().replace("’", "'") in words("function_words")
                term = _with_synonyms(Term(text, _either(parts, name_parts(text))))
                if is_function_word:
                    rest.append(term)
                else:
                    meaningful.append(term)
        elif script == "hiragana":
            # Between other scripts it is mostly grammar; what is left without the particles may be a word.
            rest.append(_cjk_term(text))
            for word in dict.fromkeys([*_PARTICLES.split(text), *_ANY_PARTICLE.split(text)]):
                if len(word) > 1 and word not in words("function_words"):
                    meaningful.append(_cjk_term(word, 0.3))
        else:
            meaningful.append(_with_synonyms(_cjk_term(text, 0.5 if len(text) == 1 else 1.0)))
            if len(text) > 2 and script != "kana":  # a compound, or Chinese, whose words are not marked off
                meaningful += [_cjk_term(pair, 0.5) for pair in bigrams(text)]
            elif len(text) > 6:
                meaningful += [_cjk_term(text[:3], 0.3), _cjk_term(text[-3:], 0.3)]
    chosen = meaningful if any(term.weight > 0.3 for term in meaningful) else meaningful + rest
    # A repeated term keeps the weight of its first use, and the place of its last.
    distinct = {term.match.lower(): term for term in reversed(chosen)}
    return list(reversed(distinct.values()))[:_MAX_TERMS]


def entity_names(query: str, terms: list[Term]) -> list[str]:
    """The entities that a query may name: the whole of it, each term, and each two in a row."""
    texts = [term.text for term in terms]
    names = [printable(query).strip(), *texts, *map(" ".join, pairwise(texts))]
    return sorted({fold(form) for name in names for form in (name, technologies().canonical(name))})
