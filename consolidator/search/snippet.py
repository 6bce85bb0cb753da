"""The line of a result that shows why it was found."""

import re

from consolidator.language.fts import normalize
from consolidator.model import Note
from consolidator.notes.markdown import LINK_TARGET, unescape
from consolidator.search.query import Term
from consolidator.text.prose import flatten

SNIPPET_LENGTH = 180


def snippet(note: Note, said: str, terms: list[Term]) -> str:
    """The stretch of the session or the page that holds most of the terms."""
    stems = [without_ending(term.text) for term in terms]
    wanted = re.compile("|".join(map(re.escape, sorted(stems, key=len, reverse=True))), re.IGNORECASE)
    page = [line for line in LINK_TARGET.sub("", note.body).split("\n") if not line.startswith(("# ", "<!--"))]
    lines = [*said.split("\n"), *(unescape(line.lstrip(">-# ")) for line in page)]
    lines.sort(key=lambda line: line.endswith(" said:"))  # on a tie, a quote is better than the line that cites it
    best = flatten(max(lines, key=lambda line: len({found.lower() for found in wanted.findall(normalize(line))})))
    first = wanted.search(normalize(best))
    if first is None:
        return flatten(said or note.description)[:SNIPPET_LENGTH]
    start = max(0, min(first.start() - SNIPPET_LENGTH // 4, len(best) - SNIPPET_LENGTH))
    space = best.rfind(" ", max(0, start - 15), start)
    if space >= 0:  # begin at a word
        start = space + 1
    end = start + SNIPPET_LENGTH
    opening = "…" if start > 0 else ""
    closing = "…" if end < len(best) else ""
    return opening + best[start:end] + closing


def without_ending(word: str) -> str:
    """So that a long English word also matches its other forms."""
    return word[:-2] if len(word) > 6 and word.isalpha() and word.isascii() else word
