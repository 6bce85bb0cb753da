"""Finds the domain nouns that recur in a session, with no tagger: in English, a noun is what follows `the`."""

import re
from collections import Counter
from functools import cache

from consolidator.extract.dates import relative_date_in
from consolidator.extract.lexicon import words
from consolidator.text.prose import HAN, KATAKANA, has_kana

_JAPANESE_NOUN = re.compile(f"[{KATAKANA}]{{3,}}|[{HAN}]{{2,}}")
_CONTENT_WORD = re.compile(f"[a-z][a-z0-9_'+#]+(?:[./-][a-z0-9_]+)*|{_JAPANESE_NOUN.pattern}")
_NOT_A_NOUN = re.compile(r"(?:ed|ly|est|ful|able|ible|ous|ive|ic|al|ing)$")
_MAX_CANDIDATES = 60


@cache
def _noun_phrase() -> re.Pattern[str]:
    word = r"[a-z]{3,30}(?![\w'’/-]|\.\w)"
    return re.compile(rf"\b(?:{'|'.join(sorted(words('determiners')))}) (?=({word})(?: ({word}))?)")


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("ches", "shes", "sses", "xes")) and not word.endswith("aches"):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "is", "ias")) else word


def is_common(word: str) -> bool:
    common = words("function_words", "general_words")
    return word in common or singular(word) in common


def content_words(text: str) -> list[str]:
    """The words of `text` that could tell it from other talk about programming, in lower case."""
    return [word for word in _CONTENT_WORD.findall(text.lower().replace("’", "'")) if not is_common(word)]


class DomainNouns:
    def __init__(self) -> None:
        self._candidates: Counter[str] = Counter()
        self._prompts: list[str] = []

    def see_prompt(self, text: str) -> None:
        lowered = text.lower()
        self._prompts.append(lowered)
        for first, second in _noun_phrase().findall(lowered):
            if is_common(first):
                continue
            if len(first) > 3 and not _NOT_A_NOUN.search(first):
                self._candidates[singular(first)] += 1
            if second and second not in words("function_words") and not _NOT_A_NOUN.search(second) and first[-1] != "s":
                self._candidates[f"{first} {singular(second)}"] += 1
        if has_kana(text):
            self._candidates.update(noun for noun in _JAPANESE_NOUN.findall(text) if not is_common(noun))

    def result(self, replies: str) -> list[tuple[str, float]]:
        """Each noun that recurs, with a score. A phrase displaces its words."""
        replies, scored = replies.lower(), {}
        for noun, _ in self._candidates.most_common(_MAX_CANDIDATES):
            asked, answered = sum(noun in prompt for prompt in self._prompts), replies.count(noun)
            if asked + answered >= 3 and not relative_date_in(noun):
                scored[noun] = min(asked * 1.5, 7.5) + min(answered * 0.75, 2.5) + (" " in noun)
        in_phrases = {word for noun in scored if " " in noun for word in noun.split()}
        return [(noun, score) for noun, score in scored.items() if noun not in in_phrases]
