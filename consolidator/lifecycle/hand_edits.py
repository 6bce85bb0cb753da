"""Draws the consequences of what the user did to the files: what they deleted must stay deleted."""

from consolidator.gate.batch import Batch
from consolidator.notes.page import PageKey
from consolidator.store.records import Forgotten
from consolidator.store.store import Store
from consolidator.store.written import Generated
from consolidator.text.prose import count_of


def follow_hand_edits(store: Store) -> None:
    if not store.written.deleted():
        return
    with store.landing("Record deleted notes", undoable=False) as plan:
        if not store.home.memory.exists():
            _start_afresh(store)
            return
        _follow_renamed_projects(store, plan.batch)
        _record_deletions(store, plan.batch, store.written.deleted())


def _start_afresh(store: Store) -> None:
    """The whole memory is gone, with the list of deletions: that is a loss, and not a ruling on each page."""
    for note in store.written.deleted():
        store.written.drop(note.id, note.scope)
    store.ledger.mark_scope_dirty(None)
    store.notices.append(f"{store.home.memory} was missing. `run` draws its pages again from the ledger.")


def _follow_renamed_projects(store: Store, batch: Batch) -> None:
    projects = store.projects()
    known = {project.slug for project in projects.all()}
    for note in store.written.deleted():
        if note.id.startswith("session:") and note.scope in known and not store.folders.own(note.scope).exists():
            for scope, _ in store.index.paths_with_id(note.id):
                if scope and scope not in known:
                    projects.rename(note.scope, scope)
                    store.written.move_scope(note.scope, scope)
                    store.ledger.mark_scope_dirty(note.scope)
                    known.add(scope)
    if projects.merged:
        batch.propose(store.records.saving_projects(projects.all()))


def _record_deletions(store: Store, batch: Batch, deleted: list[Generated]) -> None:
    records = [Forgotten(note.id, note.scope, "deleted", store.today) for note in deleted]
    if records and not batch.propose(store.records.saving_forgotten([*store.records.forgotten(), *records])):
        for note in deleted:
            store.written.drop(note.id, note.scope)
            # The pages that link to it are drawn again.
            store.ledger.mark_dirty(store.facts.sessions_of(note.scope, PageKey.from_id(note.id)))
        store.notices.append(f"{count_of(len(deleted), 'note')} that you deleted will not be made again.")
