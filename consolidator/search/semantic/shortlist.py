"""Pairs that are worth a closer look. Opposite rules are near in meaning too, so nothing may be decided on these."""

from collections.abc import Sequence

from consolidator.home.config import Config, Home
from consolidator.model import Note
from consolidator.scopes import is_shared
from consolidator.search.semantic.model import errors_as_notices, load
from consolidator.search.semantic.nearest import prepare_search
from consolidator.store.index.passages import cleaned, of_headline
from consolidator.store.store import Store
from consolidator.text.unicode import printable

_NEAR = 0.6
_ROWS_AT_ONCE = 1000


def near_entries(store: Store) -> list[tuple[Note, Note, float]]:
    """Pairs of active or proposed entries that one project would see together and that say much the same.

    Nearest first, and none if search by meaning is off or broken. A store that is open for writing keeps its lock,
    so nothing is embedded for it, and entries without a vector are left out.
    """
    if not store.config.semantic_enabled or not prepare_search(store):
        return []
    with errors_as_notices(store.notices):
        from consolidator.search.semantic.encoder import cosines

        encoder = load(store.home, store.config)
        live = [(entry, of_headline(entry.headline)) for entry in store.entries() if entry.state != "retired"]
        saved = store.index.vectors.saved(encoder.identity, (text for _, text in live))
        entries = [entry for entry, text in live if text in saved]
        vectors = [saved[text] for _, text in live if text in saved]
        project_of = {scope: store.scopes_of(scope)[0] for scope in {entry.scope for entry in entries}}
        least = encoder.chance + _NEAR * (1 - encoder.chance)
        pairs = []
        for start in range(0, len(entries), _ROWS_AT_ONCE):
            table = cosines(vectors[start : start + _ROWS_AT_ONCE], vectors)
            for row, column in zip(*(table >= least).nonzero(), strict=True):
                first, second = entries[start + row], entries[column]
                same_project = project_of[first.scope] == project_of[second.scope]
                seen_together = same_project or is_shared(first.scope) or is_shared(second.scope)
                if start + row < column and seen_together:
                    pairs.append((first, second, encoder.closeness(float(table[row, column]))))
        return sorted(pairs, key=lambda pair: -pair[2])
    return []


def nearest_statements(
    home: Home, config: Config, reminders: Sequence[str], statements: Sequence[str], notices: list[str], limit: int = 3
) -> dict[str, list[tuple[str, float]]]:
    """For each reminder, the `limit` nearest statements with their closeness; nearest first, however far that is.

    Empty if search by meaning is off or broken. It needs no store, so call it without the lock. Everything is embedded
    at each call: pass all the reminders at once.
    """
    if not config.semantic_enabled or not reminders or not statements:
        return {}
    with errors_as_notices(notices):
        encoder = load(home, config)
        from consolidator.search.semantic.encoder import cosines

        distinct = list(dict.fromkeys(statements))
        passages = {text: cleaned(printable(text)) for text in (*reminders, *distinct)}
        vectors = encoder.passages(sorted(set(passages.values())))
        table = cosines([vectors[passages[text]] for text in reminders], [vectors[passages[text]] for text in distinct])
        return {
            reminder: [(distinct[i], encoder.closeness(float(row[i]))) for i in (-row).argsort(kind="stable")[:limit]]
            for reminder, row in zip(reminders, table, strict=True)
        }
    return {}
