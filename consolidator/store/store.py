"""An open home: its database, its memory folders, and the one way to change them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from consolidator.clients.registry import managed_folders
from consolidator.files.text import decode, read_bytes
from consolidator.gate.change import Change
from consolidator.home import paths
from consolidator.home.config import Config, Home, ManagedFolder
from consolidator.model import Note, Refusal
from consolidator.notes.memory_index import INDEX, overflow_warning
from consolidator.store.db import database
from consolidator.store.enforced import EnforcedChecks
from consolidator.store.index.writer import IndexWriter
from consolidator.store.landing.generated import GeneratedNotes
from consolidator.store.landing.git import GitRepository
from consolidator.store.landing.landing import Landing
from consolidator.store.landing.undo_log import UndoLog
from consolidator.store.ledger.cursors import Cursors
from consolidator.store.ledger.observations import Ledger
from consolidator.store.ledger.sessions import Sessions
from consolidator.store.pause import PausedError
from consolidator.store.team import note_team_relations
from consolidator.store.view import View
from consolidator.text.times import format_time

if TYPE_CHECKING:
    from consolidator.gate.batch import Batch
    from consolidator.store.ledger.checkpoints import Checkpoints
    from consolidator.store.ledger.facts import Facts
    from consolidator.store.ledger.llm_findings import LlmFindings
    from consolidator.store.ledger.llm_work import LlmTasks
    from consolidator.store.ledger.outcomes import Outcomes
    from consolidator.store.ledger.refusals import Refusals, Writer
    from consolidator.store.ledger.retention import Retention
    from consolidator.store.ledger.sightings import Sightings
    from consolidator.store.ledger.spend import Spend

_HAND_EDITS = "Record hand edits"


@dataclass
class Plan:
    """One landing in the making."""

    batch: "Batch"
    label: str
    undoable: bool = True
    veto: str = ""
    """For an automatic change: the id to suppress if the user undoes it."""
    changes: tuple[Change, ...] = field(default=(), init=False)
    """What landed, once it has."""


class Store(View):
    """The tables, and `landing()`. Get one from `store.opening.open_store`."""

    index: IndexWriter

    def __init__(
        self, home: Home, config: Config, db: database.Connection, now: datetime, git: GitRepository | None
    ) -> None:
        """With no `git` nothing is landed on disk, as in a dry run."""
        self._batch: Batch | None = None
        self._unlanded: dict[Path, bytes | None] = {}
        super().__init__(home, config, db, self._read)
        self.now = now
        self.is_dry_run = False
        self.ledger = Ledger(db)
        self.sessions = Sessions(db)
        self.cursors = Cursors(db)
        self.environment: Mapping[str, str] = {}
        """For the git that reads a project's history."""
        self.undo_log = UndoLog(db, self.folders)
        self.index = IndexWriter(db, self.folders, self._read)
        self.enforced = EnforcedChecks(home.root, self.folders, self.index, self.notices)
        self.generated = GeneratedNotes(db, self.folders)
        self._landing: Landing | None = None
        self.git = git
        if git and not self.pause:
            self._landing = Landing(home.root, db, self.folders, self.index, git, self.notices)
        self._look_for_pause()
        self.unlock: Callable[[], object] | None = None

    # These parts are imported on first use, since most commands need few of them and start sooner without the rest.

    @cached_property
    def managed(self) -> tuple[ManagedFolder, ...]:
        return managed_folders(self.config, self.home)

    @cached_property
    def facts(self) -> "Facts":
        from consolidator.store.ledger.facts import Facts

        return Facts(self.db)

    @cached_property
    def sightings(self) -> "Sightings":
        from consolidator.store.ledger.sightings import Sightings

        return Sightings(self.db)

    @cached_property
    def llm_tasks(self) -> "LlmTasks":
        from consolidator.store.ledger.llm_work import LlmTasks

        return LlmTasks(self.db)

    @cached_property
    def spend(self) -> "Spend":
        from consolidator.store.ledger.spend import Spend

        return Spend(self.db)

    @cached_property
    def llm_findings(self) -> "LlmFindings":
        from consolidator.store.ledger.llm_findings import LlmFindings

        return LlmFindings(self.db)

    @cached_property
    def outcomes(self) -> "Outcomes":
        from consolidator.store.ledger.outcomes import Outcomes

        return Outcomes(self.db)

    @cached_property
    def retention(self) -> "Retention":
        from consolidator.store.ledger.retention import Retention

        return Retention(self.db)

    @cached_property
    def checkpoints(self) -> "Checkpoints":
        from consolidator.store.ledger.checkpoints import Checkpoints

        return Checkpoints(self.db)

    @cached_property
    def refusals(self) -> "Refusals":
        from consolidator.store.ledger.refusals import Refusals

        return Refusals(self.db, self.folders, self.home.root / paths.REFUSED, self.entries)

    @property
    def today(self) -> str:
        return self.now.date().isoformat()

    @property
    def can_land(self) -> bool:
        """False in a dry run, during a pause, and for a reader that did not get the lock."""
        return self._landing is not None

    def _look_for_pause(self) -> None:
        """The user may start a merge at any moment, so each step that changes `memory/` looks again."""
        if self.git and self._landing:
            self.pause = self.git.pause()
            if self.pause:
                self._landing = None

    def refuse_if_paused(self) -> None:
        """Opening for writing calls this, and so does every landing."""
        self._look_for_pause()
        if self.pause:
            raise PausedError(self.pause)

    def identity_of(self, note: Note) -> str:
        """Stays the same when one of our own notes moves."""
        return note.id or self.folders.key(note.path)

    def landing_folder(self, scope: str) -> Path:
        """Where a scope's new entries go: the folder last adopted for writing, while it is there, or else our own."""
        scopes = self.scopes_of(scope)
        for folder in reversed(self.folders.adopted):
            if folder.writable and folder.scope in scopes and folder.path.is_dir():
                return folder.path
        return self.folders.own(scopes[0])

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
        from consolidator.gate.batch import Batch

        plan = Plan(Batch(self, self._unlanded), label, undoable, veto)
        self._batch = plan.batch
        try:
            with self.transaction():
                yield plan
                approved = plan.batch.approve()
                self.refuse_if_paused()
                if self._landing:
                    self._landing.stage(approved, plan.label, plan.undoable, plan.veto)
                else:
                    self._land_in_memory(approved.changes)
        finally:
            self._batch = None
        plan.changes = approved.changes
        self.refuse_if_paused()  # the changes stay pending
        self.finish_landing()
        if self._landing:
            self.enforced.follow_landing(plan.changes, plan.batch.by_user)
        for change in plan.changes:
            if change.path.name == INDEX and (warning := overflow_warning(decode(change.after or b""), change.path)):
                self.notices.append(warning)

    def finish_landing(self) -> None:
        """Puts the committed changes in place and into git: this command's, or those that a crash left."""
        if self._landing is None:
            return
        self._landing.finish()
        if self._load_adopted():
            with self.transaction():
                self._landing.queue_for_git(self.index.refresh(), _HAND_EDITS)
        self.records.copy_to(self.home.root / paths.KNOWN_RECORDS)
        note_team_relations(self)
        self._landing.commit_to_git()

    def index_files(self, rebuild: bool = False) -> None:
        """Indexes the files that were edited by hand, or all of them, and commits the edits to git."""
        with self.transaction():
            if rebuild:
                edited = self.index.rebuild()
                self.ledger.index_messages()
                if decisions := self.index.notes("decision"):
                    self.llm_findings.recover_decisions(decisions)
            else:
                edited = self.index.refresh(adopted_only=bool(self.pause) and not self.index.is_empty())
            if self._landing:
                self._landing.queue_for_git(edited, _HAND_EDITS)
        if self._landing:
            if edited:
                self.enforced.follow_hand_edits()
                note_team_relations(self)
            self._landing.commit_to_git()

    def _land_in_memory(self, changes: tuple[Change, ...]) -> None:
        """Later reads and the index see the changes, and the disk does not."""
        contents: dict[Path, bytes | None] = {change.moved_from: None for change in changes if change.moved_from}
        contents |= {change.path: change.after for change in changes}
        self._unlanded |= contents
        self.index.update_from_texts({path: None if data is None else decode(data) for path, data in contents.items()})

    def keep_refusals(self, refusals: list[Refusal], writer: "Writer", scope: str | None = None) -> None:
        """Call outside a landing, which a refusal may roll back. `scope` is for those whose path names no folder."""
        if refusals and self.can_land:
            self.refusals.add(self.refusals.storable(refusals, writer, format_time(self.now), scope))

    def take_in_refusals(self) -> None:
        if self.can_land:
            self.refusals.take_in()

    def consume(self, spool_file: Path, stamp: str) -> None:
        """Has the landing remove a spool file that was read."""
        if self._landing:
            self._landing.consume(spool_file, stamp)

    def release_lock(self) -> None:
        """Before slow work, a store that was opened to `read` gives up the lock, and goes on as if it never got it."""
        if self.unlock:
            self.unlock()
            self.unlock = self._landing = None
            self.db.execute("BEGIN")  # its one view of the store is taken at the next query

    # What the gate asks of the store.

    def was_said(self, session: str, pieces: list[str], by_user: bool) -> bool:
        return self.ledger.was_said(session, pieces, by_user) or self.retention.was_quoted(session, pieces, by_user)

    def is_managed(self, source: Path) -> bool:
        return ".." not in source.parts and any(source.is_relative_to(folder.path) for folder in self.managed)

    def is_forgotten(self, scope: str, note_id: str) -> bool:
        scopes = [record.scope for record in self.records.forgotten() if record.id == note_id]
        return bool(scopes) and not set(self.scopes_of(scope)).isdisjoint(scopes)
