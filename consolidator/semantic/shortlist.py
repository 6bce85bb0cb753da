"""Pairs that are worth a closer look. Opposite rules are near in meaning too, so nothing may be decided on these."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from consolidator.capture.secrets import redact
from consolidator.model import Note
from consolidator.semantic.loading import carrying_on, load
from consolidator.store.passages import cleaned
from consolidator.store.store import Store
from consolidator.text.unicode import printable

if TYPE_CHECKING:
    from consolidator.semantic.bert import Floats

NEAR = 0.6


def near_entries(store: Store, threshold: float = NEAR) -> list[tuple[Note, Note, float]]:
    """Pairs of active or proposed entries, of any scopes, whose reminders are near in meaning; nearest first.

    Empty if search by meaning is off or broken. It downloads and writes nothing.
    """
    if not store.config.semantic_enabled:
        return []
    entries = [entry for entry in store.entries() if entry.state != "retired" and entry.reminder]
    reminders = [entry.reminder for entry in entries]
    table = _similarities(store, reminders, reminders) if len(entries) > 1 else None
    if table is None:
        return []
    near = zip(*(table >= threshold).nonzero(), strict=True)
    pairs = [(entries[a], entries[b], round(float(table[a, b]), 3)) for a, b in near if a < b]
    return sorted(pairs, key=lambda pair: -pair[2])


def nearest_statements(
    store: Store, reminders: Sequence[str], statements: Sequence[str], limit: int = 3
) -> dict[str, list[tuple[str, float]]]:
    """For each reminder, the `limit` nearest statements with their similarity; nearest first, however far that is.

    Empty if search by meaning is off or broken. It downloads and writes nothing, so the statements are embedded
    at each call: pass all the reminders at once.
    """
    distinct = list(dict.fromkeys(statements))
    table = _similarities(store, reminders, distinct) if store.config.semantic_enabled else None
    if table is None:
        return {}
    return {
        reminder: [(distinct[index], round(float(row[index]), 3)) for index in (-row).argsort(kind="stable")[:limit]]
        for reminder, row in zip(reminders, table, strict=True)
    }


def _similarities(store: Store, rows: Sequence[str], columns: Sequence[str]) -> "Floats | None":
    if not rows or not columns:
        return None
    with carrying_on(store.notices):
        encoder = load(store.home, store.config)
        from consolidator.semantic.encoder import similarities

        passages = {text: cleaned(redact(printable(text))) for text in (*rows, *columns)}
        vectors = store.index.vectors.saved(encoder.identity, passages.values())
        vectors |= encoder.passages(sorted(set(passages.values()) - vectors.keys()))
        return similarities([vectors[passages[text]] for text in rows], [vectors[passages[text]] for text in columns])
    return None
