"""One ranking from four: the notes' text, their entities, what was said in each session, and nearness in meaning."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from consolidator.language.wordlists import word_list
from consolidator.model import Note
from consolidator.scopes import visible_from
from consolidator.search.query import Term, entity_names, terms_of
from consolidator.search.snippet import SNIPPET_LENGTH, snippet
from consolidator.store.index.search import Filters, Finder, Hit
from consolidator.store.index.vectors import Passage
from consolidator.store.team import team_rules_out_of_force
from consolidator.store.view import View
from consolidator.text.prose import shorten

_RANK_OFFSET = 10
_AROUND_LENGTH = 80
# A session can be in all three rankings by words, a lesson only in two; and pages that list others repeat their words.
_KIND_WEIGHTS = {"session": 1.0, "topic": 0.9, "overview": 0.5, "index": 1.0}
_LESSON_WEIGHT = 1.6
_WHY_WEIGHT = 2.0
_STATE_WEIGHTS = {"proposed": 0.7, "retired": 0.7}
_STALE_WEIGHT = 0.5
_LEAST_CLOSENESS = 0.3
# A good paraphrase gets about 0.5 by this, and a note with all of a query's words gets 1 to 3 by those.
_MEANING_WEIGHT = 2.0


@dataclass
class Explanation:
    """The score is `words` plus `meaning`, times each of `weights`."""

    words: float = 0
    meaning: float = 0
    weights: dict[str, float] = field(default_factory=dict)
    ranks: dict[str, int] = field(default_factory=dict)
    """The note's place, from 1, in each ranking that has it."""
    terms: list[str] = field(default_factory=list)
    """Those of the query's terms that the note holds."""
    coverage: float = 0
    similarity: float | None = None
    passage: str | None = None

    @property
    def score(self) -> float:
        return (self.words + self.meaning) * math.prod(self.weights.values())


class Result(NamedTuple):
    """A note that was found, and why."""

    note: Note
    score: float
    snippet: str
    explanation: Explanation
    stale: str | None
    around: str = ""
    """If the session's conversation matched: the text at which `show --around` opens it."""


def search(
    store: View,
    query: str,
    scopes: list[str] | None,
    limit: int,
    *,
    filters: Filters = Filters(),  # noqa: B008 (it is a tuple)
) -> list[Result]:
    """Searches `scopes` and the user scope, or with None, everything."""
    terms = terms_of(query)
    by_meaning = bool(terms) and store.config.semantic_enabled
    if by_meaning:
        from consolidator.search.semantic.nearest import nearest_notes, prepare_search

        by_meaning = prepare_search(store)
    hidden = [store.folders.key(path) for path in team_rules_out_of_force(store)]
    finder = Finder(store.db, None if scopes is None else visible_from(scopes), filters, hidden)
    stale = {store.folders.key(path): reason for path, reason in store.stale_flags.reasons().items()}
    if not terms:
        return _newest(store, finder, limit, stale) if filters.narrows and not query.strip() else []
    near = nearest_notes(store, query, finder.newest_first()) if by_meaning else []
    found, messages = _by_words(finder, query, terms, beside_meaning=bool(near))
    passages = _add_meaning(found, near)
    hits = finder.hits(list(found))
    asks_why = any(word in query.lower() for word in word_list("asks_why"))
    for hit in hits:
        found[hit.number].weights = _weights(hit, stale)
        if asks_why and hit.kind == "decision":
            found[hit.number].weights["why"] = _WHY_WEIGHT
    results = []
    for number in sorted((hit.number for hit in hits), key=lambda number: -found[number].score)[:limit]:
        note, why = store.index.numbered(number), found[number]
        why.passage = store.index.vectors.text_of(passages[number]) if number in passages else None
        around = shorten(query, _AROUND_LENGTH) if number in messages else ""
        if why.passage and why.meaning > why.words:
            shown = shorten(why.passage, SNIPPET_LENGTH)
            if note.kind == "session" and why.passage not in note.body:
                around = shorten(why.passage, _AROUND_LENGTH)
        else:
            shown = snippet(note, finder.message(messages[number]) if number in messages else "", terms)
        score = round(why.score, 4)
        why.words, why.meaning, why.coverage = round(why.words, 4), round(why.meaning, 4), round(why.coverage, 4)
        results.append(Result(note, score, shown, why, stale.get(store.folders.key(note.path)), around.rstrip("…")))
    return results


def _newest(store: View, finder: Finder, limit: int, stale: dict[str, str]) -> list[Result]:
    """With nothing to score by, stale notes simply come last."""
    numbers = finder.newest_first()
    stale_numbers = {hit.number for hit in finder.hits(numbers) if hit.key in stale}
    results = []
    for number in sorted(numbers, key=lambda number: number in stale_numbers)[:limit]:
        note = store.index.numbered(number)
        why = Explanation(weights={"stale": _STALE_WEIGHT} if number in stale_numbers else {})
        shown = shorten(note.description, SNIPPET_LENGTH)
        results.append(Result(note, 0, shown, why, stale.get(store.folders.key(note.path))))
    return results


def _by_words(
    finder: Finder, query: str, terms: list[Term], beside_meaning: bool
) -> tuple[dict[int, Explanation], dict[int, int]]:
    """The notes found, and the best message of each session among them."""
    any_term = " OR ".join(term.match for term in terms)
    messages = finder.by_speech(any_term)
    rankings = {
        "text": finder.by_text(any_term),
        "speech": list(messages),
        "entity": finder.by_entity(entity_names(query, terms)),
    }
    found: dict[int, Explanation] = {}
    for name, ranking in rankings.items():
        for rank, number in enumerate(ranking, 1):
            found.setdefault(number, Explanation()).ranks[name] = rank
    _add_coverage(found, finder, terms, count_absent=beside_meaning)
    # A paraphrase keeps few of the words. Squared, their share would count for nothing beside meaning.
    power = 1 if beside_meaning else 2
    for why in found.values():
        fused = sum(_RANK_OFFSET / (_RANK_OFFSET + rank - 1) for rank in why.ranks.values())
        why.words = fused * max(why.coverage, 0.1) ** power
    return found, messages


def _add_coverage(found: dict[int, Explanation], finder: Finder, terms: list[Term], count_absent: bool) -> None:
    """The share of the query that each note holds, rare terms counting most. One word said often is not enough.

    A term that no note holds is the mark of a paraphrase. Counting it leaves such a query to be decided by meaning.
    """
    total, whole = finder.note_count(), 0.0
    for term in terms:
        holders = finder.holding(term.match)
        if holders or count_absent:
            weight = term.weight * math.log(1 + total / max(len(holders), 1))
            whole += weight
            for number in holders & found.keys():
                found[number].coverage += weight
                found[number].terms.append(term.text)
    for why in found.values():
        why.coverage /= whole or 1


def _add_meaning(found: dict[int, Explanation], near: list[tuple[Passage, float]]) -> dict[int, Passage]:
    passages = {}
    for rank, (passage, closeness) in enumerate(near, 1):
        if closeness > _LEAST_CLOSENESS:
            why = found.setdefault(passage.note, Explanation())
            why.ranks["meaning"], why.similarity = rank, closeness
            why.meaning = _MEANING_WEIGHT * (closeness - _LEAST_CLOSENESS)
            passages[passage.note] = passage
    return passages


def _weights(hit: Hit, stale: dict[str, str]) -> dict[str, float]:
    if hit.state in _STATE_WEIGHTS:
        weights = {hit.state: _STATE_WEIGHTS[hit.state]}
    else:
        weights = {hit.kind: _KIND_WEIGHTS.get(hit.kind, _LESSON_WEIGHT)}
    if hit.key in stale:
        weights["stale"] = _STALE_WEIGHT
    return weights
