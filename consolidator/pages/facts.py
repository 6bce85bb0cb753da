"""From sessions that have new observations, to facts, to the pages that those facts touch."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from consolidator.extract.checks import in_agreement
from consolidator.extract.facts import resumed
from consolidator.extract.resuming import Extracted, restore
from consolidator.gate.batch import Batch
from consolidator.model import Session
from consolidator.notes.pages.kinds import PageKey
from consolidator.pages.decisions import DecisionPages
from consolidator.pages.extracting import extract_rows
from consolidator.pages.planner import PagePlanner
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.privacy.policy import exclusions
from consolidator.store.project_doubts import doubts_about
from consolidator.store.store import Store
from consolidator.workers import Workers

# The sizes, in observations, between which a session is worth sending to a worker process.
_WORTH_SENDING = 10
_TOO_LARGE_TO_SEND = 3000
_MOST_DOUBTS = 3

Touched = set[tuple[str, PageKey]]
"""Pages, each with its scope."""


def assign_projects(store: Store, batch: Batch, sessions: list[Session]) -> None:
    projects = store.projects()
    known = {project.slug for project in projects.all()}
    found = [projects.register(session, may_mark=store.can_land) for session in sessions]
    projects.join_workspaces()
    excluded = ExcludedProjects(exclusions(store.config, store.home))
    for project in projects.all():
        if store.can_land and not excluded.has(project.url, *project.folders):
            projects.mark_unmarked(project)
    for session, project in zip(sessions, found, strict=True):
        session.scope = projects.get(project.slug).slug
    for scope in projects.merged:
        store.sessions.mark_scope_dirty(scope)
    if projects.all() != store.records.projects():
        batch.propose(store.records.saving_projects(projects.all()))
    if new := {project.slug for project in projects.current()} - known:
        doubts = doubts_about(projects, store.records.forgotten(), new)
        store.notices += [str(doubt) for doubt in doubts if doubt.is_worth_raising][:_MOST_DOUBTS]


def extract_facts(store: Store, sessions: list[Session], workers: Workers) -> Touched:
    def job_for_a_worker(session: Session) -> Callable[[], Extracted] | None:
        """None if the session is quicker to extract here."""
        if store.checkpoints.of(session.id):
            return None
        rows = list(islice(store.ledger.rows_of(session.id), _TOO_LARGE_TO_SEND))
        if not _WORTH_SENDING < len(rows) < _TOO_LARGE_TO_SEND:
            return None
        return partial(extract_rows, session, rows, store.checkpoints.last_turn(session.id))

    def extract_here(session: Session) -> Extracted:
        checkpoint, last_turn = store.checkpoints.of(session.id), store.checkpoints.last_turn(session.id)
        if checkpoint and (extraction := restore(checkpoint, session)):
            rows = store.ledger.rows_of(session.id, after=checkpoint.through)
            return extract_rows(session, rows, last_turn, extraction)
        return extract_rows(session, store.ledger.rows_of(session.id), last_turn)

    touched: Touched = set()
    decision_pages = DecisionPages(store)
    for session, result in workers.ahead(sessions, job_for_a_worker, extract_here):
        touched |= store.facts.pages_of(session.id)
        try:
            later, checkpoint = result()
            facts = resumed(in_agreement(store.retention.facts(session.id), later), later)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            # The observations are safe in the ledger, and one odd session must not hold up every later run.
            store.notices.append(
                f"Session {session.id} could not be summarised ({type(error).__name__}). This is a bug."
            )
        else:
            if checkpoint:
                store.checkpoints.save(session.id, checkpoint)
            if facts:
                facts.decisions = decision_pages.settle(session, facts)
            store.facts.replace(session.id, session.scope, facts)
            store.sightings.replace(session.id, session.scope, session.agent, facts.corrections if facts else [])
        store.sessions.mark_clean(session.id, session.scope)
        touched |= store.facts.pages_of(session.id)
    return touched


def plan_pages(store: Store, batch: Batch, touched: Iterable[tuple[str, PageKey]], erasing: bool = False) -> None:
    projects = store.projects()
    by_project: dict[str, set[PageKey]] = {}
    for scope, page in touched:
        by_project.setdefault(projects.get(scope).slug, set()).add(page)
    for scope, pages in sorted(by_project.items()):
        PagePlanner(store, batch, projects, scope, erasing).update(pages)
