"""Finds the notes that the user deleted, moved or put back by hand. `actions.hand_edits` acts on them."""

from consolidator.model import Note
from consolidator.store.store import Store


def has_edits_to_follow(store: Store) -> bool:
    """If it finds none, later commands do not look again until a file changes."""
    if not store.generated.may_have_edits():
        return False
    if returned_notes(store) or store.generated.deleted() or store.generated.moved_entries():
        return True
    store.generated.note_edits_followed()
    return False


def returned_notes(store: Store) -> list[Note]:
    """The notes that the user deleted, and has now put back, say from the trash."""
    returned = {}
    for record in store.records.forgotten():
        if record.how != "deleted":
            continue
        for scope, path in store.index.paths_with_id(record.id):
            note = store.index.at(path)
            # Pages of different projects may share an id, and entries do not.
            if note and (scope == record.scope or note.kind == "feedback"):
                returned[path] = note
    return list(returned.values())
