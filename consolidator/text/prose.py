"""Sentences, scripts and shortening, for English, Japanese and Chinese."""

import re
import unicodedata

from consolidator.text.patterns import CJK, HIRAGANA, KATAKANA, lazy

try:  # the very function that `hashlib` exports, without loading OpenSSL
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

_CJK = lazy(f"[{CJK}]")
_KANA = lazy(f"[{HIRAGANA}{KATAKANA}]")
_SENTENCE_END = lazy(
    r"(?=[`eivc.!?。！？])"  # what a match can begin with, which is quick to rule out
    r"(?:`[^`\n]{1,200}`|\b(?:e\.g|i\.e|vs|etc|cf)\.|(?P<end>(?<![.!?])[.!?]++(?=\s|$)|[。！？]++[」』）]?))",
    re.IGNORECASE,
)
# A much quicker search, for the many lines that are one sentence.
_MAY_END_WITHIN = lazy(r"[.!?。！？](?:\s|(?<![.!?]))")


def has_cjk(text: str) -> bool:
    return not text.isascii() and _CJK.search(text) is not None


def has_kana(text: str) -> bool:
    return not text.isascii() and _KANA.search(text) is not None


def flatten(text: str) -> str:
    return " ".join(text.split())


def fold(text: str) -> str:
    """The form in which two spellings of a name compare equal."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def weight(text: str) -> int:
    """Length by how much is said: a CJK character counts as about two and a half letters."""
    return len(text) if text.isascii() else len(text) + 3 * len(_CJK.findall(text)) // 2


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where there are any."""
    text = flatten(text[: limit * 8])
    if len(text) <= limit:
        return text
    cut = text.rfind(" ", limit * 2 // 3, limit)
    return text[: cut if cut > 0 else limit - 1].rstrip(" ,;:、") + "…"


def sentences(text: str) -> list[str]:
    """Splits at line ends and sentence ends, but not inside `code`, file names or abbreviations."""
    found = []
    for line in text.split("\n"):
        start = 0
        for match in _SENTENCE_END.finditer(line) if _MAY_END_WITHIN.search(line) else ():
            if match["end"]:
                found.append(line[start : match.end()].strip())
                start = match.end()
        found.append(line[start:].strip())
    return [sentence for sentence in found if sentence]


def capitalize(text: str) -> str:
    """Upper-cases the first letter, unless the first word looks like code."""
    first = text.partition(" ")[0].rstrip(",:").replace("'", "").replace("’", "")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() and first.isascii() else text


def digest(*parts: object) -> str:
    joined = "\0".join(map(str, parts)).encode("utf-8", "replace")
    return blake2b(joined, digest_size=12).hexdigest()


def count_of(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
