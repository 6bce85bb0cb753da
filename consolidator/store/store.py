"""An open home: its database, its memory folders, and the one way to change them."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from consolidator.errors import UserError
from consolidator.files.text import decode, read_bytes
from consolidator.gate.batch import Batch, Change
from consolidator.home.config import Config, Home, managed_folders
from consolidator.model import Note, Refusal
from consolidator.notes.memory_index import INDEX, overflow_warning
from consolidator.store.db import database
from consolidator.store.db.lock import Lock
from consolidator.store.index.writer import IndexWriter
from consolidator.store.landing.generated import Written
from consolidator.store.landing.git import History
from consolidator.store.landing.landing import Landing
from consolidator.store.landing.undo_log import Journal
from consolidator.store.ledger import clock
from consolidator.store.ledger.facts import Facts
from consolidator.store.ledger.llm_findings import Findings
from consolidator.store.ledger.llm_work import Work
from consolidator.store.ledger.observations import Ledger
from consolidator.store.ledger.outcomes import Outcomes
from consolidator.store.ledger.refusals import Refusals, Writer
from consolidator.store.ledger.retention import Retention
from consolidator.store.ledger.sightings import Sightings
from consolidator.store.ledger.spend import Spend
from consolidator.store.view import View
from consolidator.text.times import format_time

Mode = Literal["read", "write", "inspect", "rebuild", "dry-run", "peek", "refresh"]
"""`read` does not wait for a writer. `inspect` leaves hand edits unindexed, for `check` to find. For hooks, `peek`
takes no lock and changes nothing, and `refresh` is `read` without ever waiting."""


@dataclass
class Plan:
    """One landing in the making."""

    batch: Batch
    label: str
    undoable: bool = True
    veto: str = ""
    changes: tuple[Change, ...] = field(default=(), init=False)
    """What landed, once it has."""


class Store(View):
    index: IndexWriter

    def __init__(
        self, home: Home, config: Config, db: database.Connection, now: datetime, history: History | None
    ) -> None:
        """With no `history` nothing is landed on disk, as in a dry run."""
        self._batch: Batch | None = None
        self._unlanded: dict[Path, bytes | None] = {}
        super().__init__(home, config, db, self._read)
        self.managed = managed_folders(config, home)
        self.now = now
        self.is_dry_run = False
        self.ledger = Ledger(db)
        self.facts = Facts(db)
        self.sightings = Sightings(db)
        self.work = Work(db)
        self.spend = Spend(db)
        self.findings = Findings(db)
        self.outcomes = Outcomes(db)
        self.retention = Retention(db)
        self.refusals = Refusals(db, self.folders, home.root / "hooks" / "refused", self.entries)
        self.environment: Mapping[str, str] = {}
        """For the git that reads a project's history."""
        self.journal = Journal(db, self.folders)
        self.index = IndexWriter(db, self.folders, self._read)
        self.written = Written(db, self.folders)
        self._landing = history and Landing(home.root, db, self.folders, self.index, history, self.notices)
        self.unlock: Callable[[], object] | None = None

    @property
    def today(self) -> str:
        return self.now.date().isoformat()

    @property
    def can_land(self) -> bool:
        """False in a dry run, and for a reader that did not get the lock."""
        return self._landing is not None

    def identity_of(self, note: Note) -> str:
        """Stays the same when one of our own notes moves."""
        return note.id or self.folders.key(note.path)

    def landing_folder(self, scope: str) -> Path:
        """Where a scope's new entries go: the folder last adopted for writing, while it is there, or else our own."""
        scopes = self.scopes_of(scope)
        usable = (
            f.path for f in reversed(self.folders.adopted) if f.writable and f.scope in scopes and f.path.is_dir()
        )
        return next(usable, self.folders.own(scopes[0]))

    def _read(self, path: Path) -> str | None:
        if self._batch:
            return self._batch.read(path)
        data = self._unlanded[path] if path in self._unlanded else read_bytes(path)
        return None if data is None else decode(data)

    def transaction(self) -> AbstractContextManager[None]:
        """For changes to the ledger alone."""
        return database.transaction(self.db)

    @contextmanager
    def landing(self, label: str, undoable: bool = True, veto: str = "") -> Iterator[Plan]:
        """Everything done to the ledger inside the block, and every write that the gate accepts, lands as one."""
        plan = Plan(Batch(self, self._unlanded), label, undoable, veto)
        self._batch = plan.batch
        try:
            with database.transaction(self.db):
                yield plan
                approved = plan.batch.approve()
                if self._landing:
                    self._landing.stage(approved, plan.label, plan.undoable, plan.veto)
                else:
                    self._pretend(approved.changes)
        finally:
            self._batch = None
        plan.changes = approved.changes
        if self._landing:
            self._finish(self._landing)
        for change in plan.changes:
            if change.path.name == INDEX and (warning := overflow_warning(decode(change.after or b""), change.path)):
                self.notices.append(warning)

    def _finish(self, landing: Landing) -> None:
        landing.finish()
        if self._load_adopted():
            with database.transaction(self.db):
                landing.note_for_history(self.index.refresh(), "Record hand edits")
        landing.commit_history()

    def _pretend(self, changes: tuple[Change, ...]) -> None:
        texts = {change.moved_from: None for change in changes if change.moved_from} | {
            c.path: c.after for c in changes
        }
        self._unlanded |= texts
        self.index.pretend({path: None if data is None else decode(data) for path, data in texts.items()})

    def keep_refusals(self, refusals: list[Refusal], writer: Writer, scope: str | None = None) -> None:
        """Call outside a landing, which a refusal may roll back. `scope` is for those whose path names no folder."""
        if refusals and self.can_land:
            self.refusals.add(self.refusals.storable(refusals, writer, format_time(self.now), scope))

    def take_in_refusals(self) -> None:
        if self.can_land:
            self.refusals.take_in()

    def consume(self, spool_file: Path, stamp: str) -> None:
        if self._landing:
            self._landing.consume(spool_file, stamp)

    def catch_up(self, mode: Mode) -> None:
        """Finishes a landing that was cut short, then picks up hand edits."""
        if self._landing:
            self._finish(self._landing)
        self.notices += [
            f"The adopted folder {f.path} is missing." for f in self.folders.adopted if not f.path.is_dir()
        ]
        self.notices += [
            f"The adopted folder {f.path} is read-only or has been emptied, so new entries go to the store's own."
            for f, record in zip(self.folders.adopted, self.records.adopted(), strict=False)
            if record.write and not f.writable and f.path.is_dir()
        ]
        if mode == "inspect":
            return
        with database.transaction(self.db):
            edited = self.index.rebuild() if mode == "rebuild" else self.index.refresh()
            if mode == "rebuild":
                self.ledger.index_messages()
                self.findings.recover_decisions(self.index.notes("decision"))
            if self._landing:
                self._landing.note_for_history(edited, "Record hand edits")
        if self._landing:
            self._landing.commit_history()

    def release_lock(self) -> None:
        """Before slow work, a store that was opened to `read` gives up the lock, and goes on as if it never got it."""
        if self.unlock:
            self.unlock()
            self.unlock = self._landing = None
            self.db.execute("BEGIN")  # its one view of the store is taken at the next query

    def back_up_daily(self) -> None:
        if self._landing and self._scrub_promise.exists():
            self.scrub()
        elif database.backup_is_due(self.home, self.now):
            self.back_up()

    def back_up(self) -> None:
        if self._landing:
            database.back_up(self.db, self.home)

    def prune(self) -> int:
        """Drops the observations that are past `[retention] observation_days`, and returns the number of sessions."""
        if not (days := min(self.config.retention_observation_days, 100_000)):
            return 0
        now = clock.trusted_time(self.home.root / "clock", self.now, save=self.can_land)
        if now != self.now:
            self.notices.append(f"The clock is far past the last run, so pruning waits {clock.PROBATION.days} days.")
        with self.transaction():
            count = self.retention.prune((now - timedelta(days)).date().isoformat())
        if count and self._landing:
            database.scrub(self.db, self.home)
        return count

    def clear_old_hook_state(self) -> None:
        """Cooldowns and grants last an hour at most. A hook that was killed leaves a temporary file."""
        root = self.home.root
        for file in [] if not self.can_land else [*root.glob("hooks/*/*"), *root.glob("spool/.*.json.*.tmp")]:
            with suppress(FileNotFoundError):
                if abs(self.now.timestamp() - file.stat().st_mtime) > 24 * 3600:
                    file.unlink()

    @property
    def _scrub_promise(self) -> Path:
        return self.home.root / "forgetting"

    def promise_scrub(self) -> None:
        """Before forgetting, so that `run` finishes what a crash or a full disk cuts short."""
        self._scrub_promise.touch()

    def scrub(self) -> None:
        """After forgetting: no copy of the text stays in the database, its log, its backup or the report."""
        self.journal.clear()
        for report in self.home.root.glob(f"*{self.home.report.name}*"):  # also one that a crash left half written
            report.unlink(missing_ok=True)
        for waiting in self.home.root.glob("hooks/waiting/*"):  # recalled text that no agent has been given yet
            waiting.unlink(missing_ok=True)
        database.scrub(self.db, self.home)
        self._scrub_promise.unlink(missing_ok=True)

    # What the gate asks of the store.

    def was_said(self, session: str, pieces: list[str], by_user: bool) -> bool:
        return self.ledger.was_said(session, pieces, by_user) or self.retention.was_quoted(session, pieces, by_user)

    def is_managed(self, source: Path) -> bool:
        return ".." not in source.parts and any(source.is_relative_to(folder.path) for folder in self.managed)

    def is_forgotten(self, scope: str, note_id: str) -> bool:
        scopes = [record.scope for record in self.records.forgotten() if record.id == note_id]
        return bool(scopes) and not set(self.scopes_of(scope)).isdisjoint(scopes)


Opener = Callable[[], AbstractContextManager[Store]]
"""Opens the store for writing, for work that lets go of the lock in between."""


def _unlocked(home: Home, config: Config, now: datetime, stack: ExitStack) -> Store | None:
    db = database.open_if_current(home)
    if db is None:
        return None
    stack.callback(db.close)
    db.execute("BEGIN")  # one view of the store, whatever lands meanwhile
    return Store(home, config, db, now, None)


def _stand_in(home: Home, config: Config, now: datetime, stack: ExitStack, copy: bool = False) -> Store:
    """A store on a private database, indexed from the files."""
    store = Store(home, config, stack.enter_context(closing(database.scratch(home, copy))), now, None)
    store.catch_up("read")
    return store


@contextmanager
def open_store(
    home: Home, config: Config, mode: Mode, now: datetime, environment: Mapping[str, str]
) -> Iterator[Store]:
    if home.root.exists() and not home.root.is_dir():
        raise UserError(f"{home.root} is a file. CONSOLIDATOR_HOME must name a folder.")
    is_unused = not any(path.exists() for path in (home.database, home.memory, home.backup))
    with ExitStack() as stack:
        if mode == "peek":
            yield _unlocked(home, config, now, stack) or _stand_in(home, config, now, stack)
            return
        if mode == "dry-run" or (is_unused and mode in ("read", "inspect")):
            if not is_unused:  # finish what a crash left, or the dry run would plan on half a landing
                stack.enter_context(open_store(home, config, "inspect", now, environment))
            stand_in = _stand_in(home, config, now, stack, copy=True)
            stand_in.is_dry_run = mode == "dry-run"
            yield stand_in
            return
        home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        locking = stack.enter_context(ExitStack())
        lock = locking.enter_context(closing(Lock(home.root / "lock")))
        if mode in ("read", "refresh") and not lock.try_acquire():
            store = _unlocked(home, config, now, stack)
            if store or mode == "refresh":
                yield store or _stand_in(home, config, now, stack)
                return
        lock.acquire()
        notices: list[str] = []
        db, is_fresh = database.open_database(home, notices, verify=mode == "rebuild")
        stack.callback(db.close)
        if is_fresh and os.name == "posix":
            home.root.chmod(0o700)
        store = Store(home, config, db, now, History(home.memory, environment, lock.descriptor))
        store.notices += notices
        store.environment = environment
        store.unlock = locking.close if mode == "read" else None
        if is_fresh:  # a backup's last landing is not the last one
            store.journal.clear()
        if mode == "write":
            home.spool.mkdir(exist_ok=True)
        store.catch_up("rebuild" if is_fresh else mode)
        yield store
