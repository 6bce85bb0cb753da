"""The notes nearest in meaning to a query."""

from consolidator.search.semantic.backlog import embed_newest
from consolidator.search.semantic.model import errors_as_notices, load
from consolidator.store.index.vectors import Passage
from consolidator.store.view import View
from consolidator.text.unicode import printable

_DEPTH = 200


def prepare_search(store: View) -> bool:
    """Frees the store for others, embeds what is newest, and says whether the model works. Call it before any query."""
    with errors_as_notices(store.notices):
        store.release_lock()
        load(store.home, store.config)
        embed_newest(store.home, store.config, store.notices)
        return True
    return False


def nearest_notes(store: View, query: str, notes: list[int]) -> list[tuple[Passage, float]]:
    """The best passage of each note and its closeness, best first. Nothing if the feature is broken."""
    with errors_as_notices(store.notices):
        encoder = load(store.home, store.config)
        found = store.index.vectors.nearest(encoder.identity, encoder.query(printable(query[:4000])), notes, _DEPTH)
        return [(passage, encoder.closeness_to_query(cosine)) for passage, cosine in found]
    return []
