"""The main job, which every front end runs. `STAGES`, at the end, lists what it does."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from consolidator.app.opening import App
from consolidator.coverage.verdicts import apply_coverage
from consolidator.entries.mining import plan_entries
from consolidator.home import paths
from consolidator.ingest.format_changes import format_changes
from consolidator.ingest.intake import Intake, IntakeReport
from consolidator.ingest.sources import Source, find_sources
from consolidator.model import Refusal
from consolidator.pages.facts import assign_projects, extract_facts, plan_pages
from consolidator.recall.stated import note_stated
from consolidator.search.semantic.backlog import embed_backlog
from consolidator.store import housekeeping
from consolidator.store.db.database import journals_in_memory
from consolidator.store.pause import PausedError
from consolidator.store.store import Plan, Store
from consolidator.text.prose import count_of
from consolidator.upkeep.effect import record_showings
from consolidator.upkeep.staleness import flag_stale_notes
from consolidator.workers import Workers

if TYPE_CHECKING:
    from consolidator.llm.replies import LlmReport

# A long backlog lands in batches, so that memory stays flat and a crash costs little.
BATCH_BYTES = 128 << 20
BATCH_FILES = 5000
BATCH_SESSIONS = 500
BYTES_WORTH_WORKERS = 20 << 20
SESSIONS_WORTH_WORKERS = 100


@dataclass
class Report:
    """What a run did."""

    intake: IntakeReport = field(default_factory=IntakeReport)
    sessions: set[str] = field(default_factory=set)
    scopes: set[str] = field(default_factory=set)
    pruned: int = 0
    """Sessions whose observations were past their retention."""
    files: dict[Path, str] = field(default_factory=dict)
    """Each file that changed: `created`, `updated` or `removed`."""
    coverage: list[str] = field(default_factory=list)
    """What was retired or revived."""
    refused: list[Refusal] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    llm: "LlmReport | None" = None
    pause: str = ""
    """Why the input waits for a later run, if it does."""

    def add(self, plan: Plan) -> None:
        self.refused += plan.batch.refusals
        for change in plan.changes:
            action = "created" if change.before is None else "updated"
            action = self.files.pop(change.moved_from or change.path, action)
            self.files[change.path] = "removed" if change.after is None else action


@dataclass(frozen=True)
class Options:
    """What a front end asks of a run. By default it uses one core, asks no model and downloads nothing."""

    paths: Sequence[Path] = ()
    """With none, the spool and the clients' transcripts are read."""
    dry_run: bool = False
    cores: int = 1
    llm: bool = False
    llm_batch: bool = False
    llm_retry: bool = False
    embed: bool = True
    may_download: bool = False
    may_sync: bool = False
    """Whether `[sync] auto` applies."""
    on_progress: Callable[[int, int], None] | None = None
    """Is told the bytes read so far, and the bytes in all."""
    on_landed: Callable[[Report, Store], None] | None = None
    """Is called when every note has landed, before the embedding, which can take minutes."""


class _Run:
    """What the stages share. The store is open, and so locked, from its first use until `close_store`."""

    def __init__(self, app: App, options: Options, stack: ExitStack) -> None:
        self.app = app
        self.options = options
        self.report = Report()
        self._stack = stack
        self._store: Store | None = None

    @property
    def store(self) -> Store:
        if self._store is None:
            self._store = self._stack.enter_context(self.app.open("dry-run" if self.options.dry_run else "write"))
        return self._store

    def read_store(self) -> None:
        """Opens the store anew, for reading."""
        self._stack.close()
        self._store = self._stack.enter_context(self.app.open("read"))

    def close_store(self) -> None:
        self.report.warnings += self.store.notices
        self._stack.close()
        self._store = None

    def record(self, plan: Plan) -> None:
        self.report.add(plan)
        self.store.keep_refusals(plan.batch.refusals, "extractor")


def consolidate(app: App, options: Options) -> Report:
    with ExitStack() as stack:
        run = _Run(app, options, stack)
        try:
            for stage in STAGES:
                stage(run)
        except PausedError as error:
            _wait(run, error.notice)
    return run.report


def _wait(run: _Run, pause: str) -> None:
    """What has not landed is still in the spool and the transcripts, where the next run finds it."""
    run.report.pause = pause
    run.report.warnings.append(pause)
    run.app.warn(pause)
    if run.options.on_landed:
        run.read_store()
        _announce(run)


def _land_sessions(run: _Run) -> None:
    store, report = run.store, run.report
    intake = Intake(store, report.intake)
    found, report.intake.errors = find_sources(list(run.options.paths), store.home)
    sources = intake.changed(found)
    done, total = 0, sum(source.size for source in sources)
    is_large = len(sources) > 1 and intake.has_more_unread_than(sources, BYTES_WORTH_WORKERS)
    has_many_to_redraw = len(store.sessions.dirty(SESSIONS_WORTH_WORKERS)) == SESSIONS_WORTH_WORKERS
    cores = run.options.cores if is_large or has_many_to_redraw else 1
    with Workers(cores) as workers, journals_in_memory(store.db):
        for batch in _batches(sources, store):
            with store.landing("Consolidate") as plan:
                mark = store.ledger.mark()
                for source in intake.take(batch, workers):
                    done += source.size
                    if run.options.on_progress:
                        run.options.on_progress(done, total)
                report.intake.observations += store.ledger.settle(mark)
                sessions = store.sessions.dirty(BATCH_SESSIONS)
                if batch and batch[-1] is not sources[-1] and len(sessions) < BATCH_SESSIONS:
                    continue  # pages that many sessions share are drawn once for each full batch of them
                assign_projects(store, plan.batch, sessions)
                touched = extract_facts(store, sessions, workers)
                plan_pages(store, plan.batch, touched)
                plan_entries(store, plan.batch)
                plan.label = f"Consolidate {count_of(len(sessions), 'session')}"
            report.sessions.update(session.id for session in sessions)
            report.scopes.update(session.scope for session in sessions)
            run.record(plan)
    if not run.options.paths:
        changes = format_changes(store.home, store.db, found, store.now.timestamp())
        report.intake.format_changes = [message for _, message in changes]


def _batches(sources: list[Source], store: Store) -> Iterator[list[Source]]:
    """At least one, and after the last input, as many empty ones as it takes to consolidate every session."""
    batch: list[Source] = []
    size = 0
    for source in sources:
        if batch and (size + source.size > BATCH_BYTES or len(batch) == BATCH_FILES):
            yield batch
            batch, size = [], 0
        batch.append(source)
        size += source.size
    yield batch
    while store.sessions.dirty(1):
        yield []


def _apply_coverage(run: _Run) -> None:
    for plan in apply_coverage(run.store):
        run.record(plan)
        if plan.changes:
            run.report.coverage.append(plan.label)


def _keep_up(run: _Run) -> None:
    store = run.store
    with store.transaction():
        record_showings(store)
    store.take_in_refusals()
    # A run at the end of a session looks only at that session's project, so that it stays quick.
    flag_stale_notes(store, run.report.scopes or None)
    run.report.pruned = housekeeping.prune(store)
    housekeeping.back_up_daily(store)
    housekeeping.clear_old_hook_state(store)
    note_stated(store, run.report.scopes or None)


def _ask_model(run: _Run) -> None:
    options = run.options
    if not options.llm:
        return
    from consolidator.llm.runner import Order, Runner

    config = run.store.config
    order = Order(batch=options.llm_batch or config.llm_batch, retry=options.llm_retry)
    runner = Runner(run.app.home, config, order, os.environ)
    run.report.llm = runner.report
    if options.dry_run:
        runner.dry_run(run.store)
    else:
        run.close_store()  # no lock is held during a call
        runner.run(lambda: run.app.open("write"))
        for plan in runner.report.plans:
            run.report.add(plan)
        _apply_coverage(run)  # the model may have given verdicts
    for notice in runner.notices:
        run.app.warn(notice)


def _announce(run: _Run) -> None:
    if run.options.on_landed:
        run.options.on_landed(run.report, run.store)


def _sync(run: _Run) -> None:
    if not run.options.may_sync or run.options.dry_run or not run.store.config.sync_auto:
        return
    from consolidator.sync.exchange import sync_quietly

    run.close_store()  # no lock is held over the network
    for notice in sync_quietly(run.app.home, lambda: run.app.open("write"), os.environ):
        run.report.warnings.append(notice)
        run.app.warn(notice)


def _renew_briefs(run: _Run) -> None:
    if any(run.store.home.root.glob(f"{paths.BRIEFS}/*")):  # else the import is spared
        from consolidator.recall.preparing import renew_briefs

        renew_briefs(run.store)


def _embed(run: _Run) -> None:
    config = run.store.config
    run.close_store()

    def warn(notice: str) -> None:
        run.report.warnings.append(notice)
        run.app.warn(notice)

    if run.options.embed and not run.options.dry_run:
        embed_backlog(run.app.home, config, warn, may_download=run.options.may_download)


STAGES = (
    _land_sessions,  # for each batch: read and redact, extract, plan pages, plan entries, gate, land
    _apply_coverage,  # retire the entries that a managed rule covers, and revive those that it no longer does
    _keep_up,  # file what hooks recorded, flag stale notes, prune, back up
    _ask_model,  # opt-in: drafts, verdicts and summaries, which pass the same gate
    _announce,
    _sync,  # opt-in: exchange the memory with the user's other machines
    _renew_briefs,  # so that the next session's hook finds its brief ready
    _embed,  # opt-in: vectors for search by meaning
)


def ask_model_about_coverage(app: App, store: Store) -> "LlmReport":
    """For `cover --llm`, which stores the model's verdicts and applies none. `store` must be closed."""
    from consolidator.llm.runner import Order, Runner

    runner = Runner(app.home, store.config, Order(jobs=("cover",)), os.environ)
    runner.run(lambda: app.open("write"))
    for notice in runner.notices:
        app.warn(notice)
    return runner.report
