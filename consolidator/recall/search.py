"""One ranking from three: the notes' text, their entities, and what was said in each session."""

import math
import re
from dataclasses import dataclass

from consolidator.model import USER_SCOPE, Note
from consolidator.notes.markdown import LINK_TARGET, unescape
from consolidator.recall.query import Term, entity_names, terms_of
from consolidator.store.search import Finder
from consolidator.store.store import Store
from consolidator.text.prose import flatten
from consolidator.text.tokens import normalize

_RANK_OFFSET = 10
_SNIPPET_LENGTH = 180
# A session can be in all three rankings, a lesson only in two; and pages that list others repeat their words.
_KIND_WEIGHTS = {"session": 1.0, "topic": 0.9, "overview": 0.5}
_LESSON_WEIGHT = 1.6


@dataclass(frozen=True)
class Result:
    note: Note
    score: float
    snippet: str


def search(store: Store, query: str, scopes: list[str] | None, limit: int) -> list[Result]:
    """Searches `scopes` and the user scope, or with None, everything."""
    terms = terms_of(query)
    if not terms:
        return []
    finder = Finder(store.db, None if scopes is None else [*scopes, USER_SCOPE])
    any_term = " OR ".join(term.match for term in terms)
    messages = finder.by_speech(any_term)
    fused: dict[int, float] = {}
    for ranking in (finder.by_text(any_term), list(messages), finder.by_entity(entity_names(query, terms))):
        for rank, number in enumerate(ranking):
            fused[number] = fused.get(number, 0) + _RANK_OFFSET / (_RANK_OFFSET + rank)
    coverage = _coverage(finder, terms)
    scores = {
        hit.number: fused[hit.number]
        * max(coverage.get(hit.number, 0), 0.1) ** 2
        * (0.7 if hit.state == "proposed" else _KIND_WEIGHTS.get(hit.kind, _LESSON_WEIGHT))
        for hit in finder.hits(list(fused))
    }
    results = []
    for number in sorted(scores, key=lambda number: -scores[number])[:limit]:
        note = store.index.numbered(number)
        said = finder.message(messages[number]) if number in messages else ""
        results.append(Result(note, round(scores[number], 4), _snippet(note, said, terms)))
    return results


def _coverage(finder: Finder, terms: list[Term]) -> dict[int, float]:
    """The share of the query that each note holds, rare terms counting most. One word said often is not enough."""
    total, shares, whole = finder.note_count(), dict[int, float](), 0.0
    for term in terms:
        holders = finder.holding(term.match)
        if holders:
            weight = term.weight * math.log(1 + total / len(holders))
            whole += weight
            for number in holders:
                shares[number] = shares.get(number, 0) + weight
    return {number: share / whole for number, share in shares.items()}


def _snippet(note: Note, said: str, terms: list[Term]) -> str:
    """The stretch of the session or the page that holds most of the terms."""
    stems = [(t.text[:-2] if len(t.text) > 6 and t.text.isalpha() and t.text.isascii() else t.text) for t in terms]
    wanted = re.compile("|".join(map(re.escape, sorted(stems, key=len, reverse=True))), re.IGNORECASE)
    page = [line for line in LINK_TARGET.sub("", note.body).split("\n") if not line.startswith(("# ", "<!--"))]
    lines = [*said.split("\n"), *(unescape(line.lstrip(">-# ")) for line in page)]
    best = flatten(max(lines, key=lambda line: len({found.lower() for found in wanted.findall(normalize(line))})))
    first = wanted.search(normalize(best))
    if first is None:
        return flatten(said or note.description)[:_SNIPPET_LENGTH]
    start = max(0, min(first.start() - _SNIPPET_LENGTH // 4, len(best) - _SNIPPET_LENGTH))
    start = max(best.rfind(" ", max(0, start - 15), start) + 1 or start, 0)
    end = start + _SNIPPET_LENGTH
    return "…" * (start > 0) + best[start:end] + "…" * (end < len(best))
