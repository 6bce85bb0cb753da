"""The notes nearest in meaning to a query."""

from consolidator.semantic.backlog import embed_in_passing
from consolidator.semantic.loading import carrying_on, load
from consolidator.store.vectors import Passage
from consolidator.store.view import View
from consolidator.text.unicode import printable

_DEPTH = 200


def catch_up(store: View) -> bool:
    """Frees the store for others, embeds what is newest, and says whether the model works. Call it before any query."""
    with carrying_on(store.notices):
        store.let_go()
        load(store.home, store.config)
        embed_in_passing(store.home, store.config, store.notices)
        return True
    return False


def nearest_notes(store: View, query: str, notes: list[int]) -> list[tuple[Passage, float]]:
    """The best passage of each note and its closeness, best first. Nothing if the feature is broken."""
    with carrying_on(store.notices):
        encoder = load(store.home, store.config)
        found = store.index.vectors.nearest(encoder.identity, encoder.query(printable(query[:4000])), notes, _DEPTH)
        return [(passage, encoder.closeness_to_query(cosine)) for passage, cosine in found]
    return []
