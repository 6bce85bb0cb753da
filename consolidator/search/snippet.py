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
    stems = [(t.text[:-2] if len(t.text) > 6 and t.text.isalpha() and t.text.isascii() else t.text) for t in terms]
    wanted = re.compile("|".join(map(re.escape, sorted(stems, key=len, reverse=True))), re.IGNORECASE)
    page = [line for line in LINK_TARGET.sub("", note.body).split("\n") if not line.startswith(("# ", "<!--"))]
    lines = [*said.split("\n"), *(unescape(line.lstrip(">-# ")) for line in page)]
    best = flatten(max(lines, key=lambda line: len({found.lower() for found in wanted.findall(normalize(line))})))
    first = wanted.search(normalize(best))
    if first is None:
        return flatten(said or note.description)[:SNIPPET_LENGTH]
    start = max(0, min(first.start() - SNIPPET_LENGTH // 4, len(best) - SNIPPET_LENGTH))
    start = max(best.rfind(" ", max(0, start - 15), start) + 1 or start, 0)
    end = start + SNIPPET_LENGTH
    return "…" * (start > 0) + best[start:end] + "…" * (end < len(best))
