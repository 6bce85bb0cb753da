"""Opens a home: takes the lock if the mode needs it, mends the database, and catches up with the files."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from datetime import datetime
from typing import Literal

from consolidator.errors import UserError
from consolidator.home import paths
from consolidator.home.config import Config, Home
from consolidator.notes.pages.kinds import KINDS
from consolidator.store.db import database
from consolidator.store.db.lock import Lock
from consolidator.store.landing.git import GitRepository
from consolidator.store.ledger.observations import Ledger
from consolidator.store.store import Store

Mode = Literal["write", "rebuild", "inspect", "read", "refresh", "peek", "dry-run"]
"""
- `write` waits for the lock. So does `rebuild`, which also checks the database and makes the index again.
- `inspect` waits too, but leaves hand edits unindexed, for `check` to find.
- `read` goes on without the lock if a writer has it. It waits only if the database cannot be read as it is.
- `refresh` is `read` that never waits, and `peek` takes no lock and changes nothing. Hooks use these two.
  Neither migrates a database. Until a command has done that, they know only the entries.
- `dry-run` works on a private copy of the database, and writes no file.

While the user's git is at work in `memory/`, `write`, `rebuild` and `dry-run` raise `PausedError`.
"""

Opener = Callable[[], AbstractContextManager[Store]]
"""Opens the store for writing, for work that releases the lock in between."""


@contextmanager
def open_store(
    home: Home, config: Config, mode: Mode, now: datetime, environment: Mapping[str, str]
) -> Iterator[Store]:
    if home.root.exists() and not home.root.is_dir():
        raise UserError(f"{home.root} is a file. CONSOLIDATOR_HOME must name a folder.")
    is_unused = not any(path.exists() for path in (home.database, home.memory, home.backup.parent))
    with ExitStack() as stack:
        if mode in ("peek", "refresh") and database.is_older(home):
            store = _open_entries_only(home, config, now, stack)
        elif mode == "peek":
            store = _open_unlocked(home, config, now, stack) or _open_scratch(home, config, now, stack)
        elif mode == "dry-run" or (is_unused and mode in ("read", "inspect")):
            if not is_unused:  # finish what a crash left, or the dry run would plan on half a landing
                stack.enter_context(open_store(home, config, "inspect", now, environment)).refuse_if_paused()
            store = _open_scratch(home, config, now, stack, copy=True)
            store.is_dry_run = mode == "dry-run"
            store.environment = environment
        else:
            store = _open_with_lock(home, config, mode, now, environment, stack)
        if store.pause:
            store.notices.append(store.pause)
        yield store


def _open_with_lock(
    home: Home, config: Config, mode: Mode, now: datetime, environment: Mapping[str, str], stack: ExitStack
) -> Store:
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    locking = stack.enter_context(ExitStack())  # a stack of its own, which a reader can close early
    lock = locking.enter_context(closing(Lock(home.root / paths.LOCK)))
    if mode in ("read", "refresh") and not lock.try_acquire():
        if unlocked := _open_unlocked(home, config, now, stack):
            return unlocked
        if mode == "refresh":
            return _open_scratch(home, config, now, stack)
    lock.acquire()
    notices: list[str] = []
    db, is_fresh = database.open_database(home, notices, verify=mode == "rebuild")
    stack.callback(db.close)
    if is_fresh and os.name == "posix":
        home.root.chmod(0o700)
    store = Store(home, config, db, now, GitRepository(home.memory, environment, lock.descriptor))
    store.notices += notices
    store.environment = environment
    if mode == "read":
        store.unlock = locking.close
    if is_fresh:  # newer landings than the backup's may be on disk, so those in it cannot be undone
        store.undo_log.clear()
    if mode == "write":
        home.spool.mkdir(exist_ok=True)
    if is_fresh and store.pause:  # nothing else is known, so the files are indexed as they are
        store.index_files(rebuild=True)
    else:
        catch_up(store, "rebuild" if is_fresh else mode)
    if mode in ("write", "rebuild"):
        store.refuse_if_paused()
    return store


def _open_unlocked(home: Home, config: Config, now: datetime, stack: ExitStack) -> Store | None:
    """None if the database must first be made, migrated or mended, which takes the lock."""
    db = database.open_if_current(home)
    if db is None:
        return None
    stack.callback(db.close)
    db.execute("BEGIN")  # one view of the store, whatever lands meanwhile
    return Store(home, config, db, now, None)


def _open_scratch(home: Home, config: Config, now: datetime, stack: ExitStack, copy: bool = False) -> Store:
    """A store on a private database, empty or a `copy` of the real one, and indexed from the files."""
    db = stack.enter_context(closing(database.scratch(home, copy)))
    store = Store(home, config, db, now, None)
    catch_up(store, "read")
    return store


class _UnmigratedStore(Store):
    """Its own ledger is empty, so the guard's quotes are looked up in the database that awaits its migration."""

    def was_said(self, session: str, pieces: list[str], by_user: bool) -> bool:
        from consolidator.store.ledger.retention import Retention

        with closing(database.open_for_quotes(self.home)) as db:
            return Ledger(db).was_said(session, pieces, by_user) or Retention(db).was_quoted(session, pieces, by_user)


def _open_entries_only(home: Home, config: Config, now: datetime, stack: ExitStack) -> Store:
    """For a hook, which can wait neither for a migration nor for a year's pages to be indexed."""
    store = _UnmigratedStore(home, config, stack.enter_context(closing(database.scratch(home, False))), now, None)
    files = store.index.changed_files()
    with store.transaction():
        store.index.update(path for path in files if not _is_in_a_page_folder(store.folders.key(path)))
    return store


def _is_in_a_page_folder(key: str) -> bool:
    parts = key.split("/")
    return len(parts) > 3 and parts[0] == "projects" and any(parts[2] == kind.folder for kind in KINDS.values())


def catch_up(store: Store, mode: Mode) -> None:
    """Finishes a landing that was cut short, then picks up hand edits."""
    if mode == "rebuild":
        store.refuse_if_paused()
    store.finish_landing()
    _report_unusable_folders(store)
    if mode != "inspect":
        store.index_files(rebuild=mode == "rebuild")


def _report_unusable_folders(store: Store) -> None:
    for folder in store.folders.adopted:
        if not folder.path.is_dir():
            store.notices.append(f"The adopted folder {folder.path} is missing.")
    for folder, record in zip(store.folders.adopted, store.records.adopted(), strict=False):
        if record.write and not folder.writable and folder.path.is_dir():
            store.notices.append(
                f"The adopted folder {folder.path} is read-only or has been emptied, "
                "so new entries go to the store's own."
            )
