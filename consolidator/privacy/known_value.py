"""Finds a value that the user has named, in the forms that escaping, file names and shortening give it."""

import json
import re
from urllib.parse import quote

from consolidator.redact import REDACTED
from consolidator.text.prose import fold

WORD = re.compile(r"[A-Za-z0-9]+|[^\W\x00-\x7f]+")
"""Latin and other scripts make separate words, because Japanese puts no space around a value."""
# `-p` is how `mysql` takes a password, and `\n` a line end in escaped text.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=-p)|(?<=\\[nt]))"
WORD_END = r"(?![A-Za-z0-9])"

_PUNCTUATION = r"(?:%[0-9a-f]{2}|&#?\w{2,6};|\\u00[0-7][0-9a-f]|[^\w\n]|_)"
_CUT = r"\s?\[?…"
_SHORTEST_CUT = 6
_SHORTEST_PART = 8
_SHORTEST_JUMBLE = 5
_JUMBLED = re.compile(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|[a-z][A-Z]+[a-z]{0,2}[A-Z\d]")
_PART_OF_A_LONG_KEY = 16
_LONGEST_PLAIN_WORD = 9


def must_stand_alone(value: str) -> bool:
    """Whether the value could be part of an innocent word or number."""
    letters = "".join(WORD.findall(value))
    return letters.isdigit() or (letters.isascii() and letters.isalpha() and len(letters) <= _LONGEST_PLAIN_WORD)


class KnownValue:
    """Letter case and punctuation do not count, since titles, keywords and file names change both."""

    def __init__(self, value: str) -> None:
        as_in_a_name = fold(value).replace("c++", "cpp").replace("c#", "csharp")
        forms = dict.fromkeys([value, fold(value), as_in_a_name])
        self.words = {word.lower() for form in forms for word in re.findall(r"[^\W_]+", form) + WORD.findall(form)}
        self.words.update(re.findall(r"[^\W_]+", re.sub("['’]", "", as_in_a_name)))
        if not value.isascii():
            forms |= dict.fromkeys([json.dumps(value)[1:-1], quote(value, safe="")])
        pattern = "|".join([*map(_pattern_of, forms), *_in_an_error_signature(value)])
        if must_stand_alone(value):
            pattern = f"{WORD_START}(?:{pattern}){WORD_END}"
        self._pattern = re.compile(pattern, re.IGNORECASE)
        self._parts = [re.compile(part, re.IGNORECASE) for part in _telling_parts(value)]
        self._any_part = re.compile("|".join(part.pattern for part in self._parts) or "(?!)", re.IGNORECASE)
        first, *_, last = WORD.split(value)
        self._opening = re.compile(_optional(first) + r"\Z")
        self._opening_length = 6 * len(first)
        self._closing = re.compile(_optional(last))

    def is_in(self, text: str) -> bool:
        return bool(self._pattern.search(text) or self._any_part.search(text))

    def redact(self, text: str, replacement: str = REDACTED) -> str:
        spans = [self._with_edges(text, *match.span()) for match in self._pattern.finditer(text)]
        if self._any_part.search(text):
            spans += [match.span() for part in self._parts for match in part.finditer(text)]
        return replace_spans(text, spans, replacement)

    def _with_edges(self, text: str, start: int, end: int) -> tuple[int, int]:
        """Takes in the punctuation that the value begins and ends with, where it is there."""
        opening = self._opening.search(text, max(0, start - self._opening_length), start)
        closing = self._closing.match(text, end)
        return opening.start() if opening else start, closing.end() if closing else end


def replace_spans(text: str, spans: list[tuple[int, int]], replacement: str = REDACTED) -> str:
    """Spans that overlap get one replacement."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], replacement]
        done = max(done, end)
    return "".join(pieces) + text[done:] if pieces else text


def _optional(punctuation: str) -> str:
    escaped = "".join(rf"(?:\\{{0,3}}{re.escape(mark)}|%{ord(mark):02X})" for mark in punctuation)
    return f"(?:{escaped})?"


def _pattern_of(value: str) -> str:
    """Matches the whole value, or its beginning where an ellipsis follows."""
    steps = []
    for gap, word in zip(["", *WORD.split(value)[1:]], WORD.findall(value), strict=False):
        between = rf"(?:{_PUNCTUATION}|\n)" if " " in gap else _PUNCTUATION
        before = f"{between}{{0,{4 * len(gap)}}}" if gap else ""
        steps += [before + re.escape(word[0]), *map(re.escape, word[1:])]
    return "".join(steps[:_SHORTEST_CUT]) + "".join(f"(?:{step}|(?={_CUT}))" for step in steps[_SHORTEST_CUT:])


def _in_an_error_signature(value: str) -> list[str]:
    """A signature has `#` for each number, and what is left of the value may still give it away."""
    masked = re.sub(r"(?<![\w.])\d[\d.]*", "#", value)
    is_telling = masked != value and len("".join(WORD.findall(masked))) >= _SHORTEST_CUT
    return [WORD_START + re.escape(masked) + WORD_END] if is_telling else []


def _telling_parts(value: str) -> list[str]:
    """The parts that give the value away by themselves: its random-looking words, and any long piece of those."""
    parts = []
    for word in re.findall("[A-Za-z0-9]+", value):
        size = min(len(word), _PART_OF_A_LONG_KEY)
        if size >= _SHORTEST_PART and not word.isalpha() and not word.isdigit():
            parts += [word[start : start + size] for start in range(len(word) - size + 1)]
        elif size >= _SHORTEST_JUMBLE and _JUMBLED.search(word):
            parts.append(WORD_START + word + WORD_END)
    return list(dict.fromkeys(parts))
