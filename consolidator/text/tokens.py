"""Prepares text for SQLite's `unicode61` tokenizer, which cannot split Japanese or Chinese."""

import re
import unicodedata

from consolidator.text.prose import CJK

CJK_RUN = re.compile(f"[{CJK}]+")
_PUNCTUATED_NAMES = re.compile(r"(?<![A-Za-z0-9])[CcFf](?:\+\+|#)")


def normalize(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if "++" in text or "#" in text:
        text = _PUNCTUATED_NAMES.sub(lambda match: match[0].replace("++", "pp").replace("#", "sharp"), text)
    return text


def bigrams(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def index_text(text: str) -> str:
    """Each CJK run becomes its bigrams and its last character, so every character begins a token."""
    text = normalize(text)
    return text if text.isascii() else CJK_RUN.sub(lambda run: f" {' '.join([*bigrams(run[0]), run[0][-1]])} ", text)
