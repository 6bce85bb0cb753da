"""The notes nearest in meaning to a query."""

from consolidator.capture.secrets import redact
from consolidator.semantic.loading import carrying_on, load
from consolidator.store.database import transaction
from consolidator.store.store import Store
from consolidator.store.vectors import Passage
from consolidator.text.unicode import printable

# A search embeds this much of what is waiting, so that a note just written is found without a run.
_NEW_NOTES = 100
_NEW_PASSAGES = 96


def nearest_notes(store: Store, query: str, notes: list[int], limit: int) -> list[tuple[Passage, float]]:
    """The best passage of each note and its similarity, best first. Nothing if the feature is off or broken."""
    if not store.config.semantic_enabled or not notes:
        return []
    vectors, may_write = store.index.vectors, not store.is_dry_run and not store.db.in_transaction
    with carrying_on(store.notices):
        encoder = load(store.home, store.config)
        if may_write:
            with transaction(store.db):
                vectors.split(_NEW_NOTES)
        waiting = vectors.waiting(encoder.identity, _NEW_PASSAGES + 1)
        fresh = encoder.passages(waiting[:_NEW_PASSAGES])
        if may_write and fresh:
            with transaction(store.db):
                vectors.save(encoder.identity, fresh)
        if len(waiting) > _NEW_PASSAGES:
            store.notices.append("Some notes are not yet found by meaning. `consolidator run` embeds them.")
        return vectors.nearest(encoder.identity, encoder.query(redact(printable(query[:4000]))), notes, fresh, limit)
    return []
