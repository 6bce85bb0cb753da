"""Finds the domain nouns that recur in a session, with no tagger: in English, a noun is what follows `the`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache

from consolidator.language.dates import relative_date_in
from consolidator.language.lexicon import any_of, pairs
from consolidator.language.wordlists import words
from consolidator.text.patterns import HAN, KATAKANA, lazy
from consolidator.text.prose import fold, has_kana

_JAPANESE_NOUN = lazy(f"[{KATAKANA}]{{3,}}|[{HAN}]{{2,}}")
_CONTENT_WORD = lazy(f"[a-z][a-z0-9_'+#]+(?:[./-][a-z0-9_]+)*|{_JAPANESE_NOUN.pattern}")
_NOT_A_VERB = lazy(f"(?>{_JAPANESE_NOUN.pattern})(?!{any_of('makes_a_verb')})")
_NOT_A_NOUN = lazy(f"...{any_of('not_noun_endings')}$")
_PLURALS = [(lazy(f"{plural}$"), ending) for plural, ending in pairs("plural_endings")]
_MAY_BE_PLURAL = lazy(any_of("may_be_plural"))
_MAX_CANDIDATES = 40
_REPLY_TEXT = 8_000


@cache
def _noun_phrase() -> re.Pattern[str]:
    word = r"[a-z]{3,30}(?![\w'’/-]|\.\w)"
    return re.compile(rf"\b(?:{'|'.join(sorted(words('determiners')))}) (?=({word})(?: ({word}))?)")


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    """Unlike a stem, the result is a word that can be shown, or looked up in a word list."""
    for plural, ending in _PLURALS:
        if found := plural.search(word):
            return word[: found.start()] + ending
    return word


@lru_cache(maxsize=4096)
def is_common(word: str) -> bool:
    common = words("function_words", "general_words")
    return word in common or singular(word) in common


@lru_cache(maxsize=4096)
def is_vague(keyword: str) -> bool:
    """Whether a keyword would match talk about anything."""
    if not re.search(r"\w", keyword):
        return True
    vague = words("vague_words", "function_words")
    return all(word in vague or singular(word) in vague for word in fold(keyword).split())


def content_words(text: str) -> list[str]:
    """The words of `text` that could tell it from other talk about programming, in lower case."""
    return [word for word in _CONTENT_WORD.findall(text.lower().replace("’", "'")) if not is_common(word)]


def _nouns_in(lowered: str) -> Iterator[str]:
    for first, second in _noun_phrase().findall(lowered):
        if is_common(first):
            continue
        # What another word follows may be an adjective, so only the end of a phrase counts by itself.
        if not second or second in words("function_words"):
            if len(first) > 3 and not _NOT_A_NOUN.search(first):
                yield singular(first)
        elif not _NOT_A_NOUN.search(second) and not _MAY_BE_PLURAL.search(first):
            yield f"{first} {singular(second)}"
            if not is_common(second) and not _MAY_BE_PLURAL.search(second):
                yield second


def _count(text: str, part: str, enough: int) -> int:
    found, at = 0, text.find(part)
    while at >= 0 and found < enough:
        found, at = found + 1, text.find(part, at + 1)
    return found


@dataclass(slots=True)
class DomainNouns:
    """Counts the nouns of a session's prompts."""

    _candidates: Counter[str] = field(default_factory=Counter)
    _prompts: list[str] = field(default_factory=list)

    def see_prompt(self, text: str) -> None:
        lowered = text.lower()
        self._prompts.append(f" {lowered}")
        self._candidates.update(_nouns_in(lowered))
        if has_kana(text):
            self._candidates.update(noun for noun in _NOT_A_VERB.findall(text) if not is_common(noun))

    def result(self, replies: str) -> list[tuple[str, float]]:
        """Each noun that recurs, with a score. A phrase displaces its words."""
        replies = replies.lower()
        scored = {}
        explained = Counter(noun for noun in _nouns_in(replies[:_REPLY_TEXT]) if " " in noun)
        candidates = [noun for noun, _ in self._candidates.most_common(_MAX_CANDIDATES)]
        for noun in candidates + [noun for noun, count in explained.most_common(5) if count >= 3]:
            start = f" {noun}" if noun.isascii() else noun
            asked, answered = sum(start in prompt for prompt in self._prompts), _count(replies, start, 4)
            if asked + answered >= 3 and not relative_date_in(noun):
                scored[noun] = min(asked * 1.5, 7.5) + min(answered * 0.75, 2.5) + (1 if " " in noun else 0)
        in_phrases = {word for noun in scored if " " in noun for word in noun.split()}
        return [(noun, score) for noun, score in scored.items() if noun not in in_phrases]
