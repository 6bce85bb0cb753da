"""Takes the last landing back, as a landing of its own. Edits made since then are kept."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.actions.projects import MERGING, RENAMING, settle_projects, undo_ruling
from consolidator.entries.changes import raise_if_refused
from consolidator.entries.moves import tombstone
from consolidator.errors import UserError
from consolidator.files.text import decode
from consolidator.gate.batch import Batch
from consolidator.gate.change import Change
from consolidator.model import Note, Write
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX, without_entry
from consolidator.notes.merge import merge, unmerged_notice
from consolidator.notes.parse import is_note, parse_note
from consolidator.store.landing.generated import Generated
from consolidator.store.records import Suppression
from consolidator.store.store import Store


@dataclass(frozen=True)
class Undone:
    """The landing that was taken back, and the notes that this changed."""

    label: str
    paths: list[Path]


def undo(store: Store) -> Undone:
    landed = store.undo_log.last_undoable()
    if landed is None:
        raise UserError("There is nothing to undo.")
    # A project stays registered: later notes may be in it.
    changes = [change for change in landed.changes if change.path != store.records.projects_path]
    with store.landing(f"Undo: {landed.label}", undoable=False) as plan:
        is_about_projects = landed.label.startswith((MERGING, RENAMING))
        for change in landed.changes:
            if is_about_projects and change.path == store.records.projects_path:
                undo_ruling(store, plan.batch, change)
        stuck = [change for change in changes if not _can_be_undone(plan.batch, change)]
        store.notices += [f"{change.path} has changed since, and was left as it is." for change in stuck]
        left = [path for change in stuck for path in (change.path, change.moved_from) if path]
        writes = [(change, _inverse(store, plan.batch, change, left)) for change in changes if change not in stuck]
        raise_if_refused(plan.batch.propose(*(write for _, write in writes)))
        forgotten = [Suppression(landed.veto, "", "undone", store.today)] if landed.veto else []
        for change, write in writes:
            forgotten += _follow(store, change, write)
        if forgotten:
            raise_if_refused(plan.batch.propose(store.records.adding_forgotten(*forgotten)))
        store.undo_log.mark_undone(landed.id)
    if is_about_projects:
        settle_projects(store)
    return Undone(landed.label, [change.path for change in plan.changes if change.path.suffix == ".md"])


def _can_be_undone(batch: Batch, change: Change) -> bool:
    current, after = batch.read(change.path), None if change.after is None else decode(change.after)
    if change.moved_from and batch.read(change.moved_from) is not None:
        return False
    # Deleting a new note that was edited since would lose the edit.
    return current == after or not is_note(change.path) or None not in (current, after, change.before)


def _inverse(store: Store, batch: Batch, change: Change, left: list[Path]) -> Write:
    """The index lines of the notes that are `left` stay as they are too."""
    before, after = (None if data is None else decode(data) for data in (change.before, change.after))
    current, path = batch.read(change.path), change.moved_from or change.path
    if path.name in (INDEX, RETIRED_INDEX):
        for entry in left:
            before, after = (without_entry(text or "", entry, path)[0] for text in (before, after))
    if current != after:
        before, unmerged = merge(after or "", before or "", current or "")
        store.notices += [unmerged_notice(path, line) for line in unmerged]
    return Write(
        path, before, "undo", change.path if change.moved_from else None, change.before if current == after else None
    )


def _note(store: Store, path: Path, data: bytes | None) -> Note | None:
    folder = store.folder_of(path)
    note = parse_note(path, folder.scope, decode(data)) if folder and data is not None and is_note(path) else None
    return note if note and note.id else None


def _follow(store: Store, change: Change, write: Write) -> list[Suppression]:
    """Puts our record of a note back as it was. A mined note that the landing made is never made again."""
    old, new = _note(store, write.path, change.before), _note(store, change.path, change.after)
    record = next((item for item in store.generated.with_id(new.id) if item.scope == new.scope), None) if new else None
    if new:
        store.generated.drop(new.id, new.scope)
    if old:
        before, after = decode(change.before or b""), decode(change.after or b"")
        text = merge(after, before, record.text)[0] if record else before
        store.generated.save(Generated(old.id, old.scope, old.path, text))
    was_mined = new is not None and record is not None and (new.kind != "feedback" or bool(new.evidence))
    return [tombstone(new, "undone", store.today)] if new and was_mined and not old else []
