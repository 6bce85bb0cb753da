"""The main job: read and redact, extract, gate, land; then look after what is stored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from consolidator.coverage.verdicts import apply_coverage
from consolidator.entries.mining import plan_entries
from consolidator.ingest.intake import Intake, IntakeReport
from consolidator.ingest.sources import Source, find_sources
from consolidator.model import Refusal
from consolidator.pages.facts import assign_projects, extract_facts, plan_pages
from consolidator.store.store import Plan, Store
from consolidator.text.prose import count_of
from consolidator.upkeep.effect import file_showings
from consolidator.upkeep.staleness import survey
from consolidator.workers import Workers

# A long backlog lands in batches, so that memory stays flat and a crash costs little.
BATCH_BYTES = 128 << 20
BATCH_FILES = 5000
BATCH_SESSIONS = 500
BYTES_WORTH_WORKERS = 20 << 20

Progress = Callable[[int, int], None]
"""Is told the bytes read so far, and the bytes in all."""


@dataclass
class Report:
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

    def add(self, plan: Plan) -> None:
        self.refused += plan.batch.refusals
        for change in plan.changes:
            earlier = self.files.pop(
                change.moved_from or change.path, "created" if change.before is None else "updated"
            )
            self.files[change.path] = "removed" if change.after is None else earlier


def run(store: Store, paths: list[Path], cores: int = 1, progress: Progress | None = None) -> Report:
    report = Report()
    _consolidate(store, report, paths, cores, progress or (lambda done, total: None))
    for stage in (cover, _file_hook_records, _flag_stale_notes, _tidy):
        stage(store, report)
    return report


def _consolidate(store: Store, report: Report, paths: list[Path], cores: int, progress: Progress) -> None:
    intake = Intake(store, report.intake)
    found, report.intake.errors = find_sources(paths, store.home)
    sources = intake.changed(found)
    done, total = 0, sum(source.size for source in sources)

    with Workers(cores if total > BYTES_WORTH_WORKERS and len(sources) > 1 else 1) as workers:
        for batch in _batches(sources, store):
            with store.landing("Consolidate") as plan:
                mark = store.ledger.mark()
                for source in intake.take(batch, workers):
                    progress(done := done + source.size, total)
                report.intake.observations += store.ledger.settle(mark)
                sessions = store.ledger.dirty_sessions(BATCH_SESSIONS)
                if batch and batch[-1] is not sources[-1] and len(sessions) < BATCH_SESSIONS:
                    continue  # pages that many sessions share are drawn once for each full batch of them
                assign_projects(store, plan.batch, sessions)
                plan_pages(store, plan.batch, extract_facts(store, sessions, workers))
                plan_entries(store, plan.batch)
                plan.label = f"Consolidate {count_of(len(sessions), 'session')}"
            report.sessions.update(session.id for session in sessions)
            report.scopes.update(session.scope for session in sessions)
            report.add(plan)
            store.keep_refusals(plan.batch.refusals, "extractor")


def cover(store: Store, report: Report) -> None:
    for plan in apply_coverage(store):
        report.add(plan)
        store.keep_refusals(plan.batch.refusals, "extractor")
        report.coverage += [plan.label] * bool(plan.changes)


def _file_hook_records(store: Store, report: Report) -> None:
    with store.transaction():
        file_showings(store)
    store.take_in_refusals()


def _flag_stale_notes(store: Store, report: Report) -> None:
    """A run at the end of a session looks only at that session's project, so that it stays quick."""
    survey(store, report.scopes or None)


def _tidy(store: Store, report: Report) -> None:
    report.pruned = store.prune()
    store.back_up_daily()
    store.clear_old_hook_state()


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
    while store.ledger.dirty_sessions(1):
        yield []
