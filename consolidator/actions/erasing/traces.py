"""Removes what repeats a forgotten session's words outside its notes: links, paths, logs and hook state."""

from typing import Any

from consolidator.actions.erasing.places import files_under, text_of
from consolidator.actions.erasing.waiting_input import purge_records
from consolidator.files.text import replace_text
from consolidator.gate.batch import Batch
from consolidator.home import paths
from consolidator.model import Write
from consolidator.notes.markdown import linked_paths
from consolidator.store.ledger import rewriting
from consolidator.store.store import Store

_LOGS = (paths.ERROR_LOG, paths.HOOK_RUN_LOG, paths.HOOK_ERROR_LOG, f"{paths.HOOK_ERROR_LOG}.old")


def unlink_pages(store: Store, batch: Batch) -> None:
    """For a page that cannot be drawn again, because it was edited or the ledger has lost its sessions."""
    removed = {change.path for change in batch.approve().changes if change.after is None}
    names = {path.name for path in removed}
    for page in store.index.notes():
        if page.is_page and any(name in page.body for name in names) and (text := batch.read(page.path)):
            lines = text.split("\n")
            kept = [
                line for line in lines if not line.startswith("- ") or removed.isdisjoint(linked_paths(line, page.path))
            ]
            if kept != lines:
                batch.propose(Write(page.path, "\n".join(kept), "undo"))


def drop_paths_of_lost_notes(store: Store, batch: Batch) -> None:
    """Other sessions were shown the notes by their paths. Call it inside the landing that removes them."""

    def is_gone(name: str) -> bool:
        path = store.folders.path(name)
        return batch.frees(path) or not path.exists()

    def shows_a_lost_note(record: Any) -> bool:
        notes = record.get("notes") if isinstance(record, dict) and record.get("kind") == "shown" else None
        return isinstance(notes, list) and any(is_gone(str(name)) for name in notes)

    rewriting.drop_mentions(store.db, is_gone)
    purge_records(store.home.spool, shows_a_lost_note)
    for file in files_under(store.home.root / paths.SHOWN):
        lines = (text_of(file) or "").splitlines()
        kept = [line for line in lines if not is_gone(line.partition(" ")[2])]
        if kept != lines:
            replace_text(file, "".join(f"{line}\n" for line in kept))


def drop_working_files(store: Store, batch: Batch, session: str) -> None:
    root, name = store.home.root, "".join(filter(str.isalnum, session))[:100]
    # No line of a log says whose words it holds. A subagent's files begin with its session's name.
    for file in [*(root / log for log in _LOGS), *root.glob(f"{paths.HOOKS}/*/{name or 'none'}*")]:
        file.unlink(missing_ok=True)
    changes = batch.approve().changes
    gone = {change.path.name for change in changes if change.after is None}
    gone |= {change.moved_from.name for change in changes if change.moved_from}
    for file in files_under(root / paths.CONFLICTS):
        text = text_of(file) or ""
        is_its_own = f"session: {session} " in text or f'"session:{session}"' in text
        if is_its_own or file.name in gone or any(name in text for name in gone - {"README.md"}):
            file.unlink()
