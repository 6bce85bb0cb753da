"""Lands approved changes, so that a batch either never happened or is finished by the next command.

Files and SQLite cannot share a transaction. New content is staged beside its target, the transaction that lists it as
pending is the commit point, and `finish` then renames it into place. `finish` is also all of recovery.
"""

import errno
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from consolidator.files.disk import NO_SPACE, is_missing_or_empty, replace, stamp, sync, sync_folder
from consolidator.files.text import decode, encode, read_bytes, read_text
from consolidator.gate.change import Change
from consolidator.home.paths import CONFLICTS, SPOOL, STAGING
from consolidator.notes.conflicts import has_conflict
from consolidator.notes.memory_index import INDEX
from consolidator.store.db.database import Connection, column, rows, transaction
from consolidator.store.folders import Folders
from consolidator.store.index.writer import IndexWriter
from consolidator.store.landing.generated import GeneratedNotes
from consolidator.store.landing.git import GitError, GitRepository
from consolidator.store.landing.late_lines import replace_if_unchanged
from consolidator.store.landing.undo_log import UndoLog
from consolidator.text.prose import digest

if TYPE_CHECKING:
    from consolidator.gate.batch import Approved

_LANDINGS_KEPT = 20
_MERGE_ATTEMPTS = 5


class Landing:
    """Stages changes, puts them in place, and commits them to git. It needs the store's lock."""

    def __init__(
        self, home: Path, db: Connection, folders: Folders, index: IndexWriter, git: GitRepository, notices: list[str]
    ) -> None:
        self._home = home
        self._db = db
        self._folders = folders
        self._index = index
        self._git = git
        self._notices = notices
        self._staging_list = home / STAGING

    def stage(self, approved: "Approved", label: str, undoable: bool, veto: str) -> None:
        """Call inside the batch's transaction."""
        if not approved.changes:
            return
        db, key = self._db, self._folders.key
        staged = {change: _staging_name(change.path) for change in approved.changes if change.after is not None}
        # Listed first, so that whatever a crash leaves in any folder can be cleared away.
        self._staging_list.write_text(json.dumps([str(path) for path in staged.values()]), "utf-8")
        for change, path in staged.items():
            _write_like(path, change.after or b"", change.moved_from or change.path)
        for path in staged.values():
            sync(path)
        for folder in _folders_of(list(staged.values()), self._home):
            sync_folder(folder)
        db.execute("INSERT INTO landings (label, undoable, veto) VALUES (?, ?, ?)", (label, undoable, veto))
        landing = db.last_insert_rowid()
        for change in approved.changes:
            moved_from = key(change.moved_from) if change.moved_from else None
            staged_at = key(staged[change]) if change in staged else None
            db.execute(
                "INSERT INTO changes (landing, path, moved_from, staged, before, after) VALUES (?, ?, ?, ?, ?, ?)",
                (landing, key(change.path), moved_from, staged_at, change.before, change.after),
            )
        UndoLog(db, self._folders).clear(up_to=landing - _LANDINGS_KEPT)

    def consume(self, spool_file: Path, seen: str) -> None:
        """The file is removed once the batch has landed, unless it has changed since it was `seen`."""
        self._db.execute("REPLACE INTO consumed VALUES (?, ?)", (os.fsencode(spool_file.name), seen))

    def finish(self) -> None:
        db, path = self._db, self._folders.path
        sql = """SELECT changes.rowid, path, before, after, moved_from, staged, label
                 FROM changes JOIN landings ON landings.id = landing WHERE pending ORDER BY +changes.rowid"""
        touched: list[Path] = []
        still_staged: set[str] = set()
        done, last_label = [], ""
        for number, key, before, after, moved_from, staged, label in rows(db, sql):
            change = Change(path(key), before, after, path(moved_from) if moved_from else None)
            if self._has_to_wait(change):
                still_staged.add(str(path(staged or key)))
                continue
            try:
                self._apply(change, path(staged) if staged else None)
            except OSError as error:
                if error.errno in NO_SPACE:
                    raise  # it stays pending
                self._set_aside(change, f"it could not be replaced ({error.strerror})")
            touched.append(change.path)
            if change.moved_from:
                touched.append(change.moved_from)
            done.append((number,))
            last_label = label
        for folder in _folders_of([path.resolve() for path in touched], self._home):
            sync_folder(folder)
        if done:
            with transaction(db):
                self._index.update(touched)
                self.queue_for_git(touched, last_label)
                db.executemany("UPDATE changes SET pending = 0 WHERE rowid = ?", done)
        self._clear_staging(still_staged)
        self._empty_spool()

    def _has_to_wait(self, change: Change) -> bool:
        """Whether its adopted folder went away, or turned read-only, after the change was committed."""
        if change.path.is_relative_to(self._folders.memory):
            return False
        folder = self._folders.holding(change.path)
        if folder is None:
            return False
        is_unmounted = change.after and is_missing_or_empty(folder.path)
        if os.access(folder.path, os.W_OK) and not is_unmounted:
            return False
        self._tell_once(f"Changes to {folder.path} wait until it can be written again.")
        return True

    def _tell_once(self, notice: str) -> None:
        if notice not in self._notices:
            self._notices.append(notice)

    def _apply(self, change: Change, staged: Path | None) -> None:
        if staged and not staged.exists():
            if self._folders.holding(change.path) is None and not change.path.parent.exists():
                self._set_aside(change, "its folder is gone, and is no longer adopted")
            return  # otherwise it has landed already
        if change.moved_from and os.path.lexists(change.moved_from) and not os.path.lexists(change.path):
            _move(change.moved_from, change.path, staged or change.path)
        current = read_bytes(change.path)
        if change.moved_from and current is not None and read_bytes(change.moved_from) == current:
            change.moved_from.unlink()  # it was copied from another file system
        if staged is None or change.after is None:
            if current == change.before:
                change.path.unlink()
            elif current is not None:
                self._notices.append(f"{change.path} was edited while it was being removed, so it stays.")
        elif current == change.before:
            if not _put_in_place(staged, change.path, current):
                self._merge(change, staged)
        elif current is None:
            self._notices.append(f"{change.path} was deleted while it was being updated, so it stays deleted.")
        else:
            self._merge(change, staged)

    def _merge(self, change: Change, staged: Path) -> None:
        from consolidator.notes.merge import merge, unmerged_notice

        base = None if change.before is None else decode(change.before)
        # The staged file stays until the end: it marks the change as not landed, and merging twice adds nothing.
        partial = staged.with_suffix(".partial")
        for _ in range(_MERGE_ATTEMPTS):
            current = change.path.read_bytes()
            merged, unmerged = merge(base, decode(change.after or b""), decode(current))
            _write_like(partial, encode(merged, current), change.path)
            sync(partial)
            if _put_in_place(partial, change.path, current):
                staged.unlink()
                self._notices += [unmerged_notice(change.path, line) for line in unmerged]
                return
        self._set_aside(change, "another program kept changing it")

    def _set_aside(self, change: Change, why: str) -> None:
        notice = f"{change.path} was left as it is, because {why}."
        if change.after is not None:
            kept = self._home / CONFLICTS / change.path.name
            if read_bytes(kept) not in (None, change.after):
                kept = kept.with_stem(f"{kept.stem}-{digest(decode(change.after))[:8]}")
            kept.parent.mkdir(exist_ok=True)
            kept.write_bytes(change.after)
            notice += f" The new text is in {kept}."
        # Otherwise a note that never arrived would be taken for one that the user deleted.
        GeneratedNotes(self._db, self._folders).drop_at(change.path)
        self._notices.append(notice)

    def _clear_staging(self, still_needed: set[str]) -> None:
        if self._staging_list.exists():
            try:
                leftovers = json.loads(self._staging_list.read_text("utf-8"))
            except ValueError:  # cut short, so nothing was staged yet
                leftovers = []
            for leftover in filter(os.path.lexists, set(leftovers) - still_needed):
                with suppress(OSError):  # a hidden file in a folder that has turned read-only stops nothing
                    Path(leftover).with_suffix(".partial").unlink(missing_ok=True)
                    os.unlink(leftover)
            self._staging_list.unlink()

    def _empty_spool(self) -> None:
        consumed = rows(self._db, "SELECT path, stamp FROM consumed")
        for name, seen in consumed:
            file = self._home / SPOOL / os.fsdecode(name)
            with suppress(FileNotFoundError, PermissionError):  # one that stays is read again, and adds nothing
                if stamp(file.stat()) == seen:
                    file.unlink()
        if consumed:
            self._db.execute("DELETE FROM consumed")

    def queue_for_git(self, paths: list[Path], label: str) -> None:
        keys = [key for key in map(self._folders.key, paths) if not os.path.isabs(key)]
        self._db.executemany("INSERT OR IGNORE INTO uncommitted VALUES (?, ?)", [(key, label) for key in keys])

    def commit_to_git(self) -> None:
        """What git could not take stays listed, and goes with the next commit."""
        db = self._db
        keys = column(db, "SELECT path FROM uncommitted")
        if not keys or not self._folders.memory.is_dir():
            return
        if not self._git.folder.exists():  # a new history begins with all that there is
            keys = sorted({*keys, *(key for key in column(db, "SELECT path FROM files") if not os.path.isabs(key))})
        conflicted = {key for key in keys if self._holds_conflict(key)}
        for key in sorted(conflicted):
            self._tell_once(f"{self._folders.path(key)} holds conflict markers, and is committed once they are gone.")
        keys = [key for key in keys if key not in conflicted]
        if not keys or self._git.pause():
            return
        try:
            self._git.commit(keys, "; ".join(column(db, "SELECT DISTINCT label FROM uncommitted")[-3:]))
        except (GitError, OSError) as error:
            self._tell_once(f"The files are saved, but not in the git history: {error}.")
        else:
            db.execute("DELETE FROM uncommitted WHERE path IN (SELECT value FROM json_each(?))", (json.dumps(keys),))

    def _holds_conflict(self, key: str) -> bool:
        try:
            return has_conflict(read_text(self._folders.path(key)) or "")
        except OSError:
            return False


def _staging_name(target: Path) -> Path:
    """Beside the file that a link points to, which is on the same file system as that file."""
    folder = target.resolve().parent if target.is_symlink() else target.parent
    return folder / f".consolidator-{os.urandom(8).hex()}.tmp"


def _put_in_place(source: Path, target: Path, seen: bytes | None) -> bool:
    """False if the target is no longer what was `seen`. Clients append to an index whenever they like."""
    if seen is not None and target.name == INDEX:
        return replace_if_unchanged(source, target.resolve(), seen)
    if read_bytes(target) != seen:
        return False
    replace(source, target.resolve())
    return True


def _move(source: Path, target: Path, staged: Path) -> None:
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _replace(target, source.read_bytes(), staged, source)


def _replace(target: Path, data: bytes, staged: Path, model: Path) -> None:
    partial = staged.with_suffix(".partial")
    _write_like(partial, data, model)
    sync(partial)
    replace(partial, target.resolve())


def _write_like(path: Path, data: bytes, model: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(data)
    # The only mode on Windows is "read-only", and such a file could be neither synced nor cleared away.
    if os.name != "nt" and model.exists():
        shutil.copymode(model, path)


def _folders_of(paths: list[Path], home: Path) -> set[Path]:
    """The folders whose lists of names must be synced: each file's own, and those above it that may be new."""
    folders = {path.parent for path in paths}
    folders.update(above for folder in list(folders) for above in folder.parents if above.is_relative_to(home))
    return {folder for folder in folders if folder.is_dir()}
