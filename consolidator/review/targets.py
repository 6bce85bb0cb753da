"""The entries that another is most likely to be merged into."""

from collections import Counter

from consolidator.entries.moves import rule_of
from consolidator.language.stance import relation, terms_in
from consolidator.model import Note
from consolidator.scopes import visible_from
from consolidator.search.semantic.shortlist import near_entries
from consolidator.store.store import Store

_MOST_TARGETS = 5
_OTHER_PROJECT_FACTOR = 0.5


def merge_targets(store: Store, entry: Note) -> list[Note]:
    """Likeliest first. A shared term counts for more the fewer entries have it."""
    others = [other for other in store.entries() if _could_take(store, other, entry)]
    terms = {other.path: _terms_of(other) for other in others}
    holders = Counter(term for held in terms.values() for term in held)
    own_terms, scopes = _terms_of(entry), visible_from(store.scopes_of(entry.scope))
    scores = {path: sum(1 / holders[term] for term in held & own_terms) for path, held in terms.items()}
    for first, second, nearness in near_entries(store):
        for one, other in ((first, second), (second, first)):
            if one.path == entry.path and other.path in scores:
                scores[other.path] += nearness
    for other in others:
        if other.scope not in scopes:
            scores[other.path] *= _OTHER_PROJECT_FACTOR
    likely = [other for other in others if scores[other.path]]
    return sorted(likely, key=lambda other: (-scores[other.path], other.state, other.path))[:_MOST_TARGETS]


def _could_take(store: Store, target: Note, entry: Note) -> bool:
    folder = store.folder_of(target.path)
    if target.path == entry.path or target.state == "retired" or not (folder and folder.writable):
        return False
    return relation(rule_of(target), rule_of(entry)) != "opposite"


def _terms_of(entry: Note) -> frozenset[str]:
    return terms_in(" ".join([rule_of(entry), *entry.keywords, *entry.triggers]))
