"""Makes sure that what the user removed stays removed."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.errors import UserError
from consolidator.gate.batch import Batch
from consolidator.lifecycle.sessions import plan_pages
from consolidator.notes.page import PageKey
from consolidator.store.records import Forgotten
from consolidator.store.store import Store

_SHORTEST_PREFIX = 6


def record_deletions(store: Store, batch: Batch) -> None:
    """Notes which mined notes were deleted by hand, and has the pages that linked to them drawn again."""
    deleted = store.written.deleted()
    records = [Forgotten(note.id, note.scope, "deleted", store.today) for note in deleted]
    if records and not batch.propose(store.records.saving_forgotten([*store.records.forgotten(), *records])):
        for note in deleted:
            store.written.drop(note.id, note.scope)
            store.ledger.mark_dirty(store.facts.sessions_of(note.scope, PageKey.from_id(note.id)))


@dataclass(frozen=True)
class Erased:
    session: str
    observations: int
    removed: list[Path]
    updated: list[Path]


def erase_session(store: Store, name: str) -> Erased:
    """Removes a session's observations and pages, and refuses its input from now on."""
    session = _session_called(store, name)
    page = PageKey("session", session)
    with store.landing("Forget a session", undoable=False) as plan:
        record_deletions(store, plan.batch)
        # With the database lost, the page may be all that is left of the session.
        touched = store.facts.pages_of(session) | {(scope, page) for scope, _ in store.index.paths_with_id(page.id)}
        store.facts.replace(session, "", None)
        count = store.ledger.forget(session)
        plan_pages(store, plan.batch, touched, erasing=True)
        record = Forgotten(page.id, "", "erased", store.today)
        plan.batch.propose(store.records.saving_forgotten([*store.records.forgotten(), record]))
    store.scrub()
    notes = [change for change in plan.changes if change.path.suffix == ".md"]
    return Erased(session, count, [c.path for c in notes if c.after is None], [c.path for c in notes if c.after])


def _session_called(store: Store, name: str) -> str:
    matches = store.ledger.session_ids(name)
    if name in matches or store.index.paths_with_id(PageKey("session", name).id):
        return name
    if len(matches) == 1 and len(name) >= _SHORTEST_PREFIX:
        return matches[0]
    if len(matches) > 1 and len(name) >= _SHORTEST_PREFIX:
        raise UserError(f"Several sessions begin with {name!r}: {', '.join(matches[:5])}")
    raise UserError(
        f"No session is called {name!r}. Each session page has its id, as does `list --kind session --json`."
    )
