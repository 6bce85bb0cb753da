"""Tells whether a text holds any of a list's phrases, about three times as fast as the plain pattern of them all."""

import re
from collections.abc import Iterator

from consolidator.text.patterns import lazy
from consolidator.text.prose import has_cjk

# ASCII, so that `\b` holds between a Latin word and the Japanese that touches it.
FLAGS = re.IGNORECASE | re.ASCII

_SYNTAX = lazy(r"\\.|\[(?:\\.|[^\]\\]){1,200}+\]|[()|]")
_DEPENDS_ON_CASE = lazy(r"(?<!\\)[A-Z]|\(\?-i")
_OPENINGS = (r"\b", "^")


class PhraseSearch:
    """Phrases with CJK characters are tried, and compiled, only for a text that is not ASCII. A test checks that
    none of them could match one that is."""

    def __init__(self, phrases: list[str]) -> None:
        latin = [phrase for phrase in phrases if not has_cjk(phrase)]
        cjk = [phrase for phrase in phrases if has_cjk(phrase)]
        # `re` is much quicker at a text in lower case than at ignoring case.
        self._in_lower_case = not any(map(_DEPENDS_ON_CASE.search, latin))
        self._latin = re.compile(_factored(latin), re.ASCII if self._in_lower_case else FLAGS) if latin else None
        self._cjk = lazy("|".join(cjk), FLAGS) if cjk else None

    def finds(self, text: str) -> bool:
        if text.isascii():
            return bool(self._latin and self._latin.search(text.lower() if self._in_lower_case else text))
        if self._latin and self._latin.search(_ascii_lowered(text) if self._in_lower_case else text):
            return True
        return bool(self._cjk and self._cjk.search(text))


def _ascii_lowered(text: str) -> str:
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def _factored(phrases: list[str]) -> str:
    r"""`\ba|\bb` becomes `\b(?:a|b)`, so that the middle of a word is passed over in one step."""
    alternatives = [alternative for phrase in phrases for alternative in _alternatives(phrase)]
    groups = []
    for opening in _OPENINGS:
        if rests := [one.removeprefix(opening) for one in alternatives if one.startswith(opening)]:
            groups.append(f"{opening}(?:{'|'.join(rests)})")
    return "|".join([*groups, *(one for one in alternatives if not one.startswith(_OPENINGS))])


def _alternatives(phrase: str) -> Iterator[str]:
    """Splits a pattern at each `|` that stands outside all groups."""
    depth = start = 0
    for found in _SYNTAX.finditer(phrase):
        if found[0] == "(":
            depth += 1
        elif found[0] == ")":
            depth -= 1
        elif found[0] == "|" and not depth:
            yield phrase[start : found.start()]
            start = found.end()
    yield phrase[start:]
