"""Follows what the user did to the files by hand. A note that they deleted is never made again."""

from consolidator.actions.taken_by_git import put_back, taken_by_git
from consolidator.entries.moves import Entries, tombstone
from consolidator.files.disk import is_missing_or_empty
from consolidator.gate.batch import Batch
from consolidator.model import Note
from consolidator.notes.pages.base import is_as_generated
from consolidator.notes.pages.kinds import PageKey
from consolidator.notes.parse import parse_note
from consolidator.notes.strays import is_archive
from consolidator.store.hand_edits import returned_notes
from consolidator.store.landing.generated import Generated
from consolidator.store.store import Store
from consolidator.text.prose import count_of


def follow_hand_edits(store: Store, is_writing: bool = True) -> None:
    """A command that only reads leaves alone what git took away: the user may be about to switch back."""
    returned = returned_notes(store)
    with store.landing("Follow hand edits", undoable=False) as plan:
        if not store.home.memory.exists():
            _start_afresh(store)
            return
        _follow_renamed_projects(store, plan.batch)
        _follow_moved_entries(store, plan.batch)
        _follow_returned(store, plan.batch, returned)
        missing = _deleted(store)
        taken = taken_by_git(store, missing)
        _record_deletions(store, plan.batch, [note for note in missing if note not in taken])
        if is_writing:
            put_back(store, plan.batch, taken)
        elif taken:
            store.notices.append(f"Git took {count_of(len(taken), 'note')} away, which the next `run` puts back.")


def _follow_returned(store: Store, batch: Batch, returned: list[Note]) -> None:
    for note in returned:
        kept = [
            record
            for record in store.records.forgotten()
            if (record.id, record.how) != (note.id, "deleted") or (note.is_page and record.scope != note.scope)
        ]
        batch.propose(store.records.saving_forgotten(kept))
        text = batch.read(note.path) or ""
        if not note.is_page or is_as_generated(text):
            store.generated.save(Generated(note.id, note.scope, note.path, text))
        if note.is_page:
            store.sessions.mark_dirty(store.facts.sessions_of(note.scope, PageKey.from_id(note.id)))
        elif note.state == "active":
            Entries(store, batch, "user").relist(note, note.path)


def _deleted(store: Store) -> list[Generated]:
    """Not what has yet to land, nor what lies in an adopted folder that cannot be looked into."""
    missing = store.generated.deleted()
    if not missing:
        return []
    pending = store.undo_log.pending_paths()
    unseen = [folder for folder in store.folders.adopted if is_missing_or_empty(folder.path)]
    return [note for note in missing if note.path not in pending and store.folder_of(note.path) not in unseen]


def _start_afresh(store: Store) -> None:
    """The whole memory is gone, with the list of deletions: that is a loss, and not a wish to delete each page."""
    for note in store.generated.deleted():
        store.generated.drop(note.id, note.scope)
    store.sessions.mark_scope_dirty(None)
    store.notices.append(f"{store.home.memory} was missing. `run` draws its pages again from the ledger.")


def _follow_renamed_projects(store: Store, batch: Batch) -> None:
    projects = store.projects()
    known = {project.slug for project in projects.all()}
    for note in store.generated.deleted():
        if note.id.startswith("session:") and note.scope in known and not store.folders.own(note.scope).exists():
            for scope, _ in store.index.paths_with_id(note.id):
                if scope and scope not in known and not is_archive(scope):
                    projects.rename(note.scope, scope)
                    store.generated.move_scope(note.scope, scope)
                    store.sessions.mark_scope_dirty(note.scope)
                    known.add(scope)
    if projects.merged:
        batch.propose(store.records.saving_projects(projects.all()))


def _follow_moved_entries(store: Store, batch: Batch) -> None:
    """Moving a file out of `proposed/`, or to another scope, accepts or promotes it."""
    entries = Entries(store, batch, "user")
    for known in store.generated.moved_entries():
        scope, path = store.index.paths_with_id(known.id)[0]
        if entry := store.index.at(path):
            entries.relist(entry, known.path)
        store.generated.drop(known.id, known.scope)
        store.generated.save(Generated(known.id, scope, path, known.text))


def _record_deletions(store: Store, batch: Batch, deleted: list[Generated]) -> None:
    notes = [parse_note(known.path, known.scope, known.text) for known in deleted]
    if notes and not batch.propose(
        store.records.adding_forgotten(*(tombstone(n, "deleted", store.today) for n in notes))
    ):
        for note in notes:
            store.generated.drop(note.id, note.scope)
            if note.kind == "feedback":
                batch.propose(*Entries(store, batch, "user").unlisting(note))
            else:  # the pages that link to it are drawn again
                store.sessions.mark_dirty(store.facts.sessions_of(note.scope, PageKey.from_id(note.id)))
        store.notices.append(f"{count_of(len(deleted), 'note')} that you deleted will not be made again.")
