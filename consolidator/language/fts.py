"""Prepares text for SQLite's `unicode61` tokenizer, which cannot split Japanese or Chinese."""

import re
import unicodedata

from consolidator.text.patterns import CJK, lazy

CJK_RUN = lazy(f"[{CJK}]+")
_CAMEL_CASE = lazy(r"(?<![A-Za-z0-9])[A-Z]*+[a-z0-9]++[A-Z][A-Za-z0-9]*+")
_SMALL, _CAPITALS = b"abcdefghijklmnopqrstuvwxyz0123456789", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SHAPES = b"".join(b"a" if byte in _SMALL else b"A" if byte in _CAPITALS else b" " for byte in range(256))
"""A table for `bytes.translate` that leaves only the shape of a text: `useV2(x)` becomes `aaaAa a `."""
_PUNCTUATED_NAMES = lazy(r"(?<![A-Za-z0-9])[CcFf](?:\+\+|#)")


def normalize(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if "++" in text or "#" in text:
        text = _PUNCTUATED_NAMES.sub(lambda match: match[0].replace("++", "pp").replace("#", "sharp"), text)
    return text


def name_parts(name: str) -> list[str]:
    return re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", name)


def bigrams(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _camel_case_names(text: str) -> list[str]:
    """The pattern is slow, so it is tried only on the words that have a capital after a small letter or a digit."""
    data = text.encode(errors="replace")
    shape, words = data.translate(_SHAPES) + b" ", []
    end = 0
    while (at := shape.find(b"aA", end)) >= 0:
        start, end = shape.rfind(b" ", 0, at) + 1, shape.find(b" ", at)
        words.append(data[start:end].decode())
    return sorted(set(_CAMEL_CASE.findall(" ".join(words)))) if words else []


def index_text(text: str) -> str:
    """Each CJK run becomes its bigrams and its last character, so every character begins a token.

    The parts of `camelCase` names follow at the end.
    """
    text = normalize(text)
    if compounds := _camel_case_names(text):
        text = " ".join([text, *(" ".join(name_parts(name)) for name in compounds)])
    return text if text.isascii() else CJK_RUN.sub(lambda run: f" {' '.join([*bigrams(run[0]), run[0][-1]])} ", text)
