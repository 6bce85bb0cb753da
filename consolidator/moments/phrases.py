"""Finds which moments a clause speaks of, by the phrase tables of the language files. Hooks use this.

In a phrase, `^` stands for the start of a clause's verb, `$` for the clause's end, and `*` for a few other words.
"""

from consolidator.language.keywords import words_of
from consolidator.language.stems import is_unspaced
from consolidator.language.wordlists import phrase_table
from consolidator.lightweight import cached

_LONGEST_GAP = 28
_KEY_LENGTH = 3
"""No stem is shorter, so a word and its stem have the same key."""


def moments_in(table: str, words: list[str]) -> list[str]:
    """In the order in which the clause names them. `words` are its stems from its verb on."""
    words = _singular(words)
    text = f" ^ {' '.join(words)} $ "
    keys = {word[:_KEY_LENGTH] for word in words}
    if not text.isascii():
        keys.update(*filter(is_unspaced, words))  # in Japanese and Chinese, each character is a key
    found = _matches(table, keys, text)
    if not found:
        return []
    if lookalikes := _matches("moment_lookalikes", keys, text):
        for start, end, _ in lookalikes:
            text = text[:start] + " " + "_" * (end - start - 1) + text[end:]
        found = _matches(table, keys, text)
    return list(dict.fromkeys(moment for _, moment in sorted((start, moment) for start, _, moment in found)))


def _matches(table: str, keys: set[str], text: str) -> list[tuple[int, int, str]]:
    """Where each phrase of the table starts and ends in the text, with its moment."""
    phrases = _by_key(table)
    found = []
    for key in keys & phrases.keys():
        for moment, phrase in phrases[key]:
            if span := _find(_parts(phrase), text):
                found.append((*span, moment))
    return found


def _singular(words: list[str]) -> list[str]:
    """The stemmer leaves a word as short as `PRs` alone."""
    return [word[:2] if word[2:] == "s" and word[1] not in "aeiou" else word for word in words]


@cached()
def _by_key(table: str) -> dict[str, list[tuple[str, str]]]:
    """Phrases by how they begin, so that only those that may match are stemmed."""
    found: dict[str, list[tuple[str, str]]] = {}
    for moment, phrase in phrase_table(table):
        start = phrase.lstrip("^")[:_KEY_LENGTH].partition(" ")[0]
        key = start[0] if is_unspaced(start) else start.encode("ascii", "ignore").decode()
        found.setdefault(key, []).append((moment, phrase))
    return found


@cached(maxsize=8192)
def _parts(phrase: str) -> list[str]:
    """The text between its gaps, spaced so that only whole words match, except in a script without spaces."""
    parts = []
    for part in phrase.split("*"):
        words = _singular(words_of(part))
        if part.startswith("^"):
            words.insert(0, "^")
        if part.endswith("$"):
            words.append("$")
        before, after = ("" if is_unspaced(word) else " " for word in (words[0], words[-1]))
        parts.append(before + " ".join(words) + after)
    return parts


def _find(parts: list[str], text: str) -> tuple[int, int] | None:
    start = text.find(parts[0])
    if start < 0:
        return None
    end = start + len(parts[0].rstrip())
    for part in parts[1:]:
        at = text.find(part, end, end + _LONGEST_GAP + len(part))
        if at < 0:
            return None
        end = at + len(part.rstrip())
    return start, end
